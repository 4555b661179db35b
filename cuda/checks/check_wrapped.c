// Finds neighbour reads that step past the end of their line and land in another.
//
// The screen picks the blocks in which a thread reads near one end of a line and stores near the other; where threads
// share values, a block counts as one thread. A periodic boundary or a mirror passes it too, so those blocks
// are then replayed: to sort them into classes (wrapped_samples.c), for the reads that wrap in each class
// (wrapped_reads.c), and for whether that matters (wrapped_effect.c).
#include "cuda/checks/check.h"
#include "cuda/checks/line_ends.h"
#include "cuda/trace/bitmap.h"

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
        bitmap_add((uint32_t *)((uint8_t *)screen + screen->blocks_at), event->block);
    }
}

#ifndef __CUDACC__
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/checks/explained.h"
#include "cuda/checks/wrapped_effect.h"
#include "cuda/checks/wrapped_samples.h"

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
    memcpy(needs->margins, plan.reach, sizeof plan.reach);
    needs->quiet = plan.inland;
    needs->launch_bytes = blocks_at(launch) + bitmap_words(dim3_volume(launch->grid)) * sizeof(uint32_t);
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

static Finding describe(const CheckOutcome *outcome, const WrappedRead *read, uint32_t changed)
{
    const Launch *launch = outcome->launch;
    const Buffer *buffer = &launch->buffers[read->buffer], *result = &launch->buffers[changed];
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
                fact_place("changed", launch, result, (int64_t)outcome_flawed(outcome, changed, FLAW_WRAPPED).first));
    return finding;
}

typedef struct {
    WrappedPlan plan;
    const uint8_t *suspects;
    GArray *picked;
    GArray *tried; // of WrappedRead
    WrappedLimits limits;

    // For each buffer, a read that has an effect, and the buffer that it changes.
    uint32_t found;
    WrappedRead reads[LIMIT_BUFFERS];
    uint32_t changed[LIMIT_BUFFERS];
} WrappedSearch;

// A trial alters a whole column and looks at every picked block, so one for each column will do.
static bool is_new_column(WrappedSearch *search, const WrappedRead *read)
{
    for (guint i = 0; i < search->tried->len; i++) {
        const WrappedRead *tried = &g_array_index(search->tried, WrappedRead, i);
        if (tried->buffer == read->buffer && tried->lands == read->lands && tried->depth == read->depth) return false;
    }
    g_array_append_vals(search->tried, read, 1);
    return true;
}

static bool examine(const CheckOutcome *outcome, WrappedSearch *search, const GArray *sample)
{
    g_autoptr(GArray) reads = g_array_new(FALSE, FALSE, sizeof(WrappedRead));
    if (!wrapped_reads_find(outcome, &search->plan, search->suspects, sample, reads, &search->limits)) return false;
    for (guint i = reads->len; i--;) { // the left edge before the right
        const WrappedRead *read = &g_array_index(reads, WrappedRead, i);
        uint32_t changed;
        if (!is_new_column(search, read)) continue;
        if (!wrapped_effect_find(outcome, &search->plan, read, sample, search->picked, &changed)) return false;
        if (changed == NO_BUFFER || search->found >> read->buffer & 1) continue;
        search->found |= 1U << read->buffer;
        search->reads[read->buffer] = *read;
        search->changed[read->buffer] = changed;
    }
    return true;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    const WrappedScreen *screen = outcome->launch_state;
    const uint32_t *bitmap = (const uint32_t *)((const uint8_t *)screen + screen->blocks_at);
    g_autoptr(GArray) picked = blocks_in_bitmap(bitmap, dim3_volume(launch->grid));
    if (!picked->len || trace_has_indexing_fault(launch, outcome->trace)) return true;
    for (guint i = 0; i < findings->len && launch->kernel->language == LANGUAGE_PYTHON; i++)
        if (g_array_index(findings, Finding, i).kind == KIND_OUT_OF_BOUNDS) return true; // from check_axes.c

    g_autoptr(GArray) tried = g_array_new(FALSE, FALSE, sizeof(WrappedRead));
    WrappedSearch search = {.suspects = (const uint8_t *)(screen + 1), .picked = picked, .tried = tried};
    wrapped_plan_make(launch, &search.plan, NULL);
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    if (!wrapped_samples_choose(outcome, &search.plan, picked, samples)) return false;
    // Where results draw on whole lines, a wrapped read cannot be told from the rest.
    for (guint i = 0; i < samples->len && !search.found && !search.limits.whole_lines; i++)
        if (!examine(outcome, &search, samples->pdata[i])) return false;

    for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++) {
        if (!(search.found >> buffer & 1)) continue;
        Finding finding = describe(outcome, &search.reads[buffer], search.changed[buffer]);
        g_array_append_val(findings, finding);
    }
    if (!search.found && search.limits.cut_short && !search.limits.whole_lines)
        outcome_undecided(KIND_WRAPPED, SPACE_GLOBAL, findings);
    return true;
}
#endif

DEFINE_CHECK(wrapped, hear, .wanted = wanted, .prepare = prepare, .conclude = conclude);
