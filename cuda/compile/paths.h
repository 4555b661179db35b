// The paths that a compiler reports.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// With its folder resolved but not the file's own name, as includes are found beside a link. To g_free(). NULL, with
// errno set, where the folder is missing.
char *absolute_path(const char *path);

// A full path as seen from the current folder, if that is no longer; any other as it is. To g_free().
char *shortest_path(const char *path);

// These compare what the compiler reported with a real path. The second counts the whole names at their common end.
bool starts_with_path(const char *reported, const char *path);
size_t shared_path_ending(const char *reported, const char *path);

// Where the stand-ins for missing headers are said to lie. They count as a library's.
#define STAND_IN_FOLDER "/usr/include/gridlens/"

// Whether a header belongs to the toolkit or the system, and not to the user.
bool is_library_path(const char *path);
