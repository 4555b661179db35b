// The one place that writes the user's files: whole or not at all, and never over a file of another kind.
#pragma once

#include <stddef.h>

#include "cuda/base/error.h"

typedef struct {
    const char *name;      // "a PNG picture"
    const char *signature; // what every file of the kind starts with
} OutputKind;

typedef struct Output Output;

// Gives all of a file's bytes to output_write(), and is false only when out of memory.
typedef bool OutputProducer(Output *output, const void *context);

// False where `path` leads to a regular file that is neither empty nor of this kind. It changes nothing, so it can be
// asked before slow work; output_file() asks again.
bool output_may_replace(const char *path, const OutputKind *kind, Error *error);

// A file is replaced only once its successor is complete; links to it stay links, and it keeps its permissions.
// Devices, pipes and standard output are written as they are.
bool output_file(const char *path, const OutputKind *kind, OutputProducer *produce, const void *context, Error *error);

// False once writing has failed or been interrupted, so that the producer may stop early.
bool output_write(Output *output, const void *bytes, size_t size);

// Whether two paths lead to one regular file, through any links, or would create the same one. Either may be NULL.
bool paths_collide(const char *first, const char *second);
