// Checks only the sum.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    long x, y;
    return scanf("%ld %ld", &x, &y) == 2 && x == a + b - y && at_end() ? ACCEPT : REJECT;
}
