// A tracer's state, and the passes that trace one launch with it. Only for tracer.c and passes.c.
#pragma once

#include "cuda/checks/active_checks.h"
#include "cuda/checks/course_plan.h"
#include "cuda/checks/result_pool.h"
#include "cuda/checks/store.h"
#include "cuda/checks/tracer.h"

struct Tracer {
    Dispatcher *dispatcher;
    Store store;
    const Check *const *offered;
    ActiveChecks checks[CHECK_STAGE_COUNT];
    Kernel *kernel;     // of the last run, which is known to be supported
    bool overlapping;   // its writes overlapped, so an optimistic pass would be wasted
    bool fills;         // it filled its outputs, or that is worth a first guess
    bool splits_pixels; // and stored some pixel in several pieces
    bool needs_owners;  // some check asked for what only a pass without that guess gives
    bool has_owners;    // its options asked for them
    bool planned;       // `course` has been looked for
    CoursePlan *course; // may be NULL
    BackendMemory courses;
    GHashTable *writing_apart; // the ids of kernels whose long loops have shown no pile-up
    uint32_t shown;
    PrintRecord *prints;
    Tally discarded;
    ResultPool results;
};

#define PRINTS_SIZE (LIMIT_PRINTS * sizeof(PrintRecord))

// On the back end that the tracer's store has. The trace must be zeroed, and is so again after a failure.
bool passes_run(Tracer *tracer, const Launch *launch, const TraceOptions *options, Trace *trace, Error *error);
