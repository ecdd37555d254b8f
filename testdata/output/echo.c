// Copies its input, so that a test chooses the output byte for byte.
#include <stdio.h>

int main(void) {
    for (int byte; (byte = getchar()) != EOF;) putchar(byte);
}
