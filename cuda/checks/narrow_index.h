// A pixel's index that is held in a `short`, and so wraps in any picture of an ordinary size.
#pragma once

#include "cuda/checks/address_sums.h"

typedef struct {
    uint32_t instruction; // that cuts it to 16 bits
    int64_t largest;      // that any thread of the launch would give it; 0 where there is no such index
    int64_t limit;        // the most that it can hold
} NarrowIndex;

NarrowIndex narrow_index_of(const Launch *launch, const AddressSum *access);

// The largest among the accesses to some buffers, given as a bit for each.
NarrowIndex narrow_index_in(const Launch *launch, uint32_t buffers);

static inline bool narrow_index_wraps(NarrowIndex index)
{
    return index.largest > index.limit;
}
