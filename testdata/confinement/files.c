// Tries one operation on each path in its input, and says whether any worked.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static char word[32];

static int is(const char *name) { return strcmp(word, name) == 0; }

static int attempt(const char *path) {
    struct stat status;
    struct statx extended;
    char byte, sibling[4200];
    snprintf(sibling, sizeof sibling, "%s.new", path);
    if (is("read")) return read(open(path, O_RDONLY), &byte, 1) >= 0;
    if (is("list")) return opendir(path) != NULL;
    if (is("stat")) return !stat(path, &status) || !lstat(path, &status);
    if (is("statx")) return !statx(AT_FDCWD, path, 0, STATX_SIZE, &extended);
    if (is("stat-by-handle")) return !fstat(open(path, O_PATH), &status);
    if (is("stat-by-link")) return !symlink(path, "link") && !stat("link", &status);
    if (is("hard-link")) return !link(path, "link");
    if (is("create")) return write(creat(sibling, 0600), "!", 1) == 1;
    if (is("mkdir")) return !mkdir(sibling, 0700);
    if (is("append")) return write(open(path, O_WRONLY | O_APPEND), "!", 1) == 1;
    if (is("truncate")) return !truncate(path, 0) || open(path, O_RDONLY | O_TRUNC) >= 0;
    if (is("rename")) return !rename(path, sibling);
    if (is("remove")) return !unlink(path);
    if (is("chmod")) return !chmod(path, 0600);
    // A sandbox may report success here and do nothing.
    if (is("backdate")) return !utime(path, &(struct utimbuf){1, 1}) && !stat(path, &status) && status.st_mtime == 1;
    exit(1);
}

int main(void) {
    char path[4096];
    int allowed = 0;
    if (scanf("%31s", word) != 1) return 1;
    while (scanf(" %4095[^\n]", path) == 1) allowed |= attempt(path);
    puts(allowed ? "allowed" : "denied");
}
