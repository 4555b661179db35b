// Children are started with posix_spawn() itself. They need a process group and a working folder, and for either
// g_spawn() falls back on fork(), which is slow in a process that holds large buffers.
#include "cuda/compile/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/base/text.h"

bool scratch_word_is_safe(const char *word)
{
    return *word && !word[strspn(word, IDENTIFIER_LETTERS "-+./,:=@")];
}

// Gives an errno value. Group 0 starts a new group. Destroys the actions.
static int spawn(const char *const *words, char **environment, pid_t group, posix_spawn_file_actions_t *actions,
                 pid_t *child)
{
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    int failure = posix_spawn(child, words[0], actions, &attributes, (char *const *)words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(actions);
    return failure;
}

static int start_janitor(Scratch *scratch)
{
    // A program that is being stopped may still make a file, hence the second try.
    static const char script[] = "trap '' HUP INT TERM; read -r _; kill -TERM 0; "
                                 "command -p rm -rf \"$0\" 2>/dev/null || command -p rm -rf \"$0\"";
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    int failure = spawn((const char *[]){"/bin/sh", "-c", script, scratch->folder, NULL}, (char *[]){NULL}, 0, &actions,
                        &scratch->janitor);
    close(ends[0]);
    scratch->leash = ends[1];
    if (failure) close(ends[1]);
    return failure;
}

bool scratch_create(Scratch *scratch, Error *error)
{
    // nvcc puts its folder's real path in shell commands, so an unusual TMPDIR is passed over.
    const char *wanted = getenv("TMPDIR");
    char *resolved = wanted ? realpath(wanted, NULL) : NULL;
    bool usable = resolved && scratch_word_is_safe(resolved) && !strpbrk(resolved, ",:=") && strlen(resolved) < 200;
    *scratch = (Scratch){.folder = g_build_filename(usable ? resolved : "/tmp", "gridlens-XXXXXX", NULL)};
    free(resolved);
    if (!g_mkdtemp(scratch->folder))
        return FAIL(error, "cannot make the folder %s: %s. Set TMPDIR to a folder with room in it", scratch->folder,
                    strerror(errno));
    int failure = start_janitor(scratch);
    if (!failure) return true;
    rmdir(scratch->folder);
    scratch->janitor = 0;
    return FAIL(error, "cannot run /bin/sh: %s", strerror(failure));
}

static void wait_for(pid_t child)
{
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

static void dismiss_janitor(Scratch *scratch)
{
    if (!scratch->janitor) return;
    shutdown(scratch->leash, SHUT_RDWR); // unlike closing, this works while a forked child holds a copy
    close(scratch->leash);
    wait_for(scratch->janitor);
    scratch->janitor = 0;
}

void scratch_remove(Scratch *scratch)
{
    dismiss_janitor(scratch);
    g_clear_pointer(&scratch->folder, g_free);
}

FILE *scratch_create_file(const Scratch *scratch, const char *name)
{
    g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (scratch->janitor) g_mkdir_with_parents(folder, 0700); // without one, nothing would remove them again
    return fopen(path, "we");
}

static int start(const Scratch *scratch, const char *const *words, const char *log, pid_t *child)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch->folder, TRUE);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, scratch->folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    return spawn(words, environment, scratch->janitor, &actions, child);
}

static bool see_out(Scratch *scratch, const char *const *words, pid_t child, const atomic_bool *cancel, int *status,
                    Error *error)
{
    enum { POLL_MILLISECONDS = 1 };
    while (!was_cancelled(cancel)) {
        pid_t ended = waitpid(child, status, cancel ? WNOHANG : 0);
        if (ended == child) return true;
        if (ended < 0 && errno != EINTR) return FAIL(error, "cannot wait for %s: %s", words[0], strerror(errno));
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    dismiss_janitor(scratch);
    wait_for(child);
    return FAIL(error, "cancelled");
}

bool scratch_run(Scratch *scratch, const char *const *words, const char *log, const atomic_bool *cancel, int *status,
                 Error *error)
{
    pid_t child;
    int failure = start(scratch, words, log, &child);
    if (failure) return FAIL(error, "cannot run %s: %s", words[0], strerror(failure));
    return see_out(scratch, words, child, cancel, status, error);
}

bool scratch_run_here(Scratch *scratch, const char *const *words, char **environment, const atomic_bool *cancel,
                      int *status, Error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    int failure = spawn(words, environment, scratch->janitor, &actions, &child);
    if (failure) return FAIL(error, "cannot run %s: %s", words[0], strerror(failure));
    return see_out(scratch, words, child, cancel, status, error);
}
