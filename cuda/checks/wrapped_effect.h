// Whether a wrapped read changes the result.
#pragma once

#include "cuda/checks/wrapped_reads.h"

typedef struct {
    uint32_t buffer; // NO_BUFFER where it changes nothing
    uint64_t offset; // of the first element that depends on the far end of a line
} WrappedEffect;

// Tries it on the blocks of `sample`. If it has an effect, marks that in those of `all`. Both are ascending uint32_t.
bool wrapped_effect_find(const CheckOutcome *outcome, const WrappedPlan *plan, const WrappedRead *read,
                         const GArray *sample, const GArray *all, WrappedEffect *effect);
