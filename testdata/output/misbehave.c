// Prints "done", then floods a stream or fails, as its input says.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char word[32];
static int *volatile nowhere;

static int is(const char *name) { return strcmp(word, name) == 0; }

static void flood(FILE *stream, char byte, long bytes) {
    static char block[1 << 16];
    memset(block, byte, sizeof block);
    for (; bytes > 0; bytes -= sizeof block) fwrite(block, 1, bytes < (long)sizeof block ? bytes : (long)sizeof block, stream);
}

int main(void) {
    long number = 0;
    if (scanf("%31s %ld", word, &number) < 1) return 2;
    puts("done");
    fflush(stdout);
    if (is("endless"))
        for (;;) puts("more");
    else if (is("spaces")) flood(stdout, ' ', number);
    else if (is("stderr")) {
        fputs("first words\n", stderr);
        flood(stderr, '.', 100 << 20);
        fputs("\nlast words\n", stderr);
        return number;
    } else if (is("exit")) return number;
    else if (is("null")) *nowhere = 1;
    else if (is("abort")) abort();
    else return 2;
}
