// The addresses that a traced kernel sees. They are the same on both back ends, and none is a real one.
//
// Each buffer and each __device__ variable sits in the middle of a 1 TiB window of its own, so the top bits of even a
// wild address say which pointer it came from. Shared, local and constant variables and the kernel's parameters have
// small windows below 4 GiB, since PTX keeps their addresses in 32 bits. The spaces never overlap: `cvta` is a move.
#pragma once

#include "cuda/base/util.h"

enum {
    WINDOW_BITS = 40,
    FIRST_BUFFER_WINDOW = 16,   // from here to 79 Linux leaves a process's own addresses free too
    FIRST_GLOBAL_WINDOW = 4096, // a module's n-th __device__ variable has this window plus n
    WINDOW_COUNT = 8192,
    SMALL_WINDOW_BITS = 22,
    SMALL_WINDOW_COUNT = 1024, // window 0 stays empty, for null pointers
};

PORTABLE uint64_t window_address(uint32_t window)
{
    return ((uint64_t)window << WINDOW_BITS) + (1ULL << (WINDOW_BITS - 1));
}

PORTABLE uint32_t window_of(uint64_t address)
{
    return (uint32_t)(address >> WINDOW_BITS);
}

PORTABLE int64_t window_offset(uint64_t address)
{
    return (int64_t)(address & ((1ULL << WINDOW_BITS) - 1)) - (1LL << (WINDOW_BITS - 1));
}

// Staggered, so that an index that is off by a power of two does not land inside the next variable.
PORTABLE uint32_t small_window_address(uint32_t window)
{
    return (window << SMALL_WINDOW_BITS) + (1U << 20) + (window % 32 << 16);
}
