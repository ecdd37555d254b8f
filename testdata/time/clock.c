// Spends time, or ends, in the way that its input names.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 4 };

static char word[32];
static long milliseconds;

static int is(const char *name) { return strcmp(word, name) == 0; }

// Reading this clock is a system call, so the time spent is part user and part system.
static void *work(void *unused) {
    struct timespec now;
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < milliseconds);
    return unused;
}

static void work_in_threads(void) {
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL)) _exit(1);
    for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
}

// Learns that the children have ended from a pipe, so that it never waits for them.
static void work_in_children(void) {
    int ends[2];
    char byte;
    if (pipe(ends)) _exit(1);
    for (int i = 0; i < WORKERS; i++) {
        pid_t child = fork();
        if (child < 0) _exit(1);
        if (child == 0) {
            work(NULL);
            _exit(0);
        }
    }
    close(ends[1]);
    if (read(ends[0], &byte, 1)) _exit(1);
}

static void read_from_silent_pipe(void) {
    int ends[2];
    char byte;
    if (pipe(ends) || read(ends[0], &byte, 1)) _exit(1);
}

static void work_unless_run_before(void) {
    char path[4096];
    if (scanf(" %4095[^\n]", path) != 1) _exit(1);
    if (open(path, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0) work(NULL);
}

int main(void) {
    if (scanf("%31s %ld", word, &milliseconds) < 1) return 1;
    if (is("work")) work(NULL);
    else if (is("work-once")) work_unless_run_before();
    else if (is("sleep")) sleep(120);
    else if (is("block")) read_from_silent_pipe();
    else if (is("threads")) work_in_threads();
    else if (is("children")) work_in_children();
    else if (is("ignored-children")) {
        signal(SIGCHLD, SIG_IGN);
        work_in_children();
    } else if (is("sigkill")) kill(getpid(), SIGKILL);
    else if (is("sigxcpu")) raise(SIGXCPU);
    else return 1;
    puts("done");
}
