// What a check is. Each is one file, check_NAME.c, which the build finds by its name and compiles twice: with the C
// compiler for the CPU back end, and with nvcc for the GPU's.
//
//     PORTABLE void hear(const Event *event) { ... }     // for both; cuda/trace/event.h says how to write it
//     #ifndef __CUDACC__
//     static bool wanted(...) { ... }                    // the rest runs on the host
//     static bool conclude(...) { ... }
//     #endif
//     DEFINE_CHECK(NAME, hear, .wanted = wanted, .conclude = conclude);
//
// hear() should be a cheap screen that never misses. Where it fires, conclude() looks closer with a replay; outcome.h
// has that, and how to mark the picture. finding.h says how to raise a finding of a new kind.
#pragma once

#include "cuda/trace/listener.h"

#ifdef __CUDACC__

#include "cuda/gpu/probe_events.cuh"

#define DEFINE_CHECK(NAME, handler, ...) LISTENER_PROBES(NAME, handler)

#else

#include "cuda/checks/finding.h"
#include "cuda/checks/outcome.h"
#include "cuda/trace/layout.h"
#include "cuda/trace/windows.h"

// What a check asks for in one launch. All its state starts as zeros, aligned to 16 bytes.
// One that asks for no events and no values costs no pass, and only concludes.
typedef struct {
    EventFilter events;
    uint32_t watch_count;
    uint32_t margins[LIMIT_BUFFERS]; // these two as in Subscription
    BlockBand quiet;
    uint64_t launch_bytes;
    uint64_t first_word; // if not 0, it starts the launch's state: for what prepare() cannot know without the trace
    uint64_t block_bytes;
    // For each buffer: so much a byte, an element or an owner's cell (owner_cell_count()). The last
    // is for all __device__ variables, which take device_variable_place() bytes and lie at Event.place.
    uint64_t buffer_bytes[LIMIT_BUFFERS + 1];
    Watch watches[MOST_WATCHES]; // last, since it is too large to clear for each check
} CheckNeeds;

typedef enum {
    // It listens to the pass that finds the owners, and starts afresh if that is repeated. Owner words are not final.
    CHECK_WITH_OWNERS,
    // It listens to a second run of the launch, which is made only if such a check is wanted and the first one ended.
    CHECK_AFTER_OWNERS,
    // What it hears depends only on a block's course (course_plan.h). Where blocks are sorted by that, it may hear only
    // the first of each class, in a replay, and Event.copies says how many that stands for. Otherwise it listens to the
    // pass that finds the owners. It hears no buffer.
    CHECK_BY_COURSE,
    CHECK_STAGE_COUNT
} CheckStage;

typedef struct Check {
    const char *name;
    EventHandler *hear;
    const char *ptx; // NULL for what the build made of check_NAME.c
    CheckStage stage;
    bool marks_owners;        // it sets flags in Window.owners, so the buffers are summarised again; only after owners
    bool changes_counts;      // its conclude() changes such flags. TraceOptions.counts_only keeps checks with either
    bool reads_classes;       // it too wants the blocks sorted, for CheckOutcome.classes
    bool reads_buffer_states; // in conclude(), which costs a copy from the GPU

    // Fills in the zeroed `needs`. `trace` is NULL but for CHECK_AFTER_OWNERS.
    bool (*wanted)(const Launch *launch, const Trace *trace, CheckNeeds *needs);
    // Writes into the launch's state whatever hear() must know of the kernel or the launch. May be NULL.
    void (*prepare)(const Launch *launch, void *launch_state);
    // Appends a Finding for each mistake. False after a failure, which has set outcome->error. May be NULL.
    bool (*conclude)(const CheckOutcome *outcome, GArray *findings);
} Check;

#define DEFINE_CHECK(NAME, handler, ...)                                                                               \
    static bool hear_on_host(const Event *event)                                                                       \
    {                                                                                                                  \
        handler(event);                                                                                                \
        return true;                                                                                                   \
    }                                                                                                                  \
    const Check check_##NAME = {.name = #NAME, .hear = hear_on_host, __VA_ARGS__}

#endif
