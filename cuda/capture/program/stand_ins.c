#include "cuda/capture/program/stand_ins.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda/compile/nvcc.h"

const EmbeddedFile *stand_in_library(size_t index)
{
    static const char *const names[STAND_IN_COUNT] = {"libcudart.so.13", "libcuda.so.1"};
    return embedded_file(names[index]);
}

// NULL, with errno set, on failure.
static const char *path_of(size_t index)
{
    static char *paths[STAND_IN_COUNT + 1];
    if (paths[index]) return paths[index];
    const EmbeddedFile *library = index < STAND_IN_COUNT ? stand_in_library(index) : embedded_file("hooks.zip");
    int file = memfd_create(library->name, MFD_CLOEXEC);
    if (file < 0) return NULL;
    if (write(file, library->data, embedded_size(library)) == (ssize_t)embedded_size(library))
        paths[index] = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    else
        close(file);
    return paths[index];
}

// For any program, since Python may be behind a launcher, a test runner or a shell script.
static void hook_python(GStrv *environment, const char *hooks)
{
    const char *own = g_environ_getenv(*environment, "PYTHONPATH");
    g_autofree char *folders = g_strconcat(hooks, own && *own ? ":" : NULL, own, NULL);
    *environment = g_environ_setenv(*environment, "PYTHONPATH", folders, TRUE);
    // What it has printed must not be lost when gridlens ends it.
    *environment = g_environ_setenv(*environment, "PYTHONUNBUFFERED", "1", TRUE);
    // By themselves, its libraries would miss a fetched toolkit, or take one that is too old.
    g_auto(Error) ignored = {0};
    g_autofree char *nvcc = nvcc_find(&ignored);
    if (nvcc) *environment = g_environ_setenv(*environment, "GRIDLENS_NVCC", nvcc, TRUE);
}

bool stand_ins_preload(GStrv *environment, Error *error)
{
    const char *runtime = path_of(0), *driver = runtime ? path_of(1) : NULL;
    const char *hooks = driver ? path_of(STAND_IN_COUNT) : NULL;
    if (!hooks) return FAIL(error, "cannot make the stand-ins for CUDA's libraries: %s", strerror(errno));
    // The user's own stay first, as a sanitizer's runtime must.
    const char *own = g_environ_getenv(*environment, "LD_PRELOAD");
    g_autofree char *all = g_strdup_printf("%s%s%s:%s", own ? own : "", own ? ":" : "", runtime, driver);
    *environment = g_environ_setenv(*environment, "LD_PRELOAD", all, TRUE);
    *environment = g_environ_setenv(*environment, "NVTX_INJECTION64_PATH", runtime, TRUE);
    hook_python(environment, hooks);
    return true;
}
