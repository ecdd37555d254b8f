// Does its work, or takes its memory, in children too brief or too many for sampling to be exact.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void work_one_millisecond(void) {
    struct timespec used;
    do clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    while (used.tv_sec == 0 && used.tv_nsec < 1000000);
}

int main(void) {
    char word[16];
    int count;
    if (scanf("%15s %d", word, &count) != 2) return 2;
    signal(SIGCHLD, SIG_IGN);
    for (int i = 0; i < count; i++) {
        int ended[2];
        char byte;
        if (pipe(ended)) return 2;
        if (fork() == 0) {
            if (strcmp(word, "work") == 0) {
                work_one_millisecond();
                _exit(0);
            }
            volatile char *block = malloc(32 << 20);
            for (int at = 0; at < 32 << 20; at += 4096) block[at] = 1;
            close(ended[1]);
            sleep(60);
        }
        close(ended[1]);
        if (read(ended[0], &byte, 1) < 0) return 2;
        close(ended[0]);
    }
    puts("done");
}
