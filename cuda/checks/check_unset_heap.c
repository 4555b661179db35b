// Screens for blocks that read a byte of the device heap which nothing has written since it was allocated.
//
// The heap's marks say which bytes have been written, so that lasts from launch to launch. It is this check that sets
// them, and so it hears the last pass, whose heap is kept. A replay sets none: its marks tell what a block starts from.
#include "cuda/checks/check.h"
#include "cuda/trace/bitmap.h"
#include "cuda/trace/device_heap.h"

PORTABLE void hear(const Event *event)
{
    if (event->origin != window_address(HEAP_WINDOW)) return;
    uint32_t missing = 0;
    EACH_EVENT_LANE (lane, event) {
        uint64_t offset = event_offset(event, lane);
        if (event->faulty >> lane & 1 || !heap_holds(event->window, offset, event->size)) continue;
        for (uint32_t done = 0; done < event->size; done += HEAP_GRANULE) {
            uint32_t *mark = heap_marks(event->window) + (offset + done) / HEAP_GRANULE;
            uint32_t bits = bitmap_span(offset % HEAP_GRANULE, MIN(event->size, 16)) << MARK_SHIFT;
            if (event->access != ACCESS_STORE) missing |= bits & ~PEEK(mark);
            if (event->access != ACCESS_LOAD) atomic_set_bits(mark, bits);
        }
    }
    if (missing) bitmap_add((uint32_t *)event->launch_state, event->block);
}

#ifndef __CUDACC__
#include "cuda/checks/unset_inquest.h"

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    needs->events.buffers = 1U << NO_BUFFER;
    needs->launch_bytes = bitmap_words(dim3_volume(launch->grid)) * sizeof(uint32_t);
    return launch_uses_heap(launch);
}

static uint32_t unset_bytes(const CheckOutcome *outcome, const Event *access, uint32_t lane)
{
    (void)outcome;
    uint64_t offset = event_offset(access, lane);
    if (access->origin != window_address(HEAP_WINDOW) || !heap_holds(access->window, offset, access->size)) return 0;
    const uint32_t *mark = heap_marks(access->window) + offset / HEAP_GRANULE;
    uint32_t written = PEEK(mark) >> MARK_SHIFT;
    if (access->size > HEAP_GRANULE) written |= PEEK(mark + 1) >> MARK_SHIFT << HEAP_GRANULE;
    return ~written >> offset % HEAP_GRANULE;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    UnsetSuspicion suspicion = {
        .blocks = outcome->launch_state, .buffers = 1U << NO_BUFFER, .unset_bytes = unset_bytes};
    return unset_inquire(outcome, &suspicion, findings);
}
#endif

DEFINE_CHECK(unset_heap, hear, .stage = CHECK_AFTER_OWNERS, .wanted = wanted, .conclude = conclude);
