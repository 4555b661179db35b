// How a failure travels: the function returns false or NULL and leaves the cause, for a person, in an Error.
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

// Only the failures that some caller handles have a code of their own. Nobody searches an error's text.
typedef enum { ERROR_OTHER, ERROR_NO_SUCH_KERNEL } ErrorCode;

// Declare one as `g_auto(Error) error = {0};`. A later failure replaces an earlier one.
typedef struct {
    ErrorCode code;
    char *text; // NULL until something has failed
} Error;

// The arguments may include the error's own text, to add context to it. The code becomes ERROR_OTHER.
void error_set(Error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
void error_append(Error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
void error_copy(Error *to, const Error *from);
void error_clear(Error *error);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Error, error_clear)

// For `return FAIL(error, ...)`. A macro, so that analysers see the false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

// `cancel` may be NULL.
static inline bool was_cancelled(const atomic_bool *cancel)
{
    return cancel && atomic_load(cancel);
}

// For buffers and other allocations whose size the user chooses. Small ones come from GLib, and cannot fail.
#define FAIL_NO_MEMORY(error) FAIL(error, "out of memory: close other programs or use a smaller size")
