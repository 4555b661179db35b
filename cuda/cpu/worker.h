// One host thread's share of a launch: the block that it is running, that block's warps, and what it has counted.
#pragma once

#include "cuda/cpu/pattern.h"
#include "cuda/cpu/program.h"

// Lanes that stand at the same op.
typedef struct {
    uint32_t op, lanes;
} LanePath;
#define Path LanePath
#define combine atomics_combine

typedef struct {
    uint32_t count;
    LanePath items[WARP_SIZE]; // the lowest op last
} LanePaths;

// What threads have spent in loops. While a warp is together, one sum serves all its lanes.
typedef struct {
    uint64_t common;
    uint64_t bound;      // no lane has spent more
    uint64_t next_check; // of the limit, and of whether the launch has been called off
    uint64_t own[WARP_SIZE];
} LoopSteps;

typedef struct {
    Slot *slots;
    uint8_t *local;              // one lane's bytes after another's
    size_t dirty_from, dirty_to; // of each lane's; the rest are still zero
    uint32_t first_thread;
    uint32_t live;     // lanes that have not exited
    uint32_t patience; // turns of a polling loop before its lanes let others run
    LanePaths ready;
    LanePaths resting; // until the warp's next turn
    LanePaths waiting; // at a barrier or a warp-wide operation
    LoopSteps steps;
    WarpTally tally;
    uint32_t faulted[LIMIT_BUFFERS + 1][FAULT_COUNT]; // lanes already counted; all zero while no lane is faulty
} Warp;

enum { BARRIER_COUNT = 16, MAX_WARPS = 32, STEPS_BETWEEN_CHECKS = 1 << 16 };

typedef struct {
    uint32_t expected;          // threads, or 0 for all
    uint32_t arrivals;          // warps
    uint32_t waiting;           // a bit for each warp
    uint32_t voters, in_favour; // of a reduction
} Barrier;

// The sums of a Tally, kept apart so that workers do not contend for them.
typedef struct {
    Traffic loads, stores;
    uint64_t storing_threads, storing_blocks, cells_claimed;
    uint32_t touched[3];
    uint64_t faulty_threads[LIMIT_BUFFERS + 1][FAULT_COUNT];
} WorkerCounts;

// A runaway or a deadlock.
typedef struct {
    bool happened;
    Stop stop;
    uint32_t thread, instruction;
} Halt;

// What all the workers of a pass share.
typedef struct {
    Slot thread_index[MAX_WARPS][3]; // threadIdx, by warp and axis
    const Pass *pass;
    Program program;
    Vectors vectors;
    uint32_t block_threads, block_warps;
    uint32_t resident_warps;              // that a worker has room for at once: one, or the whole block
    size_t shared_bytes, local_bytes;     // of a block, and of a thread
    atomic_size_t lowest_halt;            // the slot of the lowest block that has halted
    atomic_size_t next_slot;              // blocks are handed out in order
    atomic_size_t busy_workers, progress; // see worker_await_others()
} CpuRun;

typedef struct {
    AddressPattern patterns[PATTERNS_KEPT];
    CpuRun *run;
    const Pass *pass;
    const Op *ops;
    Warp *warps;
    uint8_t *shared;

    size_t slot;
    uint32_t block;
    Dim3 block_index;
    uint32_t epoch;
    uint32_t live_warps;
    Barrier barriers[BARRIER_COUNT];
    bool abandoned; // the block is to run no further

    WarpRequest observed;
    WorkerCounts counts;
    Halt halt;
} CpuWorker;

// Runs the block worker->block (block.c).
extern void (*const block_run[VECTORS_COUNT])(CpuWorker *worker);

// Runs a warp until none of its lanes is ready (warp.c).
extern void (*const warp_run[VECTORS_COUNT])(CpuWorker *worker, Warp *warp);

// workers.c
void worker_halt(CpuWorker *worker, Stop stop, uint32_t thread, const Op *op);
bool worker_called_off(const CpuWorker *worker);
void worker_rest(CpuWorker *worker);         // it no longer counts as busy
void worker_await_others(CpuWorker *worker); // until a block ends, or no worker is busy

// Carries out and traces a load, store or atomic (memory.c).
extern void (*const memory_access[VECTORS_COUNT])(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes);
void memory_print(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes);

// Where the lanes of an access go.
typedef struct {
    uint8_t *data;       // of the buffer or variable
    uint64_t start;      // of the lowest address within that; it has wrapped if negative
    const Slot *offsets; // from there
} LanePlaces;

INLINED uint64_t place_offset(const LanePlaces *places, uint32_t lane)
{
    return places->start + places->offsets->lane[lane];
}

// atomics.c
void atomics_apply(Warp *warp, const Op *op, LanePlaces places, uint32_t lanes, bool global, bool writes);
uint64_t atomics_combine(Combination how, PtxType type, uint64_t old, uint64_t b, uint64_t c);

// Carries out the warp-wide operations that all their members have reached, and makes those ready (collectives.c).
void collectives_complete(const Op *ops, Warp *warp);

// For a warp none of whose lanes is ready, and for one that has just ended (barriers.c).
void barriers_note_stall(CpuWorker *worker, Warp *warp);
void barriers_note_exit(CpuWorker *worker);

INLINED void paths_add(LanePaths *paths, uint32_t op, uint32_t lanes)
{
    uint32_t place = paths->count;
    while (place > 0 && paths->items[place - 1].op < op) place--;
    if (place > 0 && paths->items[place - 1].op == op) {
        paths->items[place - 1].lanes |= lanes;
        return;
    }
    LanePath carried = {op, lanes};
    for (; place < paths->count; place++) {
        LanePath next = paths->items[place];
        paths->items[place] = carried, carried = next;
    }
    paths->items[paths->count++] = carried;
}

INLINED Slot *op_source(const Warp *warp, const Op *op, size_t index)
{
    return op_slot(warp->slots, op, op->results + index);
}

INLINED uint64_t op_wide_source(const Warp *warp, const Op *op, size_t index, uint32_t lane)
{
    return join_words(op_source(warp, op, index)->lane[lane], op_source(warp, op, index + 1)->lane[lane]);
}

INLINED void op_set_wide_result(const Warp *warp, const Op *op, uint32_t lane, uint64_t value)
{
    op_slot(warp->slots, op, 0)->lane[lane] = (uint32_t)value;
    op_slot(warp->slots, op, 1)->lane[lane] = (uint32_t)(value >> 32);
}
