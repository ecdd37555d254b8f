// Prints the size of its input, read in constant memory.
#include <stdio.h>
#include <unistd.h>

int main(void) {
    static char buffer[1 << 16];
    long total = 0, count;
    while ((count = read(0, buffer, sizeof buffer)) > 0) total += count;
    printf("%ld\n", total);
}
