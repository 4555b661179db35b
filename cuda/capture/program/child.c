#include "cuda/capture/program/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/base/clock.h"
#include "cuda/capture/program/stand_ins.h"

enum { CANCEL_CHECK_MILLISECONDS = 50, END_CHECK_MILLISECONDS = 2 };

// Gives 0 or an errno. GLib's spawning would let a hang-up end a program that runs under nohup.
static int spawn(pid_t *process, const Executable *program, const ChildOptions *options, char **environment)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)program->words);
    if (options->arguments) g_strv_builder_addv(builder, (const char **)options->arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure =
        options->output_to_stderr ? posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) : 0;
    if (!failure) failure = posix_spawn(process, program->path, &actions, NULL, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// A name, and not an inherited descriptor, since scripts close those when they start a program.
static bool listen_for_processes(Child *child, GStrv *environment)
{
    g_autofree char *unique = g_uuid_string_random(), *name = g_strdup_printf("%d-gridlens-%s", getpid(), unique);
    *environment = g_environ_setenv(*environment, CHANNEL_VARIABLE, name, TRUE);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    child->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    return child->listener >= 0 && bind(child->listener, (const struct sockaddr *)&address, size) == 0 &&
           listen(child->listener, SOMAXCONN) == 0;
}

bool child_start(Child *child, const Executable *program, const ChildOptions *options, Error *error)
{
    *child = (Child){.channel = -1, .newcomer = -1, .cancel = options->cancel, .memory = -1};
    g_auto(GStrv) environment = g_get_environ();
    if (!stand_ins_preload(&environment, error)) return false;
    int failure =
        listen_for_processes(child, &environment) ? spawn(&child->root, program, options, environment) : errno;
    if (!failure) return true;
    if (child->listener >= 0) close(child->listener);
    bool is_temporary = program->descriptor >= 0;
    return FAIL(error, "cannot start %s: %s%s", is_temporary ? "the program" : program->path, strerror(failure),
                is_temporary && failure == EACCES ? ". Set TMPDIR to a folder that programs may be run from" : "");
}

bool child_is_cancelled(const Child *child)
{
    return was_cancelled(child->cancel);
}

static bool receive(Child *child, void *message, size_t size)
{
    struct pollfd channel = {.fd = child->channel, .events = POLLIN};
    while (child->channel >= 0 && !child_is_cancelled(child))
        if (poll(&channel, 1, CANCEL_CHECK_MILLISECONDS) > 0)
            return recv(child->channel, message, size, 0) == (ssize_t)size;
    return false;
}

bool child_is_overdue(const Child *child)
{
    return child->deadline > 0 && clock_seconds() > child->deadline;
}

static void let_process_go(Child *child)
{
    if (child->channel >= 0) close(child->channel);
    if (child->memory >= 0) close(child->memory);
    child->channel = child->memory = -1;
    child->process = 0;
    child->guarded_bytes = 0;
}

static bool root_has_ended(Child *child)
{
    if (child->root && waitpid(child->root, &child->root_status, WNOHANG) != 0) child->root = 0;
    return !child->root;
}

// Anyone on the machine can reach the socket, and only the user's own processes are heard.
static bool accept_newcomer(Child *child)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    int channel = accept4(child->listener, NULL, NULL, SOCK_CLOEXEC);
    if (channel < 0) return false;
    if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid() || peer.pid <= 0) {
        close(channel);
        return false;
    }
    child->newcomer = channel;
    child->newcomer_process = peer.pid;
    return true;
}

ChildEvent child_next_event(Child *child, ShimCall *call)
{
    while (!child_is_overdue(child) && !child_is_cancelled(child)) {
        bool is_idle = child->channel < 0, is_over = is_idle && root_has_ended(child);
        struct pollfd sockets[] = {{child->channel, POLLIN, 0}, {child->listener, POLLIN, 0}};
        poll(sockets, COUNT_OF(sockets), is_over ? 0 : is_idle ? END_CHECK_MILLISECONDS : CANCEL_CHECK_MILLISECONDS);
        bool has_left = sockets[0].revents & POLLHUP;
        if (sockets[1].revents && !has_left && accept_newcomer(child)) return is_idle ? CHILD_ARRIVES : CHILD_COMPETES;
        if (is_over) break;
        if (!sockets[0].revents) continue;
        if (recv(child->channel, call, sizeof *call, 0) == sizeof *call && call->id < CALL_COUNT) return CHILD_CALLS;
        let_process_go(child);
    }
    return CHILD_ENDS;
}

void child_admit(Child *child)
{
    child->channel = child->newcomer;
    child->process = child->newcomer_process;
    child->newcomer = -1;
}

static bool send_order(Child *child, const ShimOrder *order)
{
    size_t size = offsetof(ShimOrder, text) + (order->kind == ORDER_PRINT ? order->size : 0);
    return send(child->channel, order, size, MSG_NOSIGNAL) == (ssize_t)size;
}

void child_return(Child *child, int status, int last_error)
{
    send_order(child, &(ShimOrder){.kind = ORDER_RETURN, .status = status, .last_error = last_error});
}

int child_finish(Child *child)
{
    const pid_t running[] = {root_has_ended(child) ? 0 : child->root, child->process,
                             child->newcomer >= 0 ? child->newcomer_process : 0};
    for (size_t i = 0; i < COUNT_OF(running); i++)
        if (running[i]) kill(running[i], SIGKILL);
    let_process_go(child);
    if (child->newcomer >= 0) close(child->newcomer);
    close(child->listener);
    while (child->root && waitpid(child->root, &child->root_status, 0) < 0 && errno == EINTR) continue;
    return child->root_status;
}

typedef ssize_t Transfer(pid_t, const struct iovec *, unsigned long, const struct iovec *, unsigned long,
                         unsigned long);

static bool transfer(Child *child, Transfer *move, uint64_t address, uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size;) { // one transfer stops at 2 GiB
        struct iovec here = {bytes + done, size - done};
        struct iovec there = {(void *)(address + done), size - done}; // NOLINT(performance-no-int-to-ptr)
        ssize_t moved = move(child->process, &here, 1, &there, 1, 0);
        if (moved < 0 && (errno == EPERM || errno == ENOSYS)) child->off_limits = true;
        if (moved <= 0 && child->guarded_bytes)
            moved = move == process_vm_readv
                        ? pread(child->memory, here.iov_base, here.iov_len, (off_t)(address + done))
                        : pwrite(child->memory, here.iov_base, here.iov_len, (off_t)(address + done));
        if (moved <= 0) return false;
        done += (size_t)moved;
    }
    return true;
}

bool child_read(Child *child, uint64_t address, void *bytes, size_t size)
{
    return transfer(child, process_vm_readv, address, bytes, size);
}

bool child_write(Child *child, uint64_t address, const void *bytes, size_t size)
{
    return transfer(child, process_vm_writev, address, (uint8_t *)bytes, size);
}

static bool command(Child *child, const ShimOrder *order)
{
    int answer = 0;
    return send_order(child, order) && receive(child, &answer, sizeof answer) && answer == 0;
}

bool child_map(Child *child, uint64_t address, uint64_t size)
{
    return command(child, &(ShimOrder){.kind = ORDER_MAP, .address = address, .size = size});
}

void child_unmap(Child *child, uint64_t address, uint64_t size)
{
    command(child, &(ShimOrder){.kind = ORDER_UNMAP, .address = address, .size = size});
}

// Linux can be built to honour a page's protection in /proc/PID/mem too.
static bool sees_through_guards(void)
{
    int own = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (own < 0) return false;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool seen = page != MAP_FAILED && pwrite(own, "", 1, (off_t)(uintptr_t)page) == 1;
    if (page != MAP_FAILED) munmap(page, 1);
    close(own);
    return seen;
}

// It needs no answer, since the program obeys before it goes on.
bool child_guard(Child *child, uint64_t address, uint64_t size, GuardLevel level)
{
    static const ShimOrderKind orders[] = {
        [GUARD_NONE] = ORDER_UNGUARD, [GUARD_WRITES] = ORDER_GUARD_WRITES, [GUARD_ALL] = ORDER_GUARD};
    if (child->memory < 0 && !child->unguardable) {
        g_autofree char *path = g_strdup_printf("/proc/%d/mem", child->process);
        if (sees_through_guards()) child->memory = open(path, O_RDWR | O_CLOEXEC);
        child->unguardable = child->memory < 0;
    }
    if (child->unguardable) return false;
    child->guarded_bytes += level != GUARD_NONE ? size : -size;
    send_order(child, &(ShimOrder){.kind = orders[level], .address = address, .size = size});
    return true;
}

void child_print(Child *child, const char *text, size_t length)
{
    for (size_t done = 0; done < length; done += ORDER_TEXT_BYTES) {
        ShimOrder order = {.kind = ORDER_PRINT, .size = MIN(length - done, ORDER_TEXT_BYTES)};
        memcpy(order.text, text + done, order.size);
        if (!command(child, &order)) return;
    }
}

void child_flush(Child *child)
{
    command(child, &(ShimOrder){.kind = ORDER_FLUSH});
}
