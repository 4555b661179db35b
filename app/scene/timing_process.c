#include "app/scene/timing_process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/options/options.h"
#include "app/scene/launch_stream.h"
#include "cuda/base/clock.h"
#include "cuda/gpu/timing.h"

enum { POLL_MILLISECONDS = 20 };

typedef struct {
    bool timed;
    double seconds;
    size_t cause_length; // of the text that follows, if it was not timed
} Answer;

// What the kernel prints, once for each repeat, goes nowhere.
static int spawn_child(pid_t *child, int socket)
{
    char *const words[] = {"gridlens", TIMING_PROCESS_COMMAND, NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!failure) failure = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!failure) failure = posix_spawn(child, "/proc/self/exe", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start_child(TimingProcess *keeper, double patience, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot talk to a child process: %s", strerror(errno));
    struct timeval limit = {.tv_sec = (time_t)ceil(patience)};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    pid_t child = 0;
    int failure = spawn_child(&child, ends[1]);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return FAIL(error, "cannot start a child process: %s", strerror(failure));
    }
    keeper->child = child, keeper->socket = ends[0];
    return true;
}

static bool await_answer(int socket, double patience, const atomic_bool *cancel, Answer *answer, Error *error)
{
    double deadline = clock_seconds() + patience;
    while (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0) {
        if (cancel && *cancel) return FAIL(error, "cancelled");
        if (clock_seconds() > deadline) return FAIL(error, "it did not finish within %.0f s", patience);
    }
    if (!socket_receive(socket, answer, sizeof *answer, error)) return false;
    if (answer->timed) return true;
    char *cause = g_malloc0(answer->cause_length + 1);
    if (socket_receive(socket, cause, answer->cause_length, error)) error_set(error, "%s", cause);
    g_free(cause);
    return false;
}

bool timing_process_time(TimingProcess *keeper, const Launch *launch, double patience, const atomic_bool *cancel,
                         double *seconds, Error *error)
{
    Answer answer = {0};
    bool timed = (keeper->child || start_child(keeper, patience, error)) &&
                 launch_send(keeper->socket, launch, &keeper->last, error) &&
                 await_answer(keeper->socket, patience, cancel, &answer, error);
    if (!timed) timing_process_dismiss(keeper);
    *seconds = timed ? answer.seconds : 0;
    return timed;
}

void timing_process_dismiss(TimingProcess *keeper)
{
    if (!keeper->child) return;
    kill(keeper->child, SIGKILL);
    while (waitpid(keeper->child, NULL, 0) < 0 && errno == EINTR) continue;
    close(keeper->socket);
    launch_release(&keeper->last);
    keeper->child = 0;
}

bool timing_process_serve(Error *error)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode))
        return FAIL(error, "this command is only for `gridlens sweep` to call");
    prctl(PR_SET_PDEATHSIG, SIGKILL); // a kernel that hangs must not outlive whoever would have stopped it
    Stopwatch *stopwatch = NULL;
    Launch launch = {0};
    g_auto(Error) cause = {0};
    for (Answer answer = {.timed = true}; answer.timed;) {
        answer.timed = launch_receive(STDIN_FILENO, &launch, &cause) &&
                       (stopwatch || (stopwatch = stopwatch_create(&cause))) &&
                       stopwatch_time_launch(stopwatch, &launch, TIMING_REPEATS, &answer.seconds, &cause);
        answer.cause_length = answer.timed ? 0 : strlen(cause.text);
        if (!socket_send(STDIN_FILENO, &answer, sizeof answer, error) ||
            !socket_send(STDIN_FILENO, cause.text, answer.cause_length, error))
            break;
    }
    launch_release(&launch);
    stopwatch_destroy(stopwatch);
    return true;
}
