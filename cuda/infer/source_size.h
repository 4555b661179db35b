// A size that is built into a kernel's source.
#pragma once

#include "cuda/base/blob.h"

// The picture's size from constants such as WIDTH and HEIGHT, DIM or N. Sets nothing where there are none.
void source_size(const Blob *source, bool linear, uint32_t *width, uint32_t *height);
