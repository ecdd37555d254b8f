// Does as many steps as its input says: arithmetic, and lookups in a table that needs the CPU's caches.
#include <stdio.h>

static unsigned table[1 << 18];

int main(void) {
    long long steps;
    unsigned state = 1, sum = 0;
    if (scanf("%lld", &steps) != 1) return 1;
    while (steps-- > 0) {
        state = state * 1664525 + 1013904223;
        sum += table[state >> 14] += state;
    }
    printf("%u\n", sum);
}
