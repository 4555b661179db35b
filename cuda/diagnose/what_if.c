#include "cuda/diagnose/what_if.h"

#include <stdlib.h>

#include "cuda/ir/kernel_info.h"

enum { MAX_BLOCK_THREADS = 1024, GUARD_SLACK = 2 };

static uint32_t coordinate_of(Coordinates extents, uint32_t thread, LaunchIndex index)
{
    for (LaunchIndex inner = 0; inner < index; inner++) thread /= extents.of[inner];
    return thread % extents.of[index];
}

// The first write to the walk's buffer by a thread at `value` along `index`, in one block of another launch.
static bool first_write(Evidence *evidence, const Walk *walk, Coordinates extents, Coordinates block, LaunchIndex index,
                        uint32_t value, Hit *found)
{
    Hits hits = sample_what_if(&evidence->sample, &extents, block);
    size_t at = 0;
    while (at < hits.count && (hits.items[at].buffer != walk->pattern->buffer ||
                               coordinate_of(extents, hits.items[at].thread, index) != value))
        at++;
    bool writes = at < hits.count;
    if (writes) *found = hits.items[at];
    hits_release(&hits);
    return writes;
}

// As far as the trace's region and the sample can tell.
static bool is_unwritten(const Evidence *evidence, const Hit *write)
{
    const Region *gaps = &evidence->sample.trace->buffers[write->buffer].marked[MARK_UNWRITTEN];
    Position at;
    if (write->fault != FAULT_NONE || !gaps->count ||
        !shape_position(&evidence->sample.launch->buffers[write->buffer].shape, write->offset, &at) ||
        (uint64_t)write->offset < gaps->first || (uint64_t)write->offset > gaps->last || at.x < gaps->left ||
        at.x > gaps->right || at.y < gaps->top || at.y > gaps->bottom)
        return false;
    EACH_HIT (hit, evidence->sample.hits)
        if (!hit->load && hit->buffer == write->buffer && (uint64_t)(write->offset - hit->offset) < hit->size)
            return false;
    return true;
}

static bool reads_index(const Evidence *evidence, LaunchIndex index)
{
    const Kernel *kernel = evidence->sample.launch->kernel;
    if (evidence->sample.regrouped && index == THREAD_Y) index = THREAD_X;
    uint32_t special = index < BLOCK_X ? SPECIAL_TID_X + index : SPECIAL_CTAID_X + index - BLOCK_X;
    return kernel_reads(kernel, (Special)special);
}

static bool one_more_would_help(Evidence *evidence, const Walk *walk, LaunchIndex index)
{
    if (!reads_index(evidence, index)) return false;
    Coordinates extents = launch_extents(evidence->sample.launch), block = {0};
    uint32_t value = extents.of[index]++;
    if (index >= BLOCK_X) block.of[index] = value;
    if (extents.of[THREAD_X] * extents.of[THREAD_Y] * extents.of[THREAD_Z] > MAX_BLOCK_THREADS) {
        // No block is larger, so see whether this one's last thread stops just where the gaps start.
        const Hit *last = &walk->pattern->hits.items[walk->pattern->hits.count - 1];
        Hit next = *last;
        next.offset += walk->pattern->steps[index];
        return walk->pattern->takers[index] == value && walk->pattern->steps[index] && is_unwritten(evidence, &next);
    }
    Hit write;
    if (first_write(evidence, walk, extents, block, index, value, &write)) return is_unwritten(evidence, &write);
    // The first row and column of blocks may lie outside the kernel's work, as in a crop.
    Coordinates working = launch_coordinates(evidence->sample.launch, walk->pattern->hits.items->thread);
    bool moved = false;
    for (LaunchIndex other = BLOCK_X; other <= BLOCK_Z; other++)
        if (other != index && working.of[other]) {
            block.of[other] = working.of[other];
            moved = true;
        }
    return moved && first_write(evidence, walk, extents, block, index, value, &write) && is_unwritten(evidence, &write);
}

static bool goes_by_thread_alone(const Walk *walk, LaunchIndex thread)
{
    for (const WalkAxis *axis = walk->axes; axis < walk->axes + walk->axis_count; axis++)
        if (axis->thread == thread) return axis->block == NO_INDEX;
    return false;
}

static bool second_block_is_idle(const Evidence *evidence, const Walk *walk, LaunchIndex block)
{
    if (launch_extents(evidence->sample.launch).of[block] == 1) return false;
    EACH_HIT (hit, walk->pattern->hits)
        if (launch_coordinates(evidence->sample.launch, hit->thread).of[block]) return false;
    return true;
}

LaunchIndex what_if_distant_blocks(Evidence *evidence, const Walk *walk, LaunchIndex *block)
{
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++) {
        *block = reads_index(evidence, thread + BLOCK_X) ? thread + BLOCK_X : BLOCK_X;
        if (goes_by_thread_alone(walk, thread) && reads_index(evidence, *block) &&
            second_block_is_idle(evidence, walk, *block) && one_more_would_help(evidence, walk, thread))
            return thread;
    }
    return NO_INDEX;
}

// The first block's thread that writes what the second block starts with, when its neighbour follows suit; or 0.
static uint32_t twin_of_second_block(const AccessPattern *first, const AccessPattern *second, uint32_t threads,
                                     uint32_t limit)
{
    int64_t start, after, offset, next;
    if (!pattern_first_offset(second, threads, &start) || !pattern_first_offset(second, threads + 1, &after) ||
        start == after)
        return 0;
    uint32_t twin = 0, twins = 0;
    for (uint32_t thread = 0; thread + 1 < limit; thread++)
        if (pattern_first_offset(first, thread, &offset) && offset == start &&
            pattern_first_offset(first, thread + 1, &next) && next == after) {
            twin = thread;
            twins++;
        }
    return twins == 1 ? twin : 0;
}

// Whether the index comes round to where it began within one block.
static bool repeats_within_block(const AccessPattern *pattern, uint32_t threads)
{
    const Hit *first = pattern->hits.items;
    EACH_HIT (hit, pattern->hits)
        if (hit->thread < threads && hit->thread != first->thread && hit->offset == first->offset) return true;
    return false;
}

// One block's writes to the pattern's buffer, had the launch another extent. The caller releases the hits.
static AccessPattern writes_if(Evidence *evidence, const AccessPattern *pattern, LaunchIndex index, uint32_t extent,
                               uint32_t block_x)
{
    Coordinates extents = launch_extents(evidence->sample.launch), block = {0};
    extents.of[index] = extent;
    block.of[BLOCK_X] = block_x;
    Hits hits = sample_what_if(&evidence->sample, &extents, block);
    size_t kept = 0;
    for (size_t i = 0; i < hits.count; i++)
        if (hits.items[i].buffer == pattern->buffer) hits.items[kept++] = hits.items[i];
    hits.count = kept;
    return (AccessPattern){.hits = hits};
}

uint32_t what_if_flat_block_step(Evidence *evidence, const Walk *walk)
{
    const Launch *launch = evidence->sample.launch;
    const AccessPattern *pattern = walk->pattern;
    uint32_t threads = launch->block.x;
    if (dim3_volume(launch->block) != threads || launch->grid.x == 1 || repeats_within_block(pattern, threads))
        return 0;
    uint32_t twin = twin_of_second_block(pattern, pattern, threads, threads);
    if (twin) return twin;

    AccessPattern pair = writes_if(evidence, pattern, BLOCK_X, 2, 1); // a step of gridDim.x is 2 there
    twin = twin_of_second_block(pattern, &pair, threads, threads);
    hits_release(&pair.hits);
    if (twin == 2) return launch->grid.x == threads ? 0 : launch->grid.x;

    AccessPattern wide = writes_if(evidence, pattern, THREAD_X, MAX_BLOCK_THREADS, 0);
    twin = twin_of_second_block(&wide, pattern, threads, MAX_BLOCK_THREADS);
    // Blocks rightly step further where a loop fills the space between them.
    bool gap = twin > threads && is_unwritten(evidence, &wide.hits.items[hits_find(&wide.hits, threads)]);
    hits_release(&wide.hits);
    return gap ? twin : 0;
}

LaunchIndex what_if_short_index(Evidence *evidence, const Walk *walk)
{
    for (LaunchIndex block = BLOCK_X; block <= BLOCK_Z; block++)
        if (one_more_would_help(evidence, walk, block)) return block;
    // A kernel that was written for a single block needs a larger one.
    Coordinates extents = launch_extents(evidence->sample.launch);
    for (LaunchIndex thread = BLOCK_X; thread-- > THREAD_X;) { // a dimension that is missing altogether comes first
        bool one_block = extents.of[thread + BLOCK_X] == 1 || walk->pattern->measured[thread + BLOCK_X];
        if (one_block &&
            (goes_by_thread_alone(walk, thread) || extents.of[thread] * extents.of[thread + BLOCK_X] == 1) &&
            one_more_would_help(evidence, walk, thread))
            return thread;
    }
    return NO_INDEX;
}

static bool position_writes(Evidence *evidence, const Walk *walk, const WalkAxis *axis, int64_t position)
{
    LaunchIndex index = axis->block == NO_INDEX ? axis->thread + BLOCK_X : axis->block;
    Coordinates block = {0};
    block.of[index] = (uint32_t)(position / axis->per_block);
    bool by_thread = axis->thread != NO_INDEX;
    Hit write;
    return first_write(evidence, walk, launch_extents(evidence->sample.launch), block, by_thread ? axis->thread : index,
                       by_thread ? (uint32_t)(position % axis->per_block / axis->per_thread) : block.of[index], &write);
}

int64_t what_if_guard_distance(Evidence *evidence, const Walk *walk, const WalkAxis *axis, int64_t position)
{
    const Launch *launch = evidence->sample.launch;
    bool looped = axis->strided || (axis->thread == NO_INDEX
                                        ? axis->block == NO_INDEX
                                        : axis->per_block > axis->per_thread * launch_extents(launch).of[axis->thread]);
    if (looped) { // a loop runs up to its test by itself
        int64_t distance = llabs(walk_reach(walk, launch, axis) - position);
        return distance <= GUARD_SLACK ? distance : INT64_MAX;
    }
    int64_t inside = MAX(position - GUARD_SLACK - 1, 0), outside = position + GUARD_SLACK;
    if (axis->torn || position_writes(evidence, walk, axis, outside) || !position_writes(evidence, walk, axis, inside))
        return INT64_MAX;
    while (outside - inside > 1) {
        int64_t middle = (inside + outside) / 2;
        if (position_writes(evidence, walk, axis, middle))
            inside = middle;
        else
            outside = middle;
    }
    return llabs(outside - position);
}

bool what_if_step_follows_grid(Evidence *evidence, const Walk *walk, LaunchIndex block, LaunchIndex grown)
{
    Coordinates extents = launch_extents(evidence->sample.launch), second = {0};
    second.of[block] = 1;
    Hit before, after;
    if (!first_write(evidence, walk, extents, second, block, 1, &before)) return false;
    extents.of[grown]++;
    return !first_write(evidence, walk, extents, second, block, 1, &after) || after.offset != before.offset;
}
