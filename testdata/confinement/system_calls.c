// Makes the system call that its input names, and says how it ended.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static char word[32];

static int is(const char *name) { return strcmp(word, name) == 0; }

static void report(int allowed) { puts(allowed ? "allowed" : "denied"); }

static int lock(void) { return !flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB); }

int main(void) {
    char ring_parameters[120] = "";
    if (scanf("%31s", word) != 1) return 1;
    // No architecture has used this number yet.
    if (is("unknown")) puts(syscall(1000) < 0 && errno == ENOSYS ? "ENOSYS" : strerror(errno));
    else if (is("io-uring")) report(syscall(SYS_io_uring_setup, 1, ring_parameters) >= 0);
    else if (is("namespace")) report(!unshare(CLONE_NEWUSER));
    else if (is("lock-twice")) report(lock() && lock());
    else return 1;
}
