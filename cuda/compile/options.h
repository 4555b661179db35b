// What a compile is given besides its source.
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// What nvcc's -arch and -std choose. A zeroed one leaves both open.
typedef struct {
    uint32_t architecture; // 80 for sm_80
    const char *standard;  // "c++20"; a literal or interned
    // Gives the architecture of the GPU that is in use, or 0. It may be slow, so it is asked only where that matters.
    uint32_t (*gpu_architecture)(void);
} CompileTarget;

typedef struct {
    const char *const *include_folders, *const *definitions; // -I and -D, as the user typed them
    size_t include_count, definition_count;
    const atomic_bool *cancel; // may be NULL
    // May be NULL. Gets the full paths of the user's own headers that were read, even on failure, each to g_free().
    GPtrArray *header_paths;
    const char *entry;     // may be NULL. A template of this name is instantiated, with the arguments that it has
    bool launch_is_stated; // the file says how its kernel is launched, so its unused templates are left alone
    bool has_compiled;     // before, with the same macros and includes
    CompileTarget target;
} CompileOptions;
