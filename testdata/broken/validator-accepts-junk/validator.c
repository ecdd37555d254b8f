// Checks only the first number.
#include <stdio.h>

int main(void) {
    int a;
    return scanf("%d", &a) == 1 && a >= 0 && a <= 99 ? 42 : 43;
}
