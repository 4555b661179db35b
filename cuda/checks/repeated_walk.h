// The pile-up (pile_up.h) of a CPU's sum or histogram: every thread walks through the same input, and adds or stores
// the same result. Values cannot show that, since a right kernel's threads may agree by chance, so the code must.
#pragma once

#include "cuda/checks/pile_up.h"

typedef enum {
    REPEATS_NOTHING,
    REPEATS_STORES,
    REPEATS_SUMS, // by atomics, so no other check would object
} Repetition;

// What a block's threads write, if the kernel has a loop and their indexes decide nothing but who returns before it.
Repetition repetition_of(const Kernel *kernel);

// For a kernel that repeats something. Sets `pile_up` if several threads of the first warp do so over a long walk.
bool repeated_walk_find(const Launch *launch, const Trace *trace, const atomic_bool *cancel, PileUp *pile_up,
                        Error *error);
