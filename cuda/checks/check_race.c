// Finds cells of a buffer that one thread loads and another writes, with no barrier of their common block between.
//
// It runs once the owners are known, and only for buffers that are both read and written. Each cell has a record of its
// latest loads and one of its latest stores. An access enters its own record and then looks for a rival in the other,
// so of two rivals at least one sees the other. It marks the cell's owner word, and the summary counts the marks.
#include "cuda/checks/check.h"

// A record has the epoch in its high word, and in the low one two flags and a thread's number plus one.
typedef struct {
    uint64_t loads, stores;
} RaceRecords;

#define MANY_BLOCKS (1U << 31)
#define MANY_THREADS (1U << 30) // in that epoch
#define THREAD_BITS (MANY_THREADS - 1)

typedef struct {
    uint32_t thread;
    uint32_t block_first, block_threads; // the thread numbers of its block
    uint32_t epoch;
} Racer;

PORTABLE bool has_other_block(uint64_t record, Racer racer)
{
    return (record & MANY_BLOCKS) || ((uint32_t)record & THREAD_BITS) - 1 - racer.block_first >= racer.block_threads;
}

PORTABLE bool has_other_thread_now(uint64_t record, Racer racer)
{
    return record >> 32 == racer.epoch && (uint32_t)record != racer.thread + 1;
}

PORTABLE void enter(uint64_t *record, Racer racer)
{
    for (uint64_t found = PEEK(record);;) {
        uint64_t wanted = (uint64_t)racer.epoch << 32 | (racer.thread + 1);
        if (found && has_other_block(found, racer))
            wanted = found | MANY_BLOCKS;
        else if (found && has_other_thread_now(found, racer))
            wanted = found | MANY_THREADS;
        if (wanted == found) return;
        uint64_t expected = found;
        found = atomic_swap_if64(record, expected, wanted);
        if (found == expected) return;
    }
}

PORTABLE void visit_cell(uint32_t *owner_place, RaceRecords *records, bool loading, Racer racer)
{
    uint32_t owner = PEEK(owner_place);
    if (!owner_exists(owner) || (owner & OWNER_RACED)) return;
    if (loading && !(owner & OWNER_SEVERAL) && owner_thread(owner) == racer.thread) return;
    enter(loading ? &records->loads : &records->stores, racer);
    order_memory();
    uint64_t rival = PEEK(loading ? &records->stores : &records->loads);
    if (rival && (has_other_block(rival, racer) || has_other_thread_now(rival, racer)))
        atomic_or32(owner_place, OWNER_RACED);
}

PORTABLE void hear(const Event *event)
{
    bool loading = event->access == ACCESS_LOAD;
    if (loading && event->ordered) return;
    uint32_t *owners = event->window->owners;
    RaceRecords *records = (RaceRecords *)event->buffer_state;
    uint32_t shift = event->window->cell_shift, cells = cells_covered(event->window, event->size);
    Racer racer = {0, event->block * event->block_threads, event->block_threads, event->epoch};
    EACH_EVENT_LANE (lane, event) {
        if (fault_drops_access(event_fault(event, lane))) continue;
        racer.thread = event->first_thread + lane;
        uint64_t first = event_offset(event, lane) >> shift;
        for (uint64_t cell = first; cell < first + cells; cell++)
            visit_cell(&owners[cell], &records[cell], loading, racer);
    }
}

#ifndef __CUDACC__
static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    needs->events.buffers = trace->tally.touched[ACCESS_LOAD] & tally_written(&trace->tally);
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (needs->events.buffers >> i & 1) needs->buffer_bytes[i] = owner_cell_count(launch, i) * sizeof(RaceRecords);
    return needs->events.buffers != 0;
}
#endif

DEFINE_CHECK(race, hear, .stage = CHECK_AFTER_OWNERS, .marks_owners = true, .wanted = wanted);
