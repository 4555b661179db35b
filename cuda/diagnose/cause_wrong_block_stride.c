// Blocks that do not start where the ones before them end, and loops that step by the wrong product of extents.
#include <stdlib.h>

#include "cuda/diagnose/inquiry.h"
#include "cuda/diagnose/what_if.h"

// blockIdx * threadIdx: the first block's threads all share an address, and so does the first thread of the next.
static bool indexes_are_multiplied(const Inquiry *inquiry, LaunchIndex thread)
{
    const Launch *launch = inquiry->launch;
    const AccessPattern *pattern = inquiry->walk->pattern;
    uint32_t next_thread = thread == THREAD_X ? 1 : launch->block.x, last = launch_extents(launch).of[thread] - 1;
    uint32_t next_block = (uint32_t)dim3_volume(launch->block) * (thread == THREAD_X ? 1 : launch->grid.x);
    const uint32_t threads[] = {0, last * next_thread, next_block, next_block + next_thread};
    int64_t offsets[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        if (!pattern_first_offset(pattern, threads[i], &offsets[i])) return false;
    return pattern->fit == FIT_NONE && last && offsets[1] == offsets[0] && offsets[2] == offsets[0] &&
           offsets[3] != offsets[0];
}

static void advise_coordinate(const Inquiry *inquiry, LaunchIndex thread, LaunchIndex block)
{
    Dim3 tile = inquiry->launch->block;
    if (inquiry->evidence->sample.regrouped)
        finding_set(inquiry->verdict, PART_FIX, "tile-coordinate", fact_name("block", index_names[block]),
                    fact_number("is_x", thread == THREAD_X), fact_number("width", tile.x),
                    fact_number("height", tile.y));
    else
        finding_set(inquiry->verdict, PART_FIX, "coordinate", fact_name("block", index_names[block]),
                    fact_name("extent", extent_names[thread]), fact_name("thread", index_names[thread]));
}

// The name of the launch's extent that a step between blocks equals; or NULL.
static const char *block_step_origin(const Launch *launch, LaunchIndex block, int64_t positions)
{
    Coordinates extents = launch_extents(launch);
    if (positions == extents.of[block]) return extent_names[block];
    for (LaunchIndex index = 0; index < INDEX_COUNT && positions > 1; index++)
        if (positions == extents.of[index]) return extent_names[index];
    return NULL;
}

// Blocks that show no step to measure.
static bool block_start_is_wrong(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    Finding *verdict = inquiry->verdict;
    if (walk->pattern->load || evidence_accumulates(inquiry->evidence, walk->pattern->buffer)) return false;
    for (LaunchIndex thread = THREAD_X; thread <= THREAD_Y; thread++) {
        if (!indexes_are_multiplied(inquiry, thread)) continue;
        finding_set(verdict, PART_MESSAGE, "indexes-multiplied", fact_name("buffer", walk->buffer->name),
                    fact_name("block", index_names[thread + BLOCK_X]), fact_name("thread", index_names[thread]));
        advise_coordinate(inquiry, thread, thread + BLOCK_X);
        return true;
    }
    // At some sizes, blockIdx * gridDim passes for one block a line.
    const WalkAxis *across = &walk->across;
    Coordinates extents = launch_extents(inquiry->launch);
    if (walk->form == FORM_LINES && across->thread == NO_INDEX && across->block == walk->along.thread + BLOCK_X &&
        across->block != NO_INDEX && across->unit == walk->along.unit * extents.of[across->block] &&
        what_if_step_follows_grid(inquiry->evidence, walk, across->block, across->block)) {
        finding_set(verdict, PART_MESSAGE, "blocks-step-by-grid", fact_name("extent", extent_names[across->block]),
                    fact_number("step", extents.of[across->block]),
                    fact_number("threads", extents.of[walk->along.thread]));
        advise_coordinate(inquiry, walk->along.thread, across->block);
        return true;
    }
    LaunchIndex block;
    LaunchIndex thread =
        verdict->kind == KIND_UNWRITTEN ? what_if_distant_blocks(inquiry->evidence, walk, &block) : NO_INDEX;
    if (thread == NO_INDEX) return false;
    finding_set(verdict, PART_MESSAGE, "blocks-far-apart", fact_name("buffer", walk->buffer->name),
                fact_name("block", index_names[block]), fact_number("threads", extents.of[thread]));
    advise_coordinate(inquiry, thread, block);
    return true;
}

// Under / and %, or any other index that fits no formula.
static bool flat_block_step_is_wrong(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    if (walk->pattern->load || walk->pattern->fit == FIT_ALL) return false;
    uint32_t step = what_if_flat_block_step(inquiry->evidence, walk), threads = inquiry->launch->block.x;
    if (!step) return false;
    finding_set(inquiry->verdict, PART_MESSAGE, "flat-block-step", fact_number("step", step),
                fact_name("origin", block_step_origin(inquiry->launch, BLOCK_X, step)), fact_number("threads", threads),
                fact_number("overlap", step < threads));
    advise_coordinate(inquiry, THREAD_X, BLOCK_X);
    return true;
}

static bool block_stride_is_wrong(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    Finding *verdict = inquiry->verdict;
    const WalkAxis *axis = walk_torn_axis(walk);
    if (!axis) return false;
    int64_t positions = walk_block_positions(walk, axis), threads = launch_extents(inquiry->launch).of[axis->thread];
    // Blocks may rightly read overlapping tiles.
    if (walk->pattern->load && (positions == threads || positions != launch_extents(inquiry->launch).of[axis->block]))
        return false;
    advise_coordinate(inquiry, axis->thread, axis->block);
    if (positions == 0) {
        finding_set(verdict, PART_MESSAGE, "block-step-below-thread-step", fact_name("buffer", walk->buffer->name),
                    fact_length("block_step", &walk->buffer->shape, walk->pattern->steps[axis->block]),
                    fact_name("thread", index_names[axis->thread]),
                    fact_length("thread_step", &walk->buffer->shape, axis->unit));
        return true;
    }
    const char *origin = block_step_origin(inquiry->launch, axis->block, positions);
    finding_set(verdict, PART_MESSAGE, "block-step",
                fact_name("axis", axis->block == axis->thread + BLOCK_X ? walk_axis_name(axis, inquiry->launch) : NULL),
                fact_number("step", positions), fact_name("origin", origin), fact_number("covered", axis->per_block),
                fact_number("overlap", positions < axis->per_block));
    if (axis->per_block != threads)
        finding_set(verdict, PART_FIX, axis->per_block < threads ? "start-at-storing-threads" : "start-at-all-covered",
                    fact_name("block", index_names[axis->block]), fact_number("covered", axis->per_block),
                    fact_name("blocks", extent_names[axis->block]), fact_name("threads", extent_names[axis->thread]));
    else if (walk->run > walk->frame.pixel && axis == walk->axes)
        finding_add(verdict, PART_FIX, "multiply-afterwards");
    else if (positions > threads && !origin && !inquiry->evidence->sample.regrouped)
        finding_add(verdict, PART_FIX, "or-resize-blocks", fact_name("extent", extent_names[axis->thread]),
                    fact_number("step", positions));
    return true;
}

// A two-dimensional grid whose blocks are numbered in one line, with the wrong extent.
static bool block_number_is_wrong(const Inquiry *inquiry)
{
    const AccessPattern *pattern = inquiry->walk->pattern;
    Dim3 grid = inquiry->launch->grid;
    int64_t threads = (int64_t)dim3_volume(inquiry->launch->block), block = pattern->steps[THREAD_X] * threads;
    LaunchIndex inner = pattern->steps[BLOCK_X] == block ? BLOCK_X : BLOCK_Y, outer = BLOCK_X + BLOCK_Y - inner;
    Coordinates extents = launch_extents(inquiry->launch);
    if (pattern->load || !block || grid.x == grid.y || pattern->steps[inner] != block ||
        pattern->steps[outer] != block * extents.of[outer] ||
        !what_if_step_follows_grid(inquiry->evidence, inquiry->walk, outer, outer))
        return false;
    finding_set(inquiry->verdict, PART_EXPLANATION, "block-number", fact_name("outer", index_names[outer]),
                fact_name("inner", index_names[inner]), fact_name("outer_extent", extent_names[outer]),
                fact_name("inner_extent", extent_names[inner]), fact_number("factor", extents.of[outer]),
                fact_count("blocks", extents.of[inner]));
    return true;
}

// Blocks and threads are both numbered in one line, but a block counts for only its first row.
static bool block_size_lacks_y(const Inquiry *inquiry)
{
    const AccessPattern *pattern = inquiry->walk->pattern;
    const Launch *launch = inquiry->launch;
    int64_t row = pattern->steps[THREAD_X] * launch->block.x;
    if (pattern->load || !row || pattern->steps[THREAD_Y] != row || pattern->steps[BLOCK_X] != row) return false;
    if (launch->grid.y > 1 && (pattern->steps[BLOCK_Y] != row * launch->grid.x ||
                               !what_if_step_follows_grid(inquiry->evidence, inquiry->walk, BLOCK_Y, BLOCK_X)))
        return false;
    if (launch->grid.y == 1 && inquiry->walk->frame.lines <= launch->block.y) return false; // those rows may be real
    finding_set(inquiry->verdict, PART_EXPLANATION, "block-size-lacks-y",
                fact_name("buffer", inquiry->walk->buffer->name), fact_number("step", launch->block.x),
                fact_size("block", launch->block));
    return true;
}

// A loop that carries threads to the end of the image, and steps by some other product of the launch's extents.
static int64_t wrong_loop_step(const Walk *walk, Coordinates extents, LaunchIndex thread)
{
    const AccessPattern *pattern = walk->pattern;
    LaunchIndex block = thread + BLOCK_X, other = THREAD_X + THREAD_Y - thread;
    int64_t unit = pattern->steps[thread], threads = extents.of[thread], blocks = extents.of[block];
    if (unit <= 0 || pattern->steps[block] != unit * threads) return 0;
    bool along_a_line = unit < pattern->steps[other];
    int64_t end = along_a_line ? walk->frame.line_bytes : walk->frame.plane;
    for (const AccessLoop *loop = pattern->loops; loop < pattern->loops + pattern->loop_count; loop++) {
        int64_t step = loop->step / unit;
        if (loop->step % unit || step == threads * blocks || loop->step >= end || loop->step * loop->count < end)
            continue;
        if (step == threads || step == blocks) return step;
        if (pattern->steps[other] &&
            (step == extents.of[other] * blocks || step == threads * extents.of[other + BLOCK_X]))
            return step;
    }
    return 0;
}

static bool loop_step_is_wrong(const Inquiry *inquiry)
{
    Coordinates extents = launch_extents(inquiry->launch);
    if (inquiry->walk->pattern->load || inquiry->walk->pattern->fit != FIT_ALL || inquiry->walk->form == FORM_IRREGULAR)
        return false;
    for (LaunchIndex thread = THREAD_X; thread <= THREAD_Y; thread++) {
        int64_t step = wrong_loop_step(inquiry->walk, extents, thread);
        int64_t all = (int64_t)extents.of[thread] * extents.of[thread + BLOCK_X];
        if (!step) continue;
        finding_set(inquiry->verdict, PART_EXPLANATION, "loop-step", fact_name("buffer", inquiry->walk->buffer->name),
                    fact_name("axis", index_letters[thread]), fact_number("step", step), fact_number("threads", all),
                    fact_number("overlap", step < all));
        return true;
    }
    return false;
}

const CauseRule cause_wrong_block_stride_rules[] = {
    {30, loop_step_is_wrong, SUSPECT_THREADS, KINDS_GAPS | KINDS_CLASHES, 0},
    {40, block_size_lacks_y, SUSPECT_THREADS, KINDS_MISPLACED, 0},
    {50, block_stride_is_wrong, SUSPECT_THREADS, KINDS_MISPLACED, 0},
    {60, block_start_is_wrong, SUSPECT_THREADS, KINDS_MISPLACED, 0},
    {70, flat_block_step_is_wrong, SUSPECT_THREADS, KINDS_MISPLACED, 0},
    {80, block_number_is_wrong, SUSPECT_THREADS, KINDS_MISPLACED, 0},
    {0},
};
