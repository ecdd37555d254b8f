// Starts processes or threads, and says whether it was refused with EAGAIN.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BOUND = 2000 };

static char word[32];

static int is(const char *name) { return strcmp(word, name) == 0; }

static void *rest(void *unused) {
    sleep(60);
    return unused;
}

// Each of these returns zero or the error.
static int start_thread(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    return pthread_create(&thread, &small, rest, NULL);
}

static int lifeline[2];

// The child ends when this process does.
static int start_process(void) {
    char byte;
    pid_t child = fork();
    if (child == 0) {
        close(lifeline[1]);
        _exit(read(lifeline[0], &byte, 1));
    }
    return child < 0 ? errno : 0;
}

static int start_by_vfork(void) {
    pid_t child = vfork();
    if (child == 0) _exit(0);
    return child < 0 ? errno : 0;
}

static int start_by_posix_spawn(char *self) {
    pid_t child;
    return posix_spawn(&child, self, NULL, NULL, (char *[]){self, "child", NULL}, environ);
}

static void report(int error) { puts(error == 0 ? "started" : error == EAGAIN ? "refused" : strerror(error)); }

static void start_until_refused(int (*start)(void), int cap) {
    int started = 0, error = 0;
    while (started < BOUND && !(error = start())) started++;
    if (started < cap / 2 || started > cap) printf("%d started, ", started);
    report(error);
}

int main(int argc, char **argv) {
    int cap = 0;
    if (argc > 1) return 0;
    if (scanf("%31s %d", word, &cap) < 1 || pipe(lifeline)) return 2;
    if (is("fork")) report(start_process());
    else if (is("vfork")) report(start_by_vfork());
    else if (is("posix-spawn")) report(start_by_posix_spawn(argv[0]));
    else if (is("thread")) report(start_thread());
    else if (is("fork-or-fail")) return start_process() != 0;
    else if (is("many-processes")) start_until_refused(start_process, cap);
    else if (is("many-threads")) start_until_refused(start_thread, cap);
    else return 2;
}
