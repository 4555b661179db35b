// Names the two lines behind a contest that the owners show by themselves, where check_race.c had no need to look.
//
// If one line makes all the buffer's writes, it is both. Otherwise the blocks run again, in order, until two threads
// have written the first contested element.
#include "cuda/checks/check.h"

PORTABLE void hear(const Event *event)
{
    (void)event;
}

#ifndef __CUDACC__
#include "cuda/base/intern.h"
#include "cuda/checks/address_sums.h"

enum { MOST_REQUESTS = 1 << 21 }; // after which the other line stays unknown

typedef struct {
    uint64_t offset, requests;
    uint32_t found, first_thread, instructions[2];
    atomic_bool enough;
} RivalSearch;

static bool hear_replay(const Event *event)
{
    RivalSearch *search = event->launch_state;
    if (event->access == ACCESS_LOAD) return true;
    EACH_EVENT_LANE (lane, event) {
        uint32_t thread = event->first_thread + lane;
        if (search->offset - event_offset(event, lane) >= event->size || search->found == 2) continue;
        if (search->found && thread == search->first_thread) continue;
        search->first_thread = thread;
        search->instructions[search->found++] = event->instruction;
    }
    search->enough = search->found == 2 || ++search->requests > MOST_REQUESTS;
    return !search->enough;
}

// Line 0 unless there is just one.
static SourceLine only_writing_line(const Launch *launch, uint32_t buffer)
{
    g_autoptr(GArray) sums = address_sums_find(launch);
    SourceLine only = {0};
    for (const AddressSum *write = sums_begin(sums); write < sums_end(sums); write++) {
        SourceLine own = launch->kernel->instructions[write->instruction].source;
        if (write->role == ROLE_LOAD || !(write->buffers >> buffer & 1)) continue;
        if (only.line && !source_lines_match(own, only)) return (SourceLine){0};
        only = own;
    }
    return only;
}

static bool find_lines(const CheckOutcome *outcome, uint32_t buffer, Finding *finding)
{
    finding->source = finding->other = only_writing_line(outcome->launch, buffer);
    if (finding->source.line) return true;
    RivalSearch search = {.offset = outcome->trace->buffers[buffer].marked[MARK_CONTESTED].first};
    Replay replay = {.hear = hear_replay,
                     .events = {.buffers = 1U << buffer},
                     .state = &search,
                     .in_order = true,
                     .enough = &search.enough};
    if (!outcome_replay(outcome, &replay)) return false;
    if (search.found < 2) return true;
    finding->source = outcome->launch->kernel->instructions[search.instructions[1]].source;
    finding->other = outcome->launch->kernel->instructions[search.instructions[0]].source;
    return true;
}

static bool is_told_of(const GArray *findings, const char *buffer)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->kind == KIND_CONTESTED && finding->buffer == buffer) return true;
    }
    return false;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)needs;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (trace->buffers[i].marked[MARK_CONTESTED].count) return true;
    return false;
}

// Checks conclude in the order of their names, so check_race.c has had its say.
static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    for (uint32_t i = 0; i < outcome->launch->buffer_count; i++) {
        Finding finding = {.kind = KIND_CONTESTED, .buffer = intern_text(outcome->launch->buffers[i].name)};
        if (!outcome->trace->buffers[i].marked[MARK_CONTESTED].count || is_told_of(findings, finding.buffer)) continue;
        if (!find_lines(outcome, i, &finding)) return false;
        if (finding.other.line) g_array_append_val(findings, finding);
    }
    return true;
}
#endif

DEFINE_CHECK(rival_lines, hear, .stage = CHECK_AFTER_OWNERS, .wanted = wanted, .conclude = conclude);
