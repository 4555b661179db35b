// Making PTX without the headers' unused declarations, which take nvcc most of its time on a small file.
#pragma once

#include "cuda/compile/job.h"

typedef enum {
    LEAN_COMPILED,
    LEAN_REJECTED, // for slips that no header could mend; the error and the workspace's log are set
    LEAN_UNSURE,   // the whole file must be compiled
} LeanOutcome;

// Leaves in the workspace's "output" what `nvcc FLAGS PREPROCESSING -ptx source` would. The lists end with NULL.
LeanOutcome lean_compile(const CompileJob *job, Workspace *workspace, const char *source, const char *const *flags,
                         const char *const *preprocessing, Error *error);
