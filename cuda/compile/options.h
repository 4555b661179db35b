// What a compile is given besides its source.
#pragma once

#include <glib.h>
#include <stdatomic.h>

#include "cuda/base/list.h"

// Both `headers` and this go once everything has moved to `header_paths`.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef LIST(char *) PathList;
void path_list_free(PathList *list);

typedef struct {
    const char *const *include_folders, *const *definitions; // -I and -D, as the user typed them
    size_t include_count, definition_count;
    const atomic_bool *cancel; // may be NULL
    PathList *headers; // may be NULL; gets the full paths of the user's own headers that were read, even on failure
    // May be NULL. Gets the full paths of the user's own headers that were read, even on failure, to g_free().
    GPtrArray *header_paths;
} CompileOptions;
