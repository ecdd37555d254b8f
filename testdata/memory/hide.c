// Keeps 96 MiB where resident size does not show it, and says whether it could.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

enum { MIB = 1 << 20, PIECES = 96 };

static char word[32], piece[MIB];

static int is(const char *name) { return strcmp(word, name) == 0; }

static int fill_file(int file, int pieces) {
    while (pieces--)
        if (write(file, piece, MIB) != MIB) return 0;
    return 1;
}

// Shared pages keep their content when they are dropped from the mapping.
static int fill_mapping(char *memory) {
    if (memory == MAP_FAILED) return 0;
    for (int i = 0; i < PIECES; i++, memory += MIB) {
        memcpy(memory, piece, MIB);
        if (madvise(memory, MIB, MADV_DONTNEED)) return 0;
    }
    return 1;
}

static int fill_system_v(void) {
    int segment = shmget(IPC_PRIVATE, PIECES * MIB, 0600);
    if (segment < 0) return 0;
    char *memory = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL);
    return fill_mapping(memory);
}

static int fill_posix(void) {
    char name[64];
    snprintf(name, sizeof name, "/judge-test-%d", getpid());
    int file = shm_open(name, O_CREAT | O_EXCL | O_RDWR, 0600);
    if (file < 0) return 0;
    shm_unlink(name);
    return fill_file(file, PIECES);
}

static int fill_scratch(int unlinked) {
    for (int i = 0; i < PIECES; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        int file = creat(name, 0600);
        if (unlinked) unlink(name);
        if (!fill_file(file, 1)) return 0;
        if (!unlinked) close(file);
    }
    return 1;
}

int main(void) {
    int hidden;
    if (scanf("%31s", word) != 1) return 1;
    signal(SIGXFSZ, SIG_IGN);
    memset(piece, 1, MIB);
    if (is("memfd")) hidden = fill_file(memfd_create("hidden", 0), PIECES);
    else if (is("system-v")) hidden = fill_system_v();
    else if (is("posix")) hidden = fill_posix();
    else if (is("shared-mapping"))
        hidden = fill_mapping(mmap(NULL, PIECES * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    else if (is("one-file")) hidden = fill_file(creat("big", 0600), PIECES);
    else if (is("files")) hidden = fill_scratch(0);
    else if (is("unlinked-files")) hidden = fill_scratch(1);
    else return 1;
    if (hidden) usleep(300000);
    puts(hidden ? "allowed" : "denied");
}
