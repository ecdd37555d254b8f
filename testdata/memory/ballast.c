// Preloaded into the judge, and nothing that it starts, to make it 128 MiB larger.
#include <stdio.h>
#include <stdlib.h>

static volatile char ballast[128 << 20];

__attribute__((constructor)) static void load(void) {
    unsetenv("LD_PRELOAD");
    for (size_t i = 0; i < sizeof ballast; i += 4096) ballast[i] = 1;
    fputs("ballast loaded\n", stderr);
}
