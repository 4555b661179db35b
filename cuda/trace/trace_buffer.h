// A trace buffer is all that the shaders read about one buffer, in one block of memory: with interop, the PBO itself.
#pragma once

#include "cuda/launch/shape.h"

// What can be wrong with an element.
typedef enum { MARK_UNWRITTEN, MARK_CONTESTED, MARK_RACED, MARK_MISMATCH, MARK_NOT_FINITE, MARK_COUNT } Mark;

// Byte offsets, each a multiple of 512. The buffer's own bytes stand at 0, padding included.
typedef struct {
    uint64_t owners;  // an owner word (access.h) for each cell of 1 << cell_shift bytes, padding included
    uint64_t pyramid; // see below
    uint64_t warps;   // a WarpTally for each warp of the launch
    uint64_t size;
    uint32_t cell_shift;
} TraceBufferLayout;

// Each slice has a pyramid of its own, and they follow each other with no gap.
// A pyramid has a byte for each tile, with bit (1 << mark) set if any element in the tile has that mark. Level 0 has
// tiles of 2x2 pixels, row by row; each level follows the last and doubles the side, until one tile covers everything.
// MARK_UNWRITTEN is set only in a buffer that must be filled.
PORTABLE uint32_t pyramid_tiles_along(uint32_t pixels, uint32_t level)
{
    return ((pixels - 1) >> (level + 1)) + 1;
}

PORTABLE uint64_t pyramid_level_bytes(const Shape *shape, uint32_t level)
{
    return (uint64_t)pyramid_tiles_along(shape->width, level) * pyramid_tiles_along(shape->height, level);
}

// Of one slice.
PORTABLE uint64_t pyramid_bytes(const Shape *shape)
{
    uint64_t bytes = 1;
    for (uint32_t level = 0; pyramid_level_bytes(shape, level) > 1; level++) bytes += pyramid_level_bytes(shape, level);
    return bytes;
}

// Where the pyramid of slice `z` starts, from TraceBufferLayout.pyramid.
PORTABLE uint64_t pyramid_start(const Shape *shape, uint32_t z)
{
    return z ? z * pyramid_bytes(shape) : 0;
}
