// The least and the greatest that a value can be, going by the instructions that compute it.
#pragma once

#include "cuda/ir/kernel.h"

typedef struct {
    double low, high; // infinite where nothing is known
} ValueRange;

// Integers count as if they never wrapped, and their constants as signed.
ValueRange value_range_of(const Kernel *kernel, const Operand *operand, PtxType type);
