// Takes it for granted that there are two numbers.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    printf("%d %d\n", a, b);
    fflush(stdout);
    int x, y;
    if (scanf("%d %d", &x, &y) != 2) abort();
    return x == b && y == a ? ACCEPT : REJECT;
}
