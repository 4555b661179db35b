#include "app/scene/timing_process.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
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

static bool start_child(TimingProcess *timing, double patience, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot talk to a child process: %s", strerror(errno));
    struct timeval limit = {.tv_sec = (time_t)ceil(patience)};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    // What the kernel prints, once for each repeat, goes nowhere.
    char *words[] = {"/proc/self/exe", "gridlens", TIMING_PROCESS_COMMAND, NULL};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autoptr(GError) failure = NULL;
    g_spawn_async_with_fds(NULL, words, NULL, flags, NULL, NULL, &timing->child, ends[1], -1, -1, &failure);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return FAIL(error, "cannot start a child process: %s", failure->message);
    }
    timing->socket = ends[0];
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

bool timing_process_time(TimingProcess *timing, const Launch *launch, double patience, const atomic_bool *cancel,
                         double *seconds, Error *error)
{
    Answer answer = {0};
    bool timed = (timing->child || start_child(timing, patience, error)) &&
                 launch_send(timing->socket, launch, &timing->last, error) &&
                 await_answer(timing->socket, patience, cancel, &answer, error);
    if (!timed) timing_process_dismiss(timing);
    *seconds = timed ? answer.seconds : 0;
    return timed;
}

void timing_process_dismiss(TimingProcess *timing)
{
    if (!timing->child) return;
    kill(timing->child, SIGKILL);
    while (waitpid(timing->child, NULL, 0) < 0 && errno == EINTR) continue;
    close(timing->socket);
    launch_release(&timing->last);
    timing->child = 0;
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
