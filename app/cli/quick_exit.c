#include "app/cli/quick_exit.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static int lifeline[2];

// It has the parent's memory, and so makes only plain system calls.
__attribute__((no_sanitize("address", "thread"))) static int outlast_parent(void *unused)
{
    (void)unused;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) syscall(SYS_close, stream);
    syscall(SYS_close, lifeline[1]);
    char nothing;
    syscall(SYS_read, lifeline[0], &nothing, 1);
    // The pipe may close before the parent's other files do.
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000000}, NULL);
    return 0;
}

// Unlike fork(), this copies no page tables, and keeps the driver's mappings too.
void exit_before_gpu_closes(int status)
{
    static _Alignas(16) char stack[1 << 16];
    if (pipe2(lifeline, O_CLOEXEC) == 0) clone(outlast_parent, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    _exit(status);
}
