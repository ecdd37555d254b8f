// Never looks past the first line.
#include <stdio.h>
#include <string.h>

int main(void) {
    char given[32] = "", plain[32];
    int a, b, length = fgets(given, 32, stdin) ? strlen(given) : 0;
    if (sscanf(given, "%d %d", &a, &b) != 2 || a < 0 || a > 99 || b < 0 || b > 99) return 43;
    return sprintf(plain, "%d %d\n", a, b) == length && !strcmp(given, plain) ? 42 : 43;
}
