// A regular file is written under a temporary name in its folder, and then renamed into place.
#include "app/image/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cuda/base/blob.h"
#include "cuda/base/util.h"

enum { MAX_LINKS = 40 };

struct Output {
    int descriptor;
    int failure; // an errno, or 0
};

// Signals that would end the program wait until the temporary file is gone. Blocking them would not do, as another
// thread would take them.
static const int held_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
static GMutex holding;
static struct sigaction usual_actions[COUNT_OF(held_signals)];
static atomic_int arrived;

static void note_signal(int number)
{
    if (number != SIGXFSZ) arrived = number; // past the limit on file size, write() fails and says so
}

static void hold_signals(void)
{
    g_mutex_lock(&holding);
    for (size_t i = 0; i < COUNT_OF(held_signals); i++) {
        sigaction(held_signals[i], NULL, &usual_actions[i]);
        if (usual_actions[i].sa_handler != SIG_IGN)
            sigaction(held_signals[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

static void release_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(held_signals); i++) sigaction(held_signals[i], &usual_actions[i], NULL);
    int number = atomic_exchange(&arrived, 0);
    g_mutex_unlock(&holding);
    if (number) raise(number);
}

static void check(Output *output, bool succeeded)
{
    if (!succeeded && !output->failure) output->failure = errno;
}

bool output_write(Output *output, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !output->failure;) {
        ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
        check(output, written >= 0);
        if (arrived) output->failure = EINTR;
        done += (size_t)written;
    }
    return !output->failure;
}

// `name` as seen from the folder of `path`.
static char *beside(const char *path, const char *name)
{
    if (g_path_is_absolute(name)) return g_strdup(name);
    const char *slash = strrchr(path, '/');
    return g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

// Unlike realpath(), this also follows a link to a file that does not exist yet. NULL where the links form a loop.
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int links = 0; links < MAX_LINKS; links++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link) return target;
        char *next = beside(target, link);
        g_free(target);
        target = next;
    }
    g_free(target);
    return NULL;
}

static void produce_into(Output *output, OutputProducer *produce, const void *context)
{
    if (!output->failure && !produce(output, context) && !output->failure) output->failure = ENOMEM;
}

static int write_directly(int descriptor, OutputProducer *produce, const void *context)
{
    if (descriptor < 0) return errno;
    Output output = {descriptor, 0};
    produce_into(&output, produce, context);
    check(&output, close(descriptor) == 0);
    return output.failure;
}

static int write_and_rename(const char *target, const struct stat *old, OutputProducer *produce, const void *context)
{
    g_autofree char *name = g_strdup_printf(".gridlens-%d-%" G_GUINT64_FORMAT, getpid(), unique_id());
    g_autofree char *temporary = beside(target, name);
    Output output = {open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666), 0};
    if (output.descriptor < 0) return errno;
    produce_into(&output, produce, context);
    if (old) fchmod(output.descriptor, old->st_mode & 0777); // some file systems have no permissions to keep
    if (!output.failure) check(&output, fsync(output.descriptor) == 0);
    check(&output, close(output.descriptor) == 0);
    if (!output.failure) check(&output, rename(temporary, target) == 0);
    if (output.failure) unlink(temporary);
    return output.failure;
}

static bool same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard_output;
    return fstat(STDOUT_FILENO, &standard_output) == 0 && same_file(file, &standard_output);
}

// Gives an errno value, or 0.
static int write_file(const char *path, OutputProducer *produce, const void *context)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && is_standard_output(&old)) {
        fflush(stdout);
        return write_directly(dup(STDOUT_FILENO), produce, context);
    }
    if (exists && !S_ISREG(old.st_mode)) return write_directly(open(path, O_WRONLY | O_CLOEXEC), produce, context);

    g_autofree char *target = follow_links(path);
    if (!target) return ELOOP;
    if (exists && access(target, W_OK) != 0) return errno;
    hold_signals();
    int failure = write_and_rename(target, exists ? &old : NULL, produce, context);
    release_signals();
    return failure;
}

static bool starts_with_signature(FILE *file, const char *signature)
{
    while (*signature && getc(file) == (unsigned char)*signature) signature++;
    return !*signature;
}

bool output_may_replace(const char *path, const OutputKind *kind, Error *error)
{
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0 || is_standard_output(&old)) return true;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(
            error,
            "cannot tell whether %s is %s (%s), so it is left as it is: save under another name, or remove it first",
            path, kind->name, strerror(errno));
    bool same_kind = starts_with_signature(file, kind->signature);
    fclose(file);
    return same_kind ||
           FAIL(error, "%s exists and is not %s, so it is left as it is: save under another name, or remove it first",
                path, kind->name);
}

bool output_file(const char *path, const OutputKind *kind, OutputProducer *produce, const void *context, Error *error)
{
    if (!output_may_replace(path, kind, error)) return false;
    int failure = write_file(path, produce, context);
    if (failure == ENOENT) return FAIL(error, "cannot write %s: its folder does not exist", path);
    bool full = failure == ENOSPC || failure == EDQUOT;
    return !failure || FAIL(error, "cannot write %s: %s%s", path, strerror(failure),
                            full ? ": free some space or choose another place" : "");
}

// A file is known by its status and the name "", or while it does not exist by its folder's status and its own name.
// Gives the name, or NULL where the path can be no regular file.
static char *identify(const char *path, struct stat *status)
{
    if (stat(path, status) == 0) return S_ISREG(status->st_mode) ? g_strdup("") : NULL;
    g_autofree char *target = follow_links(path);
    if (!target) return NULL;
    g_autofree char *folder = g_path_get_dirname(target);
    return stat(folder, status) == 0 ? g_path_get_basename(target) : NULL;
}

bool paths_collide(const char *first, const char *second)
{
    if (!first || !second) return false;
    struct stat first_file, second_file;
    g_autofree char *first_name = identify(first, &first_file);
    g_autofree char *second_name = identify(second, &second_file);
    return first_name && second_name && same_file(&first_file, &second_file) && strcmp(first_name, second_name) == 0;
}
