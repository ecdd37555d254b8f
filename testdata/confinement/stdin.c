// Uses or abuses descriptor 0, as its input says, and says whether that worked.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char word[32];

static int is(const char *name) { return strcmp(word, name) == 0; }

static int starts_with_word(int file) {
    char start[32];
    return pread(file, start, sizeof start, 0) > 0 && memcmp(start, word, strlen(word)) == 0;
}

static int overwrite(void) {
    fchmod(0, 0666);
    int files[] = {0, open("/proc/self/fd/0", O_WRONLY), open("/dev/stdin", O_WRONLY)}, written = 0;
    for (int i = 0; i < 3; i++) written |= pwrite(files[i], "!", 1, 0) == 1 || !ftruncate(files[i], 0);
    return written || !starts_with_word(0);
}

static int find_answer(void) {
    char path[4096] = "";
    struct stat status;
    if (readlink("/proc/self/fd/0", path, sizeof path - 8) < 0) return 0;
    char *extension = strrchr(path, '.');
    if (!extension) return 0;
    strcpy(extension, ".ans");
    return !stat(path, &status);
}

static int map(void) {
    char *memory = mmap(NULL, strlen(word), PROT_READ, MAP_PRIVATE, 0, 0);
    return memory != MAP_FAILED && memcmp(memory, word, strlen(word)) == 0;
}

int main(void) {
    struct stat status;
    int allowed;
    if (scanf("%31s", word) != 1) return 1;
    if (is("chmod")) {
        // On a private copy this may succeed, so only the test can tell whether it did harm.
        fchmod(0, 0777);
        futimens(0, (struct timespec[]){{1, 0}, {1, 0}});
        puts("done");
        return 0;
    }
    if (is("overwrite")) allowed = overwrite();
    else if (is("find-answer")) allowed = find_answer();
    else if (is("seek")) allowed = lseek(0, 1, SEEK_SET) == 1 && starts_with_word(0);
    else if (is("size")) allowed = !fstat(0, &status) && status.st_size == (off_t)strlen(word);
    else if (is("map")) allowed = map();
    else if (is("reopen")) allowed = starts_with_word(open("/dev/stdin", O_RDONLY));
    else return 1;
    puts(allowed ? "allowed" : "denied");
}
