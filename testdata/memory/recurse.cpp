// Recurses as deep as its input says, in frames that cannot be optimised away.
#include <cstdio>

static int depth(int left) {
    volatile int frame[16];
    frame[0] = 1;
    if (left == 0) return 0;
    int below = depth(left - 1);
    return below + frame[0];
}

int main() {
    int levels;
    if (std::scanf("%*s %d", &levels) != 1) return 1;
    std::puts(depth(levels) == levels ? "done" : "miscounted");
}
