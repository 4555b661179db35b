// Tells NaN and infinity by their bits. Both back ends compile this.
#pragma once

#include "cuda/base/util.h"

typedef enum { FLOATS_FINITE, FLOATS_INFINITE, FLOATS_NAN } FloatClass;

// The worst of the floats of `size` bytes that lie in the low `bytes` of `bits`.
PORTABLE FloatClass float_class(uint64_t bits, uint32_t size, uint32_t bytes)
{
    uint64_t infinity = size == 2 ? 0x7C00 : size == 4 ? 0x7F800000 : 0x7FF0000000000000;
    uint64_t magnitudes = (1ULL << (8 * size - 1)) - 1, greatest = bits & magnitudes;
    for (uint32_t at = size; at < bytes; at += size) greatest = MAX(greatest, bits >> 8 * at & magnitudes);
    return greatest < infinity ? FLOATS_FINITE : greatest == infinity ? FLOATS_INFINITE : FLOATS_NAN;
}
