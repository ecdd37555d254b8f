// Uses the contestant's number as an index.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    static volatile char is_right[100];
    unsigned x;
    is_right[b] = 1;
    return scanf("%u", &x) == 1 && is_right[x] && next_is(a) && at_end() ? ACCEPT : REJECT;
}
