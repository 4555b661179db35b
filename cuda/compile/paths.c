#include "cuda/compile/paths.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/util.h"

char *absolute_path(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = slash ? g_strndup(path, (size_t)(name - path)) : g_strdup(".");
    char *resolved = realpath(folder, NULL);
    char *full = resolved ? g_strconcat(resolved[1] ? resolved : "", "/", name, NULL) : NULL;
    g_free(folder);
    free(resolved);
    return full;
}

char *shortest_path(const char *path)
{
    g_autofree char *full = *path == '/' ? absolute_path(path) : NULL, *here = absolute_path("");
    if (!full || !here) return g_strdup(path);
    size_t shared = 0;
    for (size_t i = 0; here[i] && here[i] == full[i]; i++)
        if (here[i] == '/') shared = i + 1;
    g_autoptr(GString) relative = g_string_new(NULL);
    for (const char *at = here + shared; (at = strchr(at, '/')); at++) g_string_append(relative, "../");
    g_string_append(relative, full + shared);
    return g_strdup(relative->len <= strlen(full) ? relative->str : full);
}

// nvcc writes a question mark for each byte that is not UTF-8.
static bool stands_for(char reported, char real)
{
    return reported == real || (reported == '?' && (real & 0x80));
}

bool starts_with_path(const char *reported, const char *path)
{
    size_t length = 0;
    while (path[length] && stands_for(reported[length], path[length])) length++;
    return !path[length];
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

// A toolkit may be anywhere, as a fetched one is, so it is known by a header that only toolkits have.
static bool is_in_toolkit(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/include/")); at++) {
        g_autofree char *mark = g_strdup_printf("%.*s/include/crt/host_config.h", (int)(at - path), path);
        if (g_file_test(mark, G_FILE_TEST_EXISTS)) return true;
    }
    return false;
}

bool is_library_path(const char *path)
{
    // These also hold for a file that was compiled on another machine.
    static const char *const patterns[] = {
        "*/targets/*-linux/include/*",
        "*/bin/../include/*",
        "*/bin/..//include/*",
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
    return is_in_toolkit(path);
}
