// Takes 330 ms of CPU time on the first test.
#include <stdio.h>
#include <time.h>

int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) != 2) return 1;
    while (a == 1 && clock() < CLOCKS_PER_SEC / 1000 * 330) {}
    printf("%d %d\n", b, a);
}
