// Flaws are what checks mark in a picture, beside the marks that owner words and values show by themselves. They are
// rare, so they lie outside the trace buffer, in a map that exists only once something is marked.
//
// A map has a byte for each element, padding included, with bit (1 << flaw) for each of its flaws. A pyramid of those
// bytes follows, laid out like the trace buffer's.
#pragma once

#include "cuda/trace/trace_buffer.h"

typedef enum {
    FLAW_FROM_RACE,   // what was stored here depends on a race
    FLAW_FROM_UNSET,  // or on a value that was never set
    FLAW_WRAPPED,     // or on a read that stepped into another line
    FLAW_OVERFLOW,    // it did not fit
    FLAW_UNREAD,      // of an input
    FLAW_STRAY_FETCH, // its thread fetched outside a texture, or from none
    FLAW_OVERRUN,     // its thread overran an array or a row, which only a -G compile shows
    FLAW_COUNT
} Flaw;

// An element with one of these may hold something else in another run.
enum { FLAWS_OF_CHANCE = 1 << FLAW_FROM_RACE | 1 << FLAW_FROM_UNSET };

static inline uint64_t flaw_map_pyramid(const Shape *shape)
{
    return round_up(shape_bytes(shape) / element_size(shape->type), 16);
}

static inline uint64_t flaw_map_bytes(const Shape *shape)
{
    return flaw_map_pyramid(shape) + round_up(pyramid_start(shape, shape->depth), 16);
}
