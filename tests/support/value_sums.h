// A check for tests, which adds up the values that it watches and then does what the test asks.
#pragma once

#include "cuda/checks/check.h"

enum { MOST_VALUE_SUMS = 8 };

// The launch's state, by watch.
typedef struct {
    uint64_t sums[MOST_VALUE_SUMS]; // each value times one more than its thread's number
    uint64_t lanes[MOST_VALUE_SUMS], phases[MOST_VALUE_SUMS];
} ValueSums;

#ifndef __CUDACC__
// It has neither wanted() nor conclude(). `for_gpu` has nvcc compile it, once.
Check value_sums_check(bool for_gpu);
#endif
