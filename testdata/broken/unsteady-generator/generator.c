// Goes by the clock, and not by its seed.
#include <stdio.h>
#include <time.h>

int main(void) {
    long now = time(0);
    printf("%ld %ld\n", now / 100 % 100, now % 100);
}
