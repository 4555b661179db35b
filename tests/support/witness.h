// A check for tests, which writes down what it hears.
#pragma once

#include "cuda/checks/check.h"

enum { WITNESS_THREADS = 600, WITNESS_ENTRIES = 24, WITNESS_BLOCKS = 8000 };

// One event, as one of its lanes heard it.
typedef struct {
    uint64_t address, place;
    uint64_t offset_sum; // of all the event's lanes
    uint32_t kind, instruction, lanes, epoch;
    uint32_t space, size, access, fault, continues;
    uint32_t word, barrier_threads, waits, orders_memory;
    uint32_t block_arrivals; // lanes that had come to a barrier by then
} Testimony;

// The launch's state. A buffer's is a uint64_t for each 4 bytes, which counts the lanes that reached them.
typedef struct {
    uint64_t hears_starts; // set beforehand
    uint64_t starts, ends;
    uint64_t out_of_order;                // events that found their block's state other than it should be
    uint64_t block_lanes[WITNESS_BLOCKS]; // over all the events of each block, as its end found them
    uint32_t entry_counts[WITNESS_THREADS];
    Testimony entries[WITNESS_THREADS][WITNESS_ENTRIES]; // of the first threads
} WitnessLog;

#ifndef __CUDACC__
typedef struct {
    EventFilter filter;                // what it is to ask for
    WitnessLog log;                    // of the latest launch
    GArray *visits[LIMIT_BUFFERS + 1]; // likewise the buffers' states; NULL for none
} Witness;

extern Witness witness;

// It raises one finding, of KIND_IDLE at line WitnessLog.ends. `for_gpu` has nvcc compile it, once.
Check witness_check(CheckStage stage, bool for_gpu);

// The PTX of a check that the build does not know.
Blob *test_check_compile(const char *path);
#endif
