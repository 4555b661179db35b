#include "cuda/compile/paths.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/util.h"

char *absolute_path(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = slash ? strndup(path, (size_t)(name - path)) : strdup(".");
    char *resolved = folder ? realpath(folder, NULL) : NULL, *full = NULL;
    if (resolved && asprintf(&full, "%s/%s", resolved[1] ? resolved : "", name) < 0) full = NULL;
    free(folder);
    free(resolved);
    return full;
}

// nvcc writes a question mark for each byte that is not UTF-8.
static bool stands_for(char reported, char real)
{
    return reported == real || (reported == '?' && (real & 0x80));
}

bool starts_with_path(const char *reported, const char *path)
{
    while (*path && stands_for(*reported, *path)) reported++, path++;
    return !*path;
}

size_t shared_path_ending(const char *reported, const char *path)
{
    size_t names = 0;
    for (size_t i = strlen(reported), j = strlen(path); i && j && stands_for(reported[i - 1], path[j - 1]);) {
        i--;
        j--;
        names += (i == 0 || reported[i - 1] == '/') && (j == 0 || path[j - 1] == '/');
    }
    return names;
}

bool is_library_path(const char *path)
{
    static const char *const patterns[] = {
        "*/targets/*-linux/include/*",
        "*/bin/../include/*",
        "/usr/local/cuda*/include/*",
        "/opt/cuda*/include/*",
        "/usr/include/*",
        "/usr/lib*/*",
        "*/lib/gcc/*",
        "*/include/c++/*",
        "*/sysroot/usr/include/*",
        "*/site-packages/*",
        "*/dist-packages/*",
        "*NVIDIA GPU Computing Toolkit*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0) return true;
    return false;
}
