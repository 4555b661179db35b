// What a .cu file's text tells without compiling it. Comments and strings are not mistaken for code.
#pragma once

#include "cuda/base/blob.h"

bool source_has_main(const Blob *source);

// The file's first launch of a kernel, by Kernel.name; one with the same template arguments is preferred. Gives
// "blur<<<grid, block>>>(in, out, w, h);" on one line and without comments, to g_free(), or NULL where there is none.
char *source_find_launch(const Blob *source, const char *kernel_name, uint32_t *line);
