// Leaves a grandchild that holds stdout. The input gives both a name, and says whether to stay too.
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void) {
    char word[32], name[16], byte;
    int ready[2];
    if (scanf("%31s %15s", word, name) != 2 || prctl(PR_SET_NAME, name) || pipe(ready)) return 1;
    if (fork() == 0) {
        setsid();
        if (fork() == 0 && write(ready[1], "!", 1) == 1) sleep(300);
        _exit(0);
    }
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 1) return 1;
    if (strcmp(word, "stay") == 0) sleep(300);
    puts("done");
}
