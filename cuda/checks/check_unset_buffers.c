// Screens for blocks that read a byte of a buffer which nothing had set when the launch began (Buffer.unset), and which
// the launch has not written yet.
//
// The closer look runs only those blocks, and so cannot see what others write. A byte that the launch overwrites, and
// that more than one block touches, therefore counts as set: those accesses are either ordered, or a race. The owners
// tell this whatever order the blocks run in.
#include "cuda/checks/check.h"
#include "cuda/trace/bitmap.h"

// The launch's state starts with this. It says at which of the state's 32-bit words each bitmap starts.
typedef struct {
    uint64_t suspect_blocks, overwriting_instructions, unset_bytes[LIMIT_BUFFERS], end;
} UnsetBitmaps;

// The state of a buffer that is written has one for every 32 bytes.
typedef struct {
    uint32_t overwritten, crossed;
} UnsetHistory;

PORTABLE bool has_owner_elsewhere(const Event *event, uint64_t offset)
{
    const uint32_t *owners = event->window->owners + (offset >> event->window->cell_shift);
    for (uint32_t i = 0; i < cells_covered(event->window, event->size); i++)
        if (owner_exists(owners[i]) &&
            owner_thread(owners[i]) - event->block * event->block_threads >= event->block_threads)
            return true;
    return false;
}

PORTABLE void hear(const Event *event)
{
    const UnsetBitmaps *bitmaps = (const UnsetBitmaps *)event->launch_state;
    uint32_t *words = (uint32_t *)event->launch_state, missing = 0;
    const uint32_t *unset = words + bitmaps->unset_bytes[event->window->buffer];
    bool overwrites = bitmap_has(words + bitmaps->overwriting_instructions, event->instruction);
    EACH_EVENT_LANE (lane, event) {
        if (fault_drops_access(event_fault(event, lane))) continue;
        uint64_t offset = event_offset(event, lane);
        uint32_t bits = unset[offset / 32] & bitmap_span(offset, event->size);
        if (bits && event->buffer_state) {
            UnsetHistory *history = (UnsetHistory *)event->buffer_state + offset / 32;
            uint32_t overwritten = PEEK(&history->overwritten);
            if (has_owner_elsewhere(event, offset)) atomic_set_bits(&history->crossed, bits);
            if (overwrites) atomic_set_bits(&history->overwritten, bits);
            bits &= ~overwritten;
        }
        if (event->access != ACCESS_STORE) missing |= bits;
    }
    if (missing) bitmap_add(words + bitmaps->suspect_blocks, event->block);
}

#ifndef __CUDACC__
#include <string.h>

#include "cuda/checks/taint.h"
#include "cuda/checks/unset_inquest.h"

static uint64_t words_of_buffer(const Buffer *buffer)
{
    return buffer->unset ? bitmap_words(shape_bytes(&buffer->shape)) : 0;
}

static UnsetBitmaps lay_out(const Launch *launch)
{
    UnsetBitmaps bitmaps = {.suspect_blocks = sizeof bitmaps / sizeof(uint32_t)};
    bitmaps.overwriting_instructions = bitmaps.suspect_blocks + bitmap_words(dim3_volume(launch->grid));
    bitmaps.end = bitmaps.overwriting_instructions + bitmap_words(launch->kernel->instruction_count);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        bitmaps.unset_bytes[i] = bitmaps.end;
        bitmaps.end += words_of_buffer(&launch->buffers[i]);
    }
    return bitmaps;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    uint32_t read = trace->tally.touched[ACCESS_LOAD] | trace->tally.touched[ACCESS_ATOMIC];
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if (!launch->buffers[i].unset || !(read >> i & 1)) continue;
        needs->events.buffers |= 1U << i;
        if (tally_written(&trace->tally) >> i & 1)
            needs->buffer_bytes[i] = words_of_buffer(&launch->buffers[i]) * sizeof(UnsetHistory);
    }
    needs->launch_bytes = lay_out(launch).end * sizeof(uint32_t);
    return needs->events.buffers != 0;
}

static void prepare(const Launch *launch, void *launch_state)
{
    UnsetBitmaps *bitmaps = launch_state;
    uint32_t *words = launch_state;
    *bitmaps = lay_out(launch);
    for (uint32_t i = 0; i < launch->kernel->instruction_count; i++) {
        const Instruction *at = &launch->kernel->instructions[i];
        if (instruction_is_access(at) && access_overwrites(at))
            bitmap_add(words + bitmaps->overwriting_instructions, i);
    }
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Buffer *buffer = &launch->buffers[i];
        if (buffer->unset)
            memcpy(words + bitmaps->unset_bytes[i], buffer->unset->data,
                   MIN(buffer->unset->size, words_of_buffer(buffer) * sizeof(uint32_t)));
    }
}

static uint32_t unset_bytes(const CheckOutcome *outcome, const Event *access, uint32_t lane)
{
    uint32_t buffer = access->window->buffer;
    uint64_t offset = event_offset(access, lane);
    const UnsetBitmaps *bitmaps = outcome->launch_state;
    const UnsetHistory *history = outcome->buffer_states[buffer];
    uint32_t bits = ((const uint32_t *)outcome->launch_state)[bitmaps->unset_bytes[buffer] + offset / 32];
    if (history) bits &= ~(history[offset / 32].overwritten & history[offset / 32].crossed);
    return bits >> offset % 32;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const UnsetBitmaps *bitmaps = outcome->launch_state;
    CheckNeeds needs = {0};
    wanted(outcome->launch, outcome->trace, &needs);
    UnsetSuspicion suspicion = {.blocks = (const uint32_t *)outcome->launch_state + bitmaps->suspect_blocks,
                                .buffers = needs.events.buffers,
                                .unset_bytes = unset_bytes};
    return unset_inquire(outcome, &suspicion, findings);
}
#endif

DEFINE_CHECK(unset_buffers, hear, .stage = CHECK_AFTER_OWNERS, .reads_buffer_states = true, .wanted = wanted,
             .prepare = prepare, .conclude = conclude);
