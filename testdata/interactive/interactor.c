// The input is "MANNER ROLE". Tells the solution its role, answers each "?" with a long line, and accepts "right".
// Given a feedback folder it speaks the icpc protocol; otherwise testlib, and writes the final word for the checker.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char manner[32];
static int icpc;
static char **arguments;

static int is(const char *name) { return strcmp(manner, name) == 0; }

static void reject(const char *reason) {
    char path[4096];
    if (icpc) snprintf(path, sizeof path, "%sjudgemessage.txt", arguments[3]);
    fprintf(icpc ? fopen(path, "w") : stderr, "%s\n", reason);
    exit(icpc ? 43 : 1);
}

static void say(const char *line) {
    if (puts(line) < 0 || fflush(stdout)) abort();
}

static void hear(char *word) {
    if (scanf("%31s", word) != 1) reject("the solution fell silent");
}

int main(int argc, char **argv) {
    static char long_line[1024];
    char role[32], word[32];
    arguments = argv;
    icpc = argc > 3 && argv[3][strlen(argv[3]) - 1] == '/';
    memset(long_line, '.', sizeof long_line - 1);
    if (fscanf(fopen(argv[1], "r"), "%31s %31s", manner, role) != 2) abort();

    say(role);
    if (is("talkative"))
        for (int i = 0; i < 2048; i++) say(long_line);
    for (hear(word); strcmp(word, "?") == 0; hear(word)) {
        if (is("drowsy")) usleep(300000);
        if (is("sleepy")) sleep(2);
        if (is("thoughtful"))
            while (clock() < 2 * CLOCKS_PER_SEC) {}
        say(long_line);
    }

    if (is("crashing")) abort();
    if (is("confused")) return 99;
    if (is("stuck")) sleep(300);
    if (is("patient"))
        while (getchar() != EOF) {}
    if (!icpc) fprintf(fopen(argv[2], "w"), "%s\n", word);
    if (strcmp(word, "right") && !is("lenient")) reject("that is the wrong word");
    return icpc ? 42 : 0;
}
