// What a check concludes from, and what it may do meanwhile, the same on either back end. A function here that fails
// gives false or NULL, and has set the outcome's error.
#pragma once

#include "cuda/checks/block_classes.h"
#include "cuda/checks/course_plan.h"
#include "cuda/checks/finding.h"
#include "cuda/checks/replay.h"

// All in the host's memory. A state is NULL where the check asked for none.
typedef struct {
    const Launch *launch;
    Trace *trace; // a check may fill in counts of its own
    const void *launch_state;
    const void *buffer_states[LIMIT_BUFFERS + 1]; // only with Check.reads_buffer_states
    const BlockClasses *classes;                  // by course; NULL where the blocks are not sorted
    const CoursePlan *course;                     // with those
    const atomic_bool *cancel;                    // may be NULL
    Error *error;
    struct Aftermath *aftermath;
} CheckOutcome;

bool outcome_replay(const CheckOutcome *outcome, const Replay *replay);

bool outcome_has_run(const CheckOutcome *outcome, uint32_t block); // see TraceOptions.blocks

bool outcome_wants_flaws(const CheckOutcome *outcome); // see TraceOptions.no_flaws

// Says that a check could not be carried to its end, so that the verdict is no plain OK. `space` is that of a race.
void outcome_undecided(FindingKind sought, Space space, GArray *findings);

// The next two cost a copy from the GPU, so ask only once something is suspected. They last until all have concluded.

// What the launch left in a buffer.
const uint8_t *outcome_contents(const CheckOutcome *outcome, uint32_t buffer);

// The owner words of a buffer that was written. A check with `changes_counts` may change their flags: clearing
// OWNER_PLAIN acquits a contested cell, which still has several writers. It then calls outcome_owners_changed(), which
// brings the trace's summary up to date.
uint32_t *outcome_owners(const CheckOutcome *outcome, uint32_t buffer, uint32_t *cell_shift);
bool outcome_owners_changed(const CheckOutcome *outcome, uint32_t buffer);

// Marks some bytes of a buffer, for the picture and BufferSummary.flawed. A replay's listener may call it. Bytes that
// are outside, and NO_BUFFER, are ignored.
void outcome_mark(const CheckOutcome *outcome, uint32_t buffer, Flaw flaw, uint64_t offset, uint64_t size);

// Marks every cell that one of the threads owns. Thread t is bit t % 8 of byte t / 8.
bool outcome_mark_owned(const CheckOutcome *outcome, Flaw flaw, const uint8_t *threads);

// What has been marked so far.
Region outcome_flawed(const CheckOutcome *outcome, uint32_t buffer, Flaw flaw);
