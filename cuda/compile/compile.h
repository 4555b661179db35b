// From a .cu file to PTX.
#pragma once

#include "cuda/compile/workspace.h"

typedef struct {
    Blob *ptx;
    // Both are NULL where the whole file compiles. Where only its device code does, they say why.
    char *host_messages;    // all that the compiler said about the whole file
    char *first_host_error; // one line of that
} Compilation;

// Compiles `source`, which was read from `path`; `options` may be NULL. On failure the error holds the compiler's
// messages. Clear the result either way, or declare it as `g_auto(Compilation) compilation = {0};`.
bool compile_source(const char *path, Blob *source, const CompileOptions *options, Compilation *result, Error *error);
void compilation_clear(Compilation *compilation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

// workspace_nvcc(), adding the flags that every traced kernel is compiled with and the oldest architecture that works.
bool compile_for_oldest_gpu(Workspace *workspace, const char *source, const char *const *words, Error *error);
