// What a pointer's type says about the elements of its buffer.
#pragma once

#include "cuda/ir/kernel.h"

// How a buffer would hold one of the things that a pointer points to.
typedef struct {
    ElementType type;
    uint32_t elements; // 4 for uchar4; 2 for long long, as u32; 0 for void or a struct, which tell no type either
    bool exact;        // `type` is the pointer's own, and does not merely hold its bits
} Pointee;

// Of `count` values of `scalar`, as in a Parameter.
Pointee pointee_of(PtxType scalar, uint32_t count);

// NULL is fine, and is as void.
static inline Pointee parameter_pointee(const Parameter *pointer)
{
    return pointer ? pointee_of(pointer->scalar, pointer->count) : pointee_of(TYPE_NONE, 0);
}

// A pointer to single numbers, a plain one, leaves the channels open.
static inline bool pointee_tells_channels(Pointee pointee)
{
    return pointee.elements > 1;
}
