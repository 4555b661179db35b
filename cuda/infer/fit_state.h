// Which of a kernel's launch candidates is meant, and how far the search among them has come.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The ways in which launch candidates differ, in the order in which the search varies them.
typedef enum {
    VARY_CHANNELS, // behind pointers that do not tell them
    VARY_OUTPUT,   // its size
    VARY_BLOCK,
    VARY_GRID,
    VARY_TYPE,   // behind pointers to void or a struct
    VARY_FILTER, // its side
    VARIATION_COUNT
} Variation;

// A zeroed one is the likeliest candidate.
typedef struct {
    uint8_t choices[VARIATION_COUNT];
    uint8_t counts[VARIATION_COUNT]; // of the choices that the kernel leaves open, as inference finds them
} LaunchCandidate;

typedef enum {
    FIT_OFF,
    FIT_WANTED,  // the search is still to be made
    FIT_TRIAL,   // the launch is a small one, made for the search
    FIT_SETTLED, // the candidate is the one that the search found
} FitStage;

typedef struct {
    FitStage stage;
    LaunchCandidate candidate;
} FitState;

// Which of `count` choices the candidate takes; it also notes the count, for the search.
static inline size_t candidate_choose(LaunchCandidate *candidate, Variation variation, size_t count)
{
    candidate->counts[variation] = (uint8_t)count;
    return candidate->choices[variation] < count ? candidate->choices[variation] : count - 1;
}
