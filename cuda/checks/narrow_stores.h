// The stores of 8- and 16-bit elements whose value may not fit, and the wider number behind each.
#pragma once

#include "cuda/launch/launch.h"

typedef struct {
    uint32_t instruction, item, buffer;
    uint32_t watched;   // the store; or what cuts down a sum in an 8-bit variable, which the stored value is made from
    uint32_t reg;       // holds the number at that instruction
    uint32_t bits;      // how many of that register's low bits are the number's
    bool is_unsigned;   // else the highest of those is its sign
    bool shifted;       // it has a constant term, which the compiler may have changed in the bits that are not kept
    int64_t constant;   // that term as compiled
    int64_t low, high;  // what the element holds
    SourceLine first;   // the lines that compute and store it
    uint32_t last_line; // in the same file
} NarrowStore;

static inline bool narrow_store_is_of_sum(const NarrowStore *store)
{
    return store->watched != store->instruction;
}

// Of NarrowStore; at most MOST_WATCHES. It is shared: unref it, and change nothing in it.
GArray *narrow_stores_find(const Launch *launch);
