#include <stdio.h>

// Makes the program larger than 2 MiB, however it is linked.
volatile char table[2 << 20] = {1};

int main(void) { puts(table[0] ? "hello" : ""); }
