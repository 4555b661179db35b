// What a launch did: the counts that every frame keeps. A Trace is a value in host memory.
#pragma once

#include "cuda/launch/launch.h"
#include "cuda/trace/flaws.h"
#include "cuda/trace/tally.h"

// Some of a buffer's elements. The rest means nothing while `count` is 0.
typedef struct {
    uint64_t count;
    uint64_t first, last;              // byte offsets, in memory order
    uint32_t left, top, right, bottom; // the pixels' bounding box, inclusive; not kept for `written`
    uint32_t front, back;              // likewise its first and last slice
} Region;

typedef struct {
    Region written;
    // Where the kernel stores nothing to a buffer that need not be filled, only the count of `unwritten` is set.
    Region marked[MARK_COUNT];
    Region flawed[FLAW_COUNT];
    // For the shown buffer only: the range of its finite values (always 0 to 255 for u8), and how many are not.
    double lowest, highest;
    uint64_t nans, infinities;
    bool alpha_all_zero;
    bool has_orderly_writers; // some cell has several and is not contested
} BufferSummary;

// Plain accesses to shared memory, by warps (cuda/checks/banks.h).
typedef struct {
    uint64_t requests, wavefronts, ideal_wavefronts;
} SharedTraffic;

typedef struct {
    Tally tally;
    SharedTraffic shared_loads, shared_stores;
    BufferSummary buffers[LIMIT_BUFFERS];
    Blob *faults_by_instruction; // a Culprit for each of the kernel's instructions
    Blob *printed;               // what printf wrote, in order of block, barrier and warp; NULL for nothing
    Blob *findings;              // the Findings that checks raised (cuda/checks/finding.h); NULL for none
    Blob *flaws;                 // the map of the shown buffer (flaws.h); NULL where it has none
    TraceBufferLayout layout;    // of the shown buffer
    uint64_t followed_steps;     // the warp instructions through which unset values were followed
    double seconds;              // how long tracing took by the wall clock, loading the kernel aside
    const char *gpu;             // the name of the one that made it; NULL for the CPU
    const char *fallback;        // why the CPU stood in for a GPU that is there, or NULL
} Trace;

void trace_copy(Trace *copy, const Trace *original);
void trace_release(Trace *trace); // a zeroed one is fine

// False after a runaway or a deadlock: some threads never ran, so the counts are partial.
static inline bool trace_is_complete(const Trace *trace)
{
    return !trace->tally.stops[STOP_RUNAWAY].first && !trace->tally.stops[STOP_DEADLOCK].first;
}

static inline bool trace_overruns_a_variable(const Trace *trace)
{
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        if (trace->tally.buffers[NO_BUFFER].faults[fault].first) return true;
    return false;
}
