// How the address of a load or store moves with threadIdx, blockIdx and the thread's own loops, fitted to a sample.
#pragma once

#include "cuda/diagnose/sample.h"

enum { MAX_PATTERNS = 48, MAX_LOOPS = 3 };

typedef struct {
    int64_t step, count;
} AccessLoop;

// origin + low * (n % modulus) + high * (n / divisor), where n is the thread's number.
typedef struct {
    int64_t modulus, divisor, low, high;
} IndexFold;

typedef enum { FIT_NONE, FIT_MOST, FIT_ALL } PatternFit; // most: clamping at the edges bends the rest

// The loads, or the writes, of one buffer that move alike. Offsets and steps are in bytes.
typedef struct {
    uint32_t buffer, instruction;
    bool load;
    Hits hits;

    PatternFit fit;
    int64_t origin;              // of the first byte that thread 0 touches, or would
    int64_t steps[INDEX_COUNT];  // 0 where not measured
    int64_t grains[INDEX_COUNT]; // what all the steps between neighbours are multiples of; 0 where none differ
    bool measured[INDEX_COUNT];  // two threads took part that differ by one in this alone

    uint32_t takers[THREAD_Z + 1]; // how many values of each threadIdx take part
    IndexFold fold;                // where `modulus` is not 0, this stands in for `steps`

    // What one thread touches: runs of bytes, repeated by loops. An unrolled loop counts as a loop.
    int64_t run;
    AccessLoop loops[MAX_LOOPS];
    uint32_t loop_count;
    bool scattered; // the runs follow no loops, as in a cross-shaped stencil
} AccessPattern;

typedef struct {
    AccessPattern items[MAX_PATTERNS]; // writes first
    uint32_t count;
} AccessPatterns;

void patterns_fit(const AccessSample *sample, AccessPatterns *patterns); // none, if collecting the sample failed
void patterns_release(AccessPatterns *patterns);

static inline bool pattern_ignores(const AccessPattern *pattern, LaunchIndex index)
{
    return pattern->measured[index] && !pattern->grains[index];
}

// How far a thread's addresses lie from thread 0's.
int64_t pattern_shift(const AccessPattern *pattern, const Launch *launch, uint32_t thread);

// The offset of a thread's first hit; false if it has none.
bool pattern_first_offset(const AccessPattern *pattern, uint32_t thread, int64_t *offset);

// Bytes from the lowest that the sample shows it to touch to just past the highest.
int64_t pattern_span(const AccessPattern *pattern);
