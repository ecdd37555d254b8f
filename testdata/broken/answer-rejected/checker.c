// Is right, and the second answer is not.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    return next_is(b) && next_is(a) && at_end() ? ACCEPT : REJECT;
}
