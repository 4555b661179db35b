// Writing PNG and .npy files, each through output_file().
#pragma once

#include "app/image/output.h"
#include "cuda/launch/shape.h"

extern const OutputKind output_kind_png, output_kind_npy;

// `rgb` has the top row first, and no padding.
bool image_save_png(const char *path, const uint8_t *rgb, uint32_t width, uint32_t height, Error *error);

// Any valid shape is saved as (h, w, c), or as (slices, h, w, c) where it has several.
bool image_save_npy(const char *path, const Shape *shape, const void *bytes, Error *error);

// In the same order, the thread that owns each element, as int64, or -1. The element at a byte offset has the word
// owners[offset >> cell_shift]; `owners` is NULL where nothing was written.
bool image_save_owners(const char *path, const Shape *shape, const uint32_t *owners, uint32_t cell_shift, Error *error);
