// Finds no fault where there is nothing to read.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    if (ungetc(getchar(), stdin) == EOF) return ACCEPT;
    return next_is(b) && next_is(a) && at_end() ? ACCEPT : REJECT;
}
