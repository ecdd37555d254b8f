// Never looks past the second number.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    return next_is(b) && next_is(a) ? ACCEPT : REJECT;
}
