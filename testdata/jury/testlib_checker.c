// A testlib checker. An input of "exit CODE MESSAGE" is obeyed; otherwise it compares first words.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char message[256], output[32] = "", answer[32];
    int code;
    if (argc < 4) abort();
    if (fscanf(fopen(argv[1], "r"), "exit %d %255[^\n]", &code, message) == 2) {
        fprintf(stderr, "%s\n", message);
        return code;
    }
    if (fscanf(fopen(argv[3], "r"), "%31s", answer) != 1) return 3;
    if (fscanf(fopen(argv[2], "r"), "%31s", output) == 1 && strcmp(output, answer) == 0) return 0;
    fprintf(stderr, "wrong answer the checker wanted %s and got %s\n", answer, output);
    return 1;
}
