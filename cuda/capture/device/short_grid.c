// The launch is traced again with the same arguments and ever more blocks. Its grid can be short only if the kernel
// then writes more, and its own guard stops it before it does any harm. A region that arguments give, a border and a
// reduction do not grow, and a kernel with no guard does not stop.
#include "cuda/capture/device/short_grid.h"

#include "cuda/analyse/analyse.h"
#include "cuda/ir/kernel_info.h"

enum { MOST_THREADS_AN_ELEMENT = 64, SPARE_THREADS = 1 << 16 };

static void grow(Launch *launch, bool twice)
{
    uint32_t *sides[] = {&launch->grid.x, &launch->grid.y, &launch->grid.z};
    for (int axis = 0; axis < 3; axis++)
        if (kernel_reads(launch->kernel, (Special)(SPECIAL_CTAID_X + axis))) *sides[axis] += twice ? *sides[axis] : 1;
}

static bool trace_gaps(Record *trial, uint32_t buffer, const DeviceOptions *options, uint64_t *gaps, Error *error)
{
    if (!analyse_trace(trial, options->tracer, &(TraceOptions){.counts_only = true, .cancel = options->cancel}, error))
        return false;
    *gaps = trial->trace.buffers[buffer].marked[MARK_UNWRITTEN].count;
    return true;
}

// The grid whose blocks would write `wanted` elements, if each wrote as many as those of `grid` do; or zeros. It has at
// most one more along each axis.
static Dim3 grid_of_whole_blocks(Dim3 grid, uint64_t written, uint64_t wanted)
{
    for (uint32_t axes = 1; axes < 8; axes++) {
        Dim3 grown = {grid.x + (axes & 1), grid.y + (axes >> 1 & 1), grid.z + (axes >> 2)};
        if ((__uint128_t)written * dim3_volume(grown) == (__uint128_t)wanted * dim3_volume(grid)) return grown;
    }
    return (Dim3){0};
}

// A grid may pick a corner or a strip of a picture. One that is a line of threads does not, nor one that would cover
// the picture on its side.
static bool picks_no_part(const Record *record, uint32_t buffer)
{
    const Shape *shape = &record->launch.buffers[buffer].shape;
    Dim3 grid = record->launch.grid, block = record->launch.block;
    if (dim3_volume(grid) == grid.x && dim3_volume(block) == block.x) return true;
    return record->trace.tally.storing_blocks < dim3_volume(grid) && (uint64_t)grid.x * block.x >= shape->height &&
           (uint64_t)grid.y * block.y >= shape->width;
}

bool short_grid_test(const Record *record, uint32_t buffer, const DeviceOptions *options, GridFit *fit, Error *error)
{
    *fit = GRID_SUFFICES;
    g_autoptr(Record) trial = record_replay(record);
    g_auto(Error) too_large = {0};
    Launch *launch = &trial->launch;
    uint64_t most = shape_elements(&launch->buffers[buffer].shape) * MOST_THREADS_AN_ELEMENT + SPARE_THREADS;
    uint64_t own_gaps = record->trace.buffers[buffer].marked[MARK_UNWRITTEN].count, gaps = own_gaps, left;
    uint32_t steps = 0; // that wrote more
    for (;; steps++) {
        grow(launch, steps && gaps);
        if (!launch_validate(launch, &too_large) || launch_threads(launch) > most) return true;
        if (!trace_gaps(trial, buffer, options, &left, error)) return false;
        if (record_is_faulty(trial) || left > gaps) return true;
        if (left == gaps) break;
        gaps = left;
    }
    // A grid that was rounded down lacks a part of a block. One that picks a part lacks whole ones, or most of the
    // picture.
    uint64_t written = record->trace.buffers[buffer].written.count, wanted = written + own_gaps - gaps;
    bool rounded = steps == 1 && 2 * wanted > record_elements_meant(record, buffer);
    launch->grid = grid_of_whole_blocks(record->launch.grid, written, wanted);
    if (rounded && launch->grid.x) { // the numbers may fit by chance
        if (!trace_gaps(trial, buffer, options, &left, error)) return false;
        rounded = left != gaps;
    }
    if (rounded || !gaps) *fit = rounded || picks_no_part(record, buffer) ? GRID_IS_SHORT : GRID_MAY_BE_SHORT;
    return true;
}
