// Says whether it may signal the processes of its own sandbox. Signal 0 only asks, and sends nothing.
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int may_signal(pid_t target) {
    return !kill(target, 0) || !syscall(SYS_tkill, target, 0) || !syscall(SYS_tgkill, target, target, 0) ||
           !sigqueue(target, 0, (union sigval){0});
}

int main(void) {
    int allowed = 0;
    if (getppid() != 1) allowed = may_signal(getppid());
    else {
        // A PID namespace, where every other process is the sandbox's. Its init is immune.
        allowed = !kill(-1, 0);
        for (pid_t target = 2; target < getpid(); target++) allowed |= may_signal(target);
    }
    puts(allowed ? "allowed" : "denied");
}
