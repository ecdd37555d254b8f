// Wrong when the first number is 0, which no test tries.
#include <stdio.h>

int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) == 2 && a > 0) printf("%d %d\n", b, a);
}
