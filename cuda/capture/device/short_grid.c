// The launch is traced again with the same arguments and ever more blocks. It was meant for the whole buffer if the
// kernel then writes all of it, and its own guard keeps still more blocks from going past the end. A region, a border
// and a reduction stop growing before that, and a kernel with no guard does not stop.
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

bool short_grid_test(const Record *record, uint32_t buffer, const DeviceOptions *options, bool *is_short, Error *error)
{
    *is_short = false;
    g_autoptr(Record) trial = record_replay(record);
    g_auto(Error) too_large = {0};
    Launch *launch = &trial->launch;
    uint64_t most = shape_elements(&launch->buffers[buffer].shape) * MOST_THREADS_AN_ELEMENT + SPARE_THREADS;
    uint64_t gaps = record->trace.buffers[buffer].marked[MARK_UNWRITTEN].count;
    for (bool first = true;; first = false) {
        grow(launch, !first && gaps);
        if (!launch_validate(launch, &too_large) || launch_threads(launch) > most) return true;
        if (!analyse_trace(trial, options->tracer, &(TraceOptions){.counts_only = true, .cancel = options->cancel},
                           error))
            return false;
        if (record_is_faulty(trial)) return true;
        uint64_t left = trial->trace.buffers[buffer].marked[MARK_UNWRITTEN].count;
        *is_short = !gaps && !left;
        if (left >= gaps) return true;
        gaps = left;
    }
}
