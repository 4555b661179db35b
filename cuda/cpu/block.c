// Runs one block. Its warps run one after another, or in turns where they may wait for each other.
#include "cuda/cpu/block.h"

#include "cuda/cpu/barriers.h"
#include "cuda/cpu/events.h"
#include "cuda/cpu/warp.h"
#include "cuda/cpu/workers.h"
#include "cuda/trace/digest.h"

static void clear_local(Warp *warp, size_t local_bytes)
{
    for (size_t lane = 0; lane < WARP_SIZE; lane++)
        memset(warp->local + lane * local_bytes + warp->dirty_from, 0, warp->dirty_to - warp->dirty_from);
    warp->dirty_to = 0;
}

INLINED void start_warp(CpuWorker *worker, Warp *warp, uint32_t number)
{
    const CpuRun *run = worker->run;
    uint32_t threads = run->block_threads - number * WARP_SIZE;
    warp->first_thread = worker->block * run->block_threads + number * WARP_SIZE;
    warp->live = threads >= WARP_SIZE ? ALL_LANES : (1U << threads) - 1;
    warp->ready.count = 1;
    warp->ready.items[0] = (LanePath){0, warp->live};
    warp->resting.count = warp->waiting.count = warp->patience = 0;
    if (warp->steps.bound)
        EACH_LANE (lane) warp->steps.own[lane] = 0;
    warp->steps.common = warp->steps.bound = warp->steps.counted = 0;
    warp->steps.next_check = MIN(worker->pass->step_limit, STEPS_BETWEEN_CHECKS);
    if (warp->tally.faulty_lanes) memset(warp->faulted, 0, sizeof warp->faulted);
    warp->tally = (WarpTally){0};
    warp->course = 0;

    slot_fill(&warp->slots[SLOT_WARP], number);
    for (size_t axis = 0; axis < 3; axis++)
        EACH_LANE (lane) warp->slots[SLOT_THREAD_X + axis].lane[lane] = run->thread_index[number][axis].lane[lane];
    if (number < run->resident_warps || worker->pass->idle_warps) // else the last warp has left them
        for (uint32_t axis = 0; axis < 3; axis++)
            slot_fill(&warp->slots[SLOT_BLOCK_X + axis], dim3_side(worker->block_index, axis));
    for (size_t i = 0; i < run->program.zeroed.count; i++) slot_fill(&warp->slots[run->program.zeroed.items[i]], 0);
    if (warp->dirty_to) clear_local(warp, run->local_bytes);
}

static void report_deadlock(CpuWorker *worker)
{
    const Warp *first = worker->warps;
    while (!first->live) first++;
    const LanePath *path = first->waiting.items;
    while (!(path->lanes >> lowest_bit(first->live) & 1)) path++;
    cpu_worker_halt(worker, STOP_DEADLOCK, first->first_thread + lowest_bit(first->live), &worker->ops[path->op]);
}

// What the worker has counted since it stood at `loads` and `stores`.
static void credit_traffic(WarpTally *tally, const WorkerCounts *counts, Traffic loads, Traffic stores)
{
    tally->load_sectors += (uint32_t)(counts->loads.sectors - loads.sectors);
    tally->load_ideal += (uint32_t)(counts->loads.ideal_sectors - loads.ideal_sectors);
    tally->store_sectors += (uint32_t)(counts->stores.sectors - stores.sectors);
    tally->store_ideal += (uint32_t)(counts->stores.ideal_sectors - stores.ideal_sectors);
}

// Returns whether any lane ran.
INLINED bool give_turn(CpuWorker *worker, Warp *warp, Vectors vectors)
{
    while (warp->resting.count) {
        LanePath path = warp->resting.items[--warp->resting.count];
        paths_add(&warp->ready, path.op, path.lanes);
    }
    if (!warp->ready.count) return false;
    Traffic loads = worker->counts.loads, stores = worker->counts.stores;
    cpu_warp_run[vectors](worker, warp);
    if (worker->pass->warps) credit_traffic(&warp->tally, &worker->counts, loads, stores);
    if (worker->abandoned) return true;
    if (warp->live) {
        barriers_note_stall(worker, warp);
    } else {
        worker->live_warps--;
        if (worker->run->program.has_barriers) barriers_note_exit(worker);
    }
    return true;
}

INLINED void run_resident_warps(CpuWorker *worker, Vectors vectors)
{
    uint32_t count = worker->live_warps = worker->run->resident_warps;
    while (worker->live_warps && !worker->abandoned) {
        bool moved = false;
        for (uint32_t i = 0; i < count && !worker->abandoned; i++)
            moved |= give_turn(worker, &worker->warps[i], vectors);
        if (!moved) report_deadlock(worker);
    }
}

static uint32_t buffers_heard_in_block(const CpuWorker *worker)
{
    uint32_t buffers = 0;
    Dim3 at = worker->block_index;
    for (uint32_t i = 0; i < worker->pass->listener_count; i++) {
        const Subscription *own = &worker->pass->listeners[i].subscription;
        if (!block_band_holds(&own->quiet, at.x, at.y, at.z)) buffers |= own->filter.buffers;
    }
    return buffers;
}

INLINED void run_block(CpuWorker *worker, Vectors vectors)
{
    const CpuRun *run = worker->run;
    worker->epoch = worker->phase = 0;
    worker->abandoned = false;
    worker->heard.buffers = buffers_heard_in_block(worker);
    worker->heard_places = region_places(worker->heard.buffers, worker->heard.spaces);
    if (run->program.has_barriers) memset(worker->barriers, 0, sizeof worker->barriers);
    if (run->shared_bytes) memset(worker->shared, 0, run->shared_bytes);
    if (worker->block_states) memset(worker->block_states, 0, worker->pass->block_state_bytes);
    if (worker->heard.kinds) cpu_tell_block(worker, EVENT_BLOCK_START);
    uint32_t storing = 0;
    for (uint32_t first = 0; first < run->block_warps && !worker->abandoned; first += run->resident_warps) {
        if (run->resident_warps < run->block_warps && worker->pass->idle_warps >> first & 1) continue;
        for (uint32_t i = 0; i < run->resident_warps; i++) start_warp(worker, &worker->warps[i], first + i);
        run_resident_warps(worker, vectors);
        for (uint32_t i = 0; i < run->resident_warps; i++) {
            const WarpTally *tally = &worker->warps[i].tally;
            const LoopSteps *steps = &worker->warps[i].steps;
            storing += lane_count(tally->storing_lanes);
            worker->work += run->program.ops.count + steps->bound - steps->counted;
            if (worker->pass->warps) worker->pass->warps[(size_t)worker->block * run->block_warps + first + i] = *tally;
            if (worker->pass->noted_registers)
                worker->pass->courses[worker->block] += digest_of_part(worker->warps[i].course, first + i);
        }
    }
    worker->counts.storing_threads += storing;
    worker->counts.storing_blocks += storing > 0;
    if (worker->heard.kinds) cpu_tell_block(worker, EVENT_BLOCK_END);
}

FOR_ALL_VECTORS(void, cpu_block_run, (CpuWorker * worker), run_block(worker, vectors));
