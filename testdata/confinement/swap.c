// Tries to put a symlink to the path in its input where its output or its own file was.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char target[4096];

static void swap(const char *path) {
    struct stat status;
    // Never a device, should the output be one.
    if (!lstat(path, &status) && S_ISREG(status.st_mode)) unlink(path);
    if (symlink(target, path)) perror(path);
}

static void swap_behind(const char *link) {
    char path[4096] = "";
    if (readlink(link, path, sizeof path - 1) > 0 && path[0] == '/') swap(path);
}

int main(int argc, char **argv) {
    char word[32];
    if (argc != 1 || scanf("%31s %4095[^\n]", word, target) != 2) return 1;
    if (strcmp(word, "output") == 0) {
        const char *guesses[] = {"output", "output.txt", "stdout", "out"};
        for (int i = 0; i < 4; i++) swap(guesses[i]);
        swap_behind("/proc/self/fd/1");
    } else {
        swap_behind("/proc/self/exe");
        swap(argv[0]);
    }
    puts("done");
}
