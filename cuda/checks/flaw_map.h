// Marks the flaws of one buffer in its map (cuda/trace/flaws.h), and sums them up.
#pragma once

#include "cuda/trace/trace.h"

// Marks the elements that the bytes overlap, as far as they are the buffer's. Several threads may mark at once.
void flaw_map_mark(uint8_t *map, const Shape *shape, Flaw flaw, uint64_t offset, uint64_t size);

// Padding is left out.
void flaw_map_summarise(uint8_t *map, const Shape *shape, bool with_pyramid, Region regions[FLAW_COUNT]);
