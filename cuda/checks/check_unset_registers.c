// Finds a variable that lives in a register and is used before it is set, such as a `float sum;` that is only added to.
//
// Correct code often has a register that some threads leave unwritten and never use, and no access shows which, so this
// has no screen on the back ends. It follows such registers in the first block, and at the grid's middle and corners.
#include "cuda/checks/check.h"

PORTABLE void hear(const Event *event)
{
    (void)event;
}

#ifndef __CUDACC__
#include "cuda/checks/unset_finding.h"
#include "cuda/ir/unwritten.h"

enum { SAMPLED_BLOCKS = 10, SAMPLE_STEPS = 1 << 19, MARKING_STEPS = 1 << 20, MOST_MARKED_BLOCKS = 1 << 16 };

typedef struct {
    const CheckOutcome *outcome;
    const GArray *registers;
    TaintSink *sinks; // by block_slot: the gravest and first
    TaintSink first;
    uint64_t steps, wrong_blocks;
} RegisterInquest;

static void keep_sink(TaintSink *kept, const TaintSink *sink)
{
    if (sink->taint.bits && (!kept->taint.bits || taint_sink_comes_before(sink, kept))) *kept = *sink;
}

static void reached(void *context, const TaintSink *sink)
{
    const RegisterInquest *inquest = context;
    keep_sink(&inquest->sinks[sink->block_slot], sink);
    outcome_mark(inquest->outcome, sink->buffer, FLAW_FROM_UNSET, sink->offset, sink->size);
}

static bool follow(RegisterInquest *inquest, const uint32_t *blocks, size_t count)
{
    uint64_t *steps = g_new0(uint64_t, count);
    inquest->sinks = g_new0(TaintSink, count);
    bool done = taint_follow(inquest->outcome, &(TaintQuery){.registers = inquest->registers,
                                                             .reached = reached,
                                                             .context = inquest,
                                                             .blocks = blocks,
                                                             .block_count = count,
                                                             .most_steps = SAMPLE_STEPS,
                                                             .steps = steps});
    inquest->wrong_blocks = 0;
    for (size_t slot = 0; slot < count; slot++) {
        keep_sink(&inquest->first, &inquest->sinks[slot]);
        inquest->wrong_blocks += inquest->sinks[slot].taint.bits != 0;
        inquest->steps = MAX(inquest->steps, steps[slot]);
    }
    g_free(inquest->sinks);
    g_free(steps);
    return done;
}

// Ascending, and without block 0.
static size_t list_sampled_blocks(Dim3 grid, uint32_t blocks[SAMPLED_BLOCKS])
{
    size_t count = 0;
    uint32_t last = 0, middle = dim3_number(grid, (Dim3){grid.x / 2, grid.y / 2, grid.z / 2});
    for (uint32_t corner = 1; corner < 8; corner++) {
        Dim3 at = {corner & 1 ? grid.x - 1 : 0, corner & 2 ? grid.y - 1 : 0, corner & 4 ? grid.z - 1 : 0};
        uint32_t block = dim3_number(grid, at);
        if (last < middle && middle < block) blocks[count++] = last = middle;
        if (last < block) blocks[count++] = last = block;
    }
    return count;
}

// Follows more blocks for the picture's sake, and says how far the mistake reaches if that was all of them.
static bool report(RegisterInquest *inquest, GArray *findings)
{
    const Launch *launch = inquest->outcome->launch;
    uint64_t total = dim3_volume(launch->grid),
             count = MIN(MIN(total, MOST_MARKED_BLOCKS), MARKING_STEPS / inquest->steps);
    uint32_t *blocks = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) blocks[i] = i;
    bool done = follow(inquest, blocks, count);
    g_free(blocks);
    Finding finding = unset_register_finding(launch, &inquest->first);
    if (count == total && inquest->steps < SAMPLE_STEPS)
        unset_add_reach(&finding, inquest->outcome, &inquest->first, inquest->wrong_blocks, total);
    g_array_append_val(findings, finding);
    return done;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    (void)needs;
    g_autoptr(GArray) registers = unwritten_registers(launch->kernel);
    return registers->len > 0;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    if (!trace_is_complete(outcome->trace)) return true;
    g_autoptr(GArray) registers = unwritten_registers(outcome->launch->kernel);
    RegisterInquest inquest = {.outcome = outcome, .registers = registers, .steps = 1};
    if (!follow(&inquest, &(uint32_t){0}, 1)) return false;
    uint32_t blocks[SAMPLED_BLOCKS];
    size_t count = list_sampled_blocks(outcome->launch->grid, blocks),
           afforded = MIN(count, SAMPLE_STEPS / inquest.steps - 1);
    if (afforded && !follow(&inquest, blocks + count - afforded, afforded)) return false;
    return !inquest.first.taint.bits || report(&inquest, findings);
}
#endif

DEFINE_CHECK(unset_registers, hear, .wanted = wanted, .conclude = conclude);
