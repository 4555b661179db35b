// How far a kernel steps through memory, from its accesses.
#pragma once

#include "cuda/analyse/recording.h"

typedef enum { STRIDE_ALONG_X, STRIDE_ALONG_Y, STRIDE_ALONG_Z, STRIDE_IN_LOOP_OR_GRID, STRIDE_KIND_COUNT } StrideKind;

enum { MOST_STRIDES_OF_A_KIND = 8 };
enum { THREAD_STRIDES = (1U << STRIDE_IN_LOOP_OR_GRID) - 1, ANY_STRIDE = (1U << STRIDE_KIND_COUNT) - 1 };

// How the first few blocks move through one buffer. A plain value; a zeroed one says nothing.
typedef struct {
    struct {
        uint64_t bytes;
        StrideKind kind;
    } items[STRIDE_KIND_COUNT * MOST_STRIDES_OF_A_KIND];
    size_t count;
    PtxType scalar; // the narrowest that was stored, or else loaded
    bool stored;
    bool in_bounds; // no index has gone wrong, though threads may race or use unset values
    bool trusted;   // the launch has no fault, so its strides are probably right
} AccessStrides;

// `kinds` has a bit for each StrideKind that counts.
bool access_strides_have(const AccessStrides *strides, uint64_t bytes, uint32_t kinds);

// Runs a few blocks of a traced record again, and adds to `strides`, which has one for each buffer. `cancel` may be
// NULL.
bool access_strides_observe(const Record *record, const atomic_bool *cancel, AccessStrides *strides, Error *error);
