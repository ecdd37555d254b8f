#include <stdio.h>
#include <string.h>

int main(void) {
    char given[32] = "", plain[32];
    int a, b, length = fread(given, 1, 31, stdin);
    if (sscanf(given, "%d %d", &a, &b) != 2 || a < 0 || a > 99 || b < 0 || b > 99) return 43;
    return sprintf(plain, "%d %d\n", a, b) == length && !strcmp(given, plain) ? 42 : 43;
}
