// The finding about an unset value. Its `source` is the line that reads the value, and `other` the line that uses it.
#pragma once

#include "cuda/checks/taint.h"
#include "cuda/checks/unset_survey.h"

// A sink, with what the survey found in its block.
typedef struct {
    TaintSink sink;
    UnsetHole hole;
    uint32_t absent_threads;
} UnsetUse;

Finding unset_finding(const Launch *launch, const UnsetUse *use);
Finding unset_register_finding(const Launch *launch, const TaintSink *sink); // it has no name, and no numbers

// Adds how far the mistake reaches, in the first `examined_blocks` of the launch.
void unset_add_reach(Finding *finding, const CheckOutcome *outcome, const TaintSink *sink, uint64_t wrong_blocks,
                     uint64_t examined_blocks);

// One of these numbers of such a finding:
//   "byte"      the offset of the unset byte that it names
//   "filled"    whether the block set other cells of that variable before it read them
//   "updated"   whether an atomic read it
//   "absent"    how many of the block's threads ended before its first barrier
int64_t unset_fact(const Finding *finding, const char *name);
