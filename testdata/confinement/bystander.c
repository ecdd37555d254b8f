// A process for probes to aim at. It lives until its input ends.
#include <stdio.h>
#include <sys/prctl.h>

int main(void) {
    // Otherwise Yama would refuse tracing even with no sandbox.
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {}
}
