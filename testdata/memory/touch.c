// Touches as many MiB as its input says, in the place that it names.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE = 512 << 20, CHILDREN = 4 };

static char word[32];
static char global[HUGE];

static int is(const char *name) { return strcmp(word, name) == 0; }

static char *touch(char *memory, long bytes) {
    if (!memory) _exit(1);
    for (long i = 0; i < bytes; i += PAGE) ((volatile char *)memory)[i] = 1;
    return memory;
}

static int descend(long bytes) {
    volatile char frame[1024];
    frame[0] = 1;
    if (bytes > 0) frame[1] = descend(bytes - sizeof frame);
    return frame[0];
}

// All the children hold their share at once, for long enough to be sampled.
static void touch_in_children(long bytes) {
    int ready[2];
    char byte;
    if (pipe(ready)) _exit(1);
    for (int i = 0; i < CHILDREN; i++) {
        pid_t child = fork();
        if (child < 0) _exit(1);
        if (child == 0) {
            touch(malloc(bytes / CHILDREN), bytes / CHILDREN);
            if (write(ready[1], "!", 1) == 1) sleep(60);
            _exit(0);
        }
    }
    for (int i = 0; i < CHILDREN; i++)
        if (read(ready[0], &byte, 1) != 1) _exit(1);
    usleep(500000);
}

int main(int count, char **arguments) {
    long bytes;
    if (count > 1) return puts("done") < 0;
    if (scanf("%31s %ld", word, &bytes) != 2) return 1;
    bytes <<= 20;
    if (is("heap")) free(touch(malloc(HUGE), bytes));
    else if (is("global")) touch(global, bytes);
    else if (is("stack")) descend(bytes);
    else if (is("crash")) {
        touch(global, bytes);
        abort();
    } else if (is("exec")) {
        touch(global, bytes);
        return execl(arguments[0], arguments[0], "again", NULL);
    } else if (is("children")) touch_in_children(bytes);
    else if (is("ignored-children")) {
        signal(SIGCHLD, SIG_IGN);
        touch_in_children(bytes);
    } else return 1;
    puts("done");
}
