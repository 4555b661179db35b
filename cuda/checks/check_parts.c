// Finds accesses between the allocations that share a buffer (Buffer.parts). Each starts on PART_ALIGNMENT bytes and
// has a gap after it, so a table of how much of each such stretch is allocated answers at once.
#include "cuda/checks/check.h"
#include "cuda/trace/tally.h"

enum { STRETCH_BYTES = 512 };

typedef struct {
    Culprit first[2];               // to load and to store
    uint64_t tables[LIMIT_BUFFERS]; // where each buffer's table starts, in bytes from this struct
} PartsState;

PORTABLE bool leaves_part(const uint16_t *table, uint64_t offset, uint32_t size)
{
    return offset % STRETCH_BYTES + size > table[offset / STRETCH_BYTES];
}

PORTABLE void hear(const Event *event)
{
    PartsState *state = (PartsState *)event->launch_state;
    const uint16_t *table = (const uint16_t *)((const uint8_t *)state + state->tables[event->window->buffer]);
    EACH_EVENT_LANE (lane, event)
        if (!fault_drops_access(event_fault(event, lane)) && leaves_part(table, event_offset(event, lane), event->size))
            culprit_note(&state->first[event->access != ACCESS_LOAD], event->first_thread + lane, event->instruction);
}

#ifndef __CUDACC__

#include <string.h>

#include "cuda/checks/detail.h"

_Static_assert((int)STRETCH_BYTES == (int)PART_ALIGNMENT, "device code cannot include launch.h");

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    needs->launch_bytes = sizeof(PartsState);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if (!launch->buffers[i].parts) continue;
        needs->events.buffers |= 1U << i;
        needs->launch_bytes += launch->buffers[i].parts->size;
    }
    return needs->events.buffers != 0;
}

static void prepare(const Launch *launch, void *launch_state)
{
    uint64_t at = sizeof(PartsState);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Blob *parts = launch->buffers[i].parts;
        if (!parts) continue;
        ((PartsState *)launch_state)->tables[i] = at;
        memcpy((uint8_t *)launch_state + at, parts->data, parts->size);
        at += parts->size;
    }
}

typedef struct {
    uint64_t size, distance; // of the allocation, and from its end to the access; no size where none is near
} PartOverrun;

static PartOverrun measure(const uint16_t *table, uint64_t offset)
{
    uint64_t last = offset / STRETCH_BYTES;
    if (last && !table[last]) last--;
    uint64_t first = last, end = last * STRETCH_BYTES + table[last];
    while (first && table[first - 1]) first--;
    return (PartOverrun){table[last] ? end - first * STRETCH_BYTES : 0, offset > end ? offset - end : 0};
}

static bool find_overrun(const CheckOutcome *outcome, Culprit culprit, PartOverrun *overrun)
{
    enum { FOLLOWED_ACCESSES = 1 << 16 };
    const Launch *launch = outcome->launch;
    AccessQuery query = {.first_thread = culprit_thread(culprit),
                         .thread_count = 1,
                         .requests_per_warp = FOLLOWED_ACCESSES,
                         .cancel = outcome->cancel};
    Details details = {0};
    bool followed = details_collect(launch, outcome->trace, &query, &details, outcome->error);
    for (size_t i = 0; followed && i < details.accesses.count; i++) {
        const Access *access = &details.accesses.items[i];
        uint32_t buffer = launch_buffer_at(launch, access->address);
        if (access->instruction != culprit_instruction(culprit) || fault_drops_access(access->fault) ||
            buffer == NO_BUFFER || !launch->buffers[buffer].parts)
            continue;
        const uint16_t *table = (const uint16_t *)launch->buffers[buffer].parts->data;
        uint64_t offset = (uint64_t)window_offset(access->address);
        if (!leaves_part(table, offset, launch->kernel->instructions[access->instruction].size)) continue;
        *overrun = measure(table, offset);
        break;
    }
    details_release(&details);
    return followed;
}

// The finding names no buffer, since the causes' rules would take the shared one for the kernel's picture.
static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const PartsState *state = outcome->launch_state;
    for (int stores = 1; stores >= 0; stores--) {
        Culprit culprit = state->first[stores];
        PartOverrun overrun = {0};
        if (!culprit) continue;
        if (!find_overrun(outcome, culprit, &overrun)) return false;
        Finding finding = {.kind = KIND_OUT_OF_BOUNDS,
                           .buffer = "",
                           .source = outcome->launch->kernel->instructions[culprit_instruction(culprit)].source};
        finding_add(&finding, PART_ALL, "outside-part", fact_number("load", !stores),
                    fact_thread("thread", outcome->launch, culprit_thread(culprit)), fact_count("size", overrun.size),
                    fact_count("offset", overrun.size + overrun.distance));
        g_array_append_val(findings, finding);
    }
    return true;
}

#endif

DEFINE_CHECK(parts, hear, .wanted = wanted, .prepare = prepare, .conclude = conclude);
