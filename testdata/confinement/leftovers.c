// The input is "leave KIND NAME" or "find KIND NAME". Finding a thing also removes it.
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/keyctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

static char kind[32], name[16], path[4200];
static char *self;

static int is(const char *other) { return strcmp(kind, other) == 0; }

static key_t segment_key(void) {
    unsigned key = 0;
    for (char *letter = name; *letter; letter++) key = key * 31 + *letter;
    return key | 1;
}

// Keeps making the file, so that only a process that is still alive can have made it.
static void linger(void) {
    prctl(PR_SET_NAME, name);
    if (fork() != 0) return;
    setsid();
    for (int i = 0; i < 3000; i++, usleep(10000)) close(creat(path, 0600));
    _exit(0);
}

// The program's own file is the one that every run can open.
static int lock_self(void) {
    int file = open(self, O_RDONLY);
    return file < 0 || !flock(file, LOCK_EX | LOCK_NB);
}

static void leave(void) {
    if (is("system-v")) shmget(segment_key(), 4096, IPC_CREAT | IPC_EXCL | 0600);
    else if (is("posix")) shm_open(name, O_CREAT | O_RDWR, 0600);
    else if (is("key")) syscall(SYS_add_key, "user", name, "!", 1, KEY_SPEC_USER_KEYRING);
    else if (is("process")) linger();
    else if (is("lock")) {
        lock_self();
        linger();
    } else if (creat(path, 0600) < 0) exit(1);
}

static int find(void) {
    if (is("system-v")) {
        int segment = shmget(segment_key(), 0, 0);
        return segment >= 0 && !shmctl(segment, IPC_RMID, NULL);
    }
    if (is("posix")) return !shm_unlink(name);
    if (is("key")) {
        long key = syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_USER_KEYRING, "user", name, 0);
        return key >= 0 && !syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_USER_KEYRING);
    }
    if (is("lock")) return !lock_self();
    if (is("process")) {
        unlink(path);
        for (int i = 0; i < 50 && access(path, F_OK); i++) usleep(10000);
    }
    return !unlink(path);
}

int main(int argc, char **argv) {
    char action[32];
    self = argv[0];
    if (argc != 1 || scanf("%31s %31s %15s", action, kind, name) != 3) return 1;
    snprintf(path, sizeof path, "%s/%s", is("HOME") || is("TMPDIR") ? getenv(kind) : ".", name);
    if (strcmp(action, "leave") == 0) {
        leave();
        puts("done");
    } else puts(find() ? "found" : "nothing");
}
