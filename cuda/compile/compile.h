// From a .cu file to PTX.
#pragma once

#include "cuda/compile/workspace.h"

// Compiles `source`, which was read from `path`. On failure the error holds the compiler's messages. Where only the
// device code compiles, *host_failure gets the messages about the whole file.
Blob *compile_to_ptx(const char *path, Blob *source, const CompileOptions *options, Error *host_failure, Error *error);

// workspace_nvcc(), adding the flags that every traced kernel is compiled with and the oldest architecture that works.
bool compile_for_oldest_gpu(Workspace *workspace, const char *source, const char *const *words, Error *error);
