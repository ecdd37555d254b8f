// What the checkers and interactors share: the test's two numbers, and what the contestant prints.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ACCEPT = 42, REJECT = 43 };
static int a, b;

static void read_test(char **argv) {
    if (fscanf(fopen(argv[1], "r"), "%d %d", &a, &b) != 2) abort();
}

static int next_is(int wanted) {
    int got;
    return scanf("%d", &got) == 1 && got == wanted;
}

static int at_end(void) {
    char extra;
    return scanf(" %c", &extra) == EOF;
}
