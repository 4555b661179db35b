// One host thread's share of a launch: the block that it is running, that block's warps, and what it has counted.
#pragma once

#include "cuda/cpu/aims.h"
#include "cuda/cpu/region.h"

// Lanes that stand at the same op.
typedef struct {
    uint32_t op, lanes;
} LanePath;

typedef struct {
    uint32_t count;
    LanePath items[WARP_SIZE]; // the lowest op last
} LanePaths;

// What threads have spent in loops. While a warp is together, one sum serves all its lanes.
typedef struct {
    uint64_t common;
    uint64_t bound;      // no lane has spent more
    uint64_t counted;    // how much of `bound` is in the worker's work already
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
    uint64_t course;             // a digest of its notes
    uint32_t members[WARP_SIZE]; // for listeners: the mask with which each lane last came to a warp-wide operation
    uint32_t faulted[LIMIT_BUFFERS + 1][FAULT_COUNT]; // lanes already counted; all zero while no lane is faulty
} Warp;

enum { MAX_WARPS = 32, STEPS_BETWEEN_CHECKS = 1 << 16 };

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
    ByteSpan stored[LIMIT_BUFFERS];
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
    Program program; // a copy of a kept one, whose lists it shares
    Vectors vectors;
    uint32_t block_threads, block_warps;
    uint32_t resident_warps;              // that a worker has room for at once: one, or the whole block
    size_t shared_bytes, local_bytes;     // of a block, and of a thread
    atomic_size_t lowest_halt;            // the slot of the lowest block that has halted
    atomic_size_t next_slot;              // blocks are handed out in order
    atomic_size_t blocks_done;            // as far as workers have reported
    atomic_size_t busy_workers, progress; // see cpu_worker_await_others()
    size_t most_workers;
    uint64_t work_before; // on the pass's meter

    // What the workers leave, under the lock.
    GMutex lock;
    Halt halt; // only the lowest block's is kept: which others got as far depends on the machine
    bool out_of_memory;
} CpuRun;

typedef struct {
    Aims aims;
    MemoryRegion *last_regions; // by AccessOp.site: where each last went, or nowhere
    CpuRun *run;
    const Pass *pass;
    const Op *ops;
    Warp *warps;
    uint8_t *shared;

    size_t slot;
    uint32_t block;
    Dim3 block_index;
    uint32_t epoch, phase;
    uint32_t live_warps;
    Barrier barriers[BARRIERS_A_BLOCK];
    bool abandoned; // the block is to run no further

    EventFilter heard;                   // by any listener
    uint64_t heard_places;               // the same in this block, as region_places()
    uint32_t margins[LIMIT_BUFFERS + 1]; // likewise
    uint8_t *block_states;               // of the listeners; NULL if they have none
    Event event;

    WorkerCounts counts;
    uint64_t work, blocks_done; // that the pass's meter has yet to be told of
    Halt halt;
} CpuWorker;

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
        paths->items[place] = carried;
        carried = next;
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

INLINED uint32_t lanes_that_branch(const Warp *warp, const Op *op, uint32_t lanes)
{
    return op->code == OP_JUMP ? lanes : lanes & (lanes_where(op_source(warp, op, 0)) ^ op->branch.inversion);
}
