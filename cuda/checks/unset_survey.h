// The first of two closer looks: which bytes a block reads before anything sets them, races aside.
#pragma once

#include "cuda/checks/byte_table.h"
#include "cuda/checks/check.h"

// What a screen has found.
typedef struct {
    const uint32_t *blocks;   // a bit for each that may read unset bytes
    uint32_t buffers, spaces; // where they may lie, as in EventFilter
    const GArray *registers;  // or else the registers that may be unset, as in TaintQuery
    // A bit for each byte, from the lane's first on, that is unset when a block starts. Only for `buffers`.
    uint32_t (*unset_bytes)(const CheckOutcome *outcome, const Event *access, uint32_t lane);
} UnsetSuspicion;

// The unset bytes that one block reads in one buffer or variable. Local ones count once for each thread.
typedef struct {
    uint64_t origin; // its address
    uint64_t bytes, first, last;
    bool partly_filled; // the block set others before it read them
} UnsetHole;

typedef struct {
    GArray *holes;           // of UnsetHole; NULL for none
    ByteTable races;         // a byte that is not 0 for each whose unset read races with a write; zeroed for none
    uint32_t absent_threads; // ended before the block's first barrier
} UnsetSurvey;

// Fills in a zeroed survey for each of the blocks of `replay`, in which the caller says only what is to run and how.
bool unset_survey(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, Replay replay, UnsetSurvey *surveys);
void unset_survey_clear(UnsetSurvey *survey);

// A bit for each byte of the lane's access that was unset when its block started.
uint32_t unset_at_start(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, const Event *access,
                        uint32_t lane);

// The address of the buffer or variable that an address points into.
uint64_t unset_origin_of(uint64_t address);
