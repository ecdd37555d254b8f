// scanf skips blanks, and takes signs and leading zeros.
#include <stdio.h>

int main(void) {
    int a, b;
    char extra;
    return scanf("%d %d %c", &a, &b, &extra) == 2 && a >= 0 && a <= 99 && b >= 0 && b <= 99 ? 42 : 43;
}
