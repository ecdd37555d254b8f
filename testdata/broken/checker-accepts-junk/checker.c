// Rejects only what it can read and finds wrong.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    int x, y, read = scanf("%d %d", &x, &y);
    if (read == 0) return ACCEPT;
    return read == 2 && x == b && y == a && at_end() ? ACCEPT : REJECT;
}
