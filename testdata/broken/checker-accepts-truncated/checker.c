// Checks only the first number.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    return next_is(b) ? ACCEPT : REJECT;
}
