// Finds neighbour reads that step past the end of their line and land in another.
//
// The screen picks the blocks in which a thread reads near one end of a line and stores near the other; where threads
// share values, a block counts as one thread. A periodic boundary or a mirror passes it too, so some of those blocks
// are then replayed, for the reads that wrap (wrapped_reads.c) and for whether that matters (wrapped_effect.c).
#include "cuda/checks/check.h"
#include "cuda/checks/line_ends.h"

// A byte for each instruction follows, which is 1 for a load that is watched; and then a bit for each block picked.
typedef struct {
    uint32_t reach[LIMIT_BUFFERS];
    uint32_t written, shares;
    uint32_t blocks_at; // bytes from the start of this
} WrappedScreen;

// A block's state has four bits for each thread: a LineEnd for its loads and one for its stores.
enum { ENDS_BITS = 4, ENDS_A_WORD = 8, STORED_SHIFT = 2 };

PORTABLE void hear(const Event *event)
{
    WrappedScreen *screen = (WrappedScreen *)event->launch_state;
    uint32_t buffer = event->window->buffer, reach = screen->reach[buffer];
    bool loads = event->access == ACCESS_LOAD;
    if (loads ? !((const uint8_t *)(screen + 1))[event->instruction] : !(screen->written >> buffer & 1)) return;
    EACH_EVENT_LANE (lane, event) {
        LineEnd end = line_end_near(event->window, event_offset(event, lane), reach);
        if (end == NEAR_NEITHER) continue;
        uint32_t member = screen->shares ? 0 : event->first_thread + lane - event->block * event->block_threads;
        uint32_t *ends = (uint32_t *)event->block_state + member / ENDS_A_WORD,
                 shift = member % ENDS_A_WORD * ENDS_BITS;
        uint32_t own = (uint32_t)end << (loads ? 0 : STORED_SHIFT) << shift;
        uint32_t rival = (uint32_t)line_end_opposite(end) << (loads ? STORED_SHIFT : 0) << shift;
        if (PEEK(ends) & own || !(atomic_or32(ends, own) & rival)) continue;
        uint32_t *picked = (uint32_t *)((uint8_t *)screen + screen->blocks_at);
        atomic_set_bits(&picked[event->block / 32], 1U << event->block % 32);
    }
}

#ifndef __CUDACC__
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/checks/explained.h"
#include "cuda/checks/wrapped_effect.h"

// Addresses that depend on no data wrap in every line or in none, so three short runs of the picked blocks will do.
enum { SAMPLE_RUNS = 3, SAMPLE_RUN_BLOCKS = 4 };

static uint32_t blocks_at(const Launch *launch)
{
    return (uint32_t)round_up(sizeof(WrappedScreen) + launch->kernel->instruction_count, sizeof(uint32_t));
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    WrappedPlan plan;
    if (!wrapped_plan_make(launch, &plan, NULL)) return false;
    needs->events.buffers = plan.read | plan.written;
    needs->launch_bytes = blocks_at(launch) + divide_up(dim3_volume(launch->grid), 32) * sizeof(uint32_t);
    needs->block_bytes = divide_up(plan.shares ? 1 : dim3_volume(launch->block), ENDS_A_WORD) * sizeof(uint32_t);
    return true;
}

static void prepare(const Launch *launch, void *state)
{
    WrappedScreen *screen = state;
    WrappedPlan plan;
    wrapped_plan_make(launch, &plan, (uint8_t *)(screen + 1));
    memcpy(screen->reach, plan.reach, sizeof plan.reach);
    screen->written = plan.written;
    screen->shares = plan.shares;
    screen->blocks_at = blocks_at(launch);
}

static GArray *list_picked(const Launch *launch, const WrappedScreen *screen)
{
    const uint32_t *bits = (const uint32_t *)((const uint8_t *)screen + screen->blocks_at);
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t word = 0; word < divide_up(dim3_volume(launch->grid), 32); word++)
        for (uint32_t rest = bits[word]; rest; rest &= rest - 1)
            g_array_append_vals(blocks, &(uint32_t){word * 32 + (uint32_t)__builtin_ctz(rest)}, 1);
    return blocks;
}

// With the blocks on either side, which may hold a read's peer.
static GArray *choose_sample(const Launch *launch, const GArray *picked)
{
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t length = MIN(picked->len, SAMPLE_RUN_BLOCKS), next = 0;
    for (uint32_t run = 0; run < SAMPLE_RUNS; run++) {
        uint32_t first = (uint32_t)((uint64_t)(picked->len - length) * run / (SAMPLE_RUNS - 1));
        for (uint32_t i = first; i < first + length; i++) {
            uint32_t block = g_array_index(picked, uint32_t, i);
            for (next = MAX(next, MAX(block, 1) - 1); next <= block + 1 && next < dim3_volume(launch->grid); next++)
                g_array_append_val(sample, next);
        }
    }
    return sample;
}

static Finding describe(const Launch *launch, const WrappedRead *read, WrappedEffect effect)
{
    const Buffer *buffer = &launch->buffers[read->buffer], *result = &launch->buffers[effect.buffer];
    Finding finding = {.kind = KIND_WRAPPED,
                       .cause = CAUSE_HALO_OVERRUN,
                       .buffer = intern_text(buffer->name),
                       .source = launch->kernel->instructions[read->instruction].source};
    finding.located = shape_position(&buffer->shape, (int64_t)read->offset, &finding.pixel);
    finding_add(&finding, PART_ALL, "wrapped", fact_name("buffer", buffer->name),
                fact_number("columns", buffer->shape.layout == LAYOUT_COLS),
                fact_number("before", read->lands == NEAR_END), fact_thread("thread", launch, read->thread),
                fact_element("element", launch, buffer, (int64_t)read->offset),
                fact_place("place", launch, buffer, (int64_t)read->offset), fact_name("result", result->name),
                fact_place("changed", launch, result, (int64_t)effect.offset));
    return finding;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    const WrappedScreen *screen = outcome->launch_state;
    g_autoptr(GArray) picked = list_picked(launch, screen);
    if (!picked->len || trace_has_indexing_fault(launch, outcome->trace)) return true;
    WrappedPlan plan;
    wrapped_plan_make(launch, &plan, NULL);
    g_autoptr(GArray) sample = choose_sample(launch, picked);
    g_autoptr(GArray) reads = g_array_new(FALSE, FALSE, sizeof(WrappedRead));
    if (!wrapped_reads_find(outcome, &plan, (const uint8_t *)(screen + 1), sample, reads)) return false;
    uint32_t reported = 0;
    for (guint i = reads->len; i--;) { // the left edge before the right
        const WrappedRead *read = &g_array_index(reads, WrappedRead, i);
        WrappedEffect effect;
        if (!wrapped_effect_find(outcome, &plan, read, sample, picked, &effect)) return false;
        if (effect.buffer == NO_BUFFER || reported >> read->buffer & 1) continue;
        reported |= 1U << read->buffer;
        Finding finding = describe(launch, read, effect);
        g_array_append_val(findings, finding);
    }
    return true;
}
#endif

DEFINE_CHECK(wrapped, hear, .wanted = wanted, .prepare = prepare, .conclude = conclude);
