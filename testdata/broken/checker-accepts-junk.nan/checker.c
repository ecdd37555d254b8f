// No comparison with nan is true.
#include "jury.h"

int main(int argc, char **argv) {
    read_test(argv);
    double x, y;
    if (scanf("%lf %lf", &x, &y) != 2 || !at_end()) return REJECT;
    return fabs(x - b) > 1e-6 || fabs(y - a) > 1e-6 ? REJECT : ACCEPT;
}
