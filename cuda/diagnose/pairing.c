// A blockIdx is paired first with a threadIdx whose block it steps by exactly, trying its own axis before the others.
// One that is left stands alone if it picks a line; otherwise it joins its likeliest partner, in an axis that is torn.
#include "cuda/diagnose/pairing.h"

#include <stdlib.h>

typedef struct {
    Walk *walk;
    Coordinates extents;
    int64_t steps[INDEX_COUNT]; // sizes; 0 once paired
} Pairing;

static const AccessLoop *loop_with_step(const AccessPattern *pattern, int64_t step)
{
    for (uint32_t i = 0; i < pattern->loop_count; i++)
        if (pattern->loops[i].step == step) return &pattern->loops[i];
    return NULL;
}

// How many turns a block's threads take side by side: for (k = threadIdx.x; ...; k += blockDim.x).
static int64_t turns_of(const Pairing *pairing, LaunchIndex thread)
{
    const AccessLoop *loop =
        loop_with_step(pairing->walk->pattern, pairing->steps[thread] * pairing->extents.of[thread]);
    return loop ? loop->count : 1;
}

static bool blocks_abut(const Pairing *pairing, LaunchIndex thread, LaunchIndex block)
{
    const AccessPattern *pattern = pairing->walk->pattern;
    int64_t unit = pairing->steps[thread], step = pairing->steps[block], threads = pairing->extents.of[thread];
    if (!unit || !step) return false;
    if (block == thread + BLOCK_X && unit == step * pairing->extents.of[block]) return true; // dealt out like cards
    int64_t positions = step / unit, turns = turns_of(pairing, thread);
    if (step % unit) return false;
    if (turns > 1) return positions > threads * (turns - 1) && positions <= threads * turns;
    // Threads that only help to load a tile take no part in the store.
    int64_t takers = pattern->takers[thread];
    return positions == takers || (positions == threads && (pattern->load || 2 * takers <= threads)) ||
           (pattern->scattered && positions % threads == 0 && takers == threads);
}

static void add_axis(Pairing *pairing, LaunchIndex thread, LaunchIndex block)
{
    Walk *walk = pairing->walk;
    const int64_t *steps = walk->pattern->steps;
    WalkAxis axis = {
        .thread = thread, .block = block, .unit = steps[thread == NO_INDEX ? block : thread], .per_thread = 1};
    axis.per_block = thread == NO_INDEX ? 1 : pairing->extents.of[thread] * turns_of(pairing, thread);
    if (thread != NO_INDEX && block != NO_INDEX) {
        axis.torn = !blocks_abut(pairing, thread, block);
        if (!axis.torn && llabs(steps[block]) < llabs(axis.unit))
            axis.unit = steps[block];
        else if (!axis.torn)
            axis.per_block = llabs(steps[block] / axis.unit);
        else if (axis.per_block == llabs(steps[block] / axis.unit))
            axis.per_block = walk->pattern->takers[thread];
    }
    axis.count = axis.per_block * (block == NO_INDEX ? 1 : pairing->extents.of[block]);
    axis.taken =
        block == NO_INDEX ? MIN(walk->pattern->takers[thread] * turns_of(pairing, thread), axis.count) : axis.count;
    if (thread != NO_INDEX) pairing->steps[thread] = 0;
    if (block != NO_INDEX) pairing->steps[block] = 0;
    walk->axes[walk->axis_count++] = axis;
}

// One block for each line, or the second digit of a block's number.
static bool block_stands_alone(const Pairing *pairing, LaunchIndex block)
{
    const LineFrame *frame = &pairing->walk->frame;
    int64_t blocks = pairing->extents.of[block], step = pairing->steps[block], all_lines = frame->bytes / frame->pitch;
    for (LaunchIndex inner = BLOCK_X; inner < block; inner++)
        if (step == pairing->steps[inner] * pairing->extents.of[inner]) return true;
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++)
        if (pairing->steps[thread] >= frame->line_bytes || step == pairing->steps[thread] * pairing->extents.of[thread])
            return false;
    bool one_a_line = llabs(blocks - frame->lines) <= 2 || blocks == frame->length || blocks == all_lines;
    bool loops_along_one = step == frame->pitch && blocks < all_lines && turns_of(pairing, THREAD_X) > 1;
    return frame->lines > 1 &&
           (loops_along_one || (one_a_line && step >= line_frame_shorter_side(frame) * frame->element));
}

// The threadIdx that a blockIdx was meant to go with, though their steps disagree.
static LaunchIndex likely_partner(const Pairing *pairing, LaunchIndex block)
{
    LaunchIndex best = NO_INDEX;
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++)
        if (pairing->steps[thread] && pairing->steps[block] % pairing->steps[thread] == 0 &&
            (best == NO_INDEX || pairing->steps[thread] > pairing->steps[best]))
            best = thread;
    return best == NO_INDEX && pairing->steps[block - BLOCK_X] ? block - BLOCK_X : best;
}

void pairing_make_axes(Walk *walk, const Launch *launch)
{
    Pairing pairing = {.walk = walk, .extents = launch_extents(launch)};
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++) pairing.steps[index] = llabs(walk->pattern->steps[index]);
    bool alone[INDEX_COUNT] = {0};
    for (LaunchIndex block = BLOCK_X; block <= BLOCK_Z; block++) alone[block] = block_stands_alone(&pairing, block);
    for (LaunchIndex shift = 0; shift <= THREAD_Z; shift++) // the same axis first
        for (LaunchIndex block = BLOCK_X; block <= BLOCK_Z; block++) {
            LaunchIndex thread = (block + shift) % BLOCK_X;
            bool one_a_line = alone[block] && turns_of(&pairing, thread) > 1;
            if (!one_a_line && blocks_abut(&pairing, thread, block)) add_axis(&pairing, thread, block);
        }
    for (LaunchIndex block = BLOCK_X; block <= BLOCK_Z; block++) {
        if (!pairing.steps[block]) continue;
        LaunchIndex thread = likely_partner(&pairing, block);
        if (alone[block] && thread != NO_INDEX && pairing.steps[thread] < walk->frame.line_bytes) thread = NO_INDEX;
        add_axis(&pairing, thread, block);
    }
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++)
        if (pairing.steps[thread]) add_axis(&pairing, thread, NO_INDEX);
}
