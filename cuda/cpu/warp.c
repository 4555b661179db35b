// Steers a warp: the lanes at the lowest op run first, and lanes that reach the same op go on together.
#include "cuda/cpu/warp.h"

#include "cuda/cpu/collectives.h"
#include "cuda/cpu/compute.h"
#include "cuda/cpu/events.h"
#include "cuda/cpu/memory.h"
#include "cuda/cpu/textures.h"
#include "cuda/cpu/workers.h"
#include "cuda/trace/device_heap.h"
#include "cuda/trace/digest.h"

// More turns than a compare-and-swap loop needs to serve a whole warp, so that such a loop reconverges.
enum { PATIENCE = 2 * WARP_SIZE };

#define NO_OP UINT32_MAX

static void check_steps(CpuWorker *worker, Warp *warp, const Op *op)
{
    LoopSteps *steps = &warp->steps;
    uint64_t limit = worker->pass->step_limit, most = 0;
    uint32_t over = 0;
    EACH_LANE_OF (lane, warp->live) {
        most = MAX(most, steps->common + steps->own[lane]);
        over |= (uint32_t)(steps->common + steps->own[lane] > limit) << lane;
    }
    if (over) cpu_worker_halt(worker, STOP_RUNAWAY, warp->first_thread + lowest_bit(over), op);
    // A thread that waits for another block must not use up its steps just because that block's worker is slow.
    if (!over && op->branch.polls && most > limit / 2) cpu_worker_await_others(worker);
    worker->abandoned |= cpu_worker_called_off(worker);
    worker->work += steps->bound - steps->counted;
    cpu_worker_report(worker);
    steps->bound = steps->counted = most;
    steps->next_check = MIN(limit, most + STEPS_BETWEEN_CHECKS);
}

INLINED void spend_steps(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes)
{
    LoopSteps *steps = &warp->steps;
    uint32_t cost = op->branch.steps;
    if (lanes == warp->live)
        steps->common += cost;
    else
        EACH_LANE (lane) steps->own[lane] += cost & all_if(lanes & lane_bits.lane[lane]);
    steps->bound += cost;
    if (steps->bound > steps->next_check) check_steps(worker, warp, op);
}

// Returns the lanes that go on, and moves *next to where they do.
INLINED uint32_t branch(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes, uint32_t *next)
{
    uint32_t taken = lanes_that_branch(warp, op, lanes), target = op->branch.target;
    uint32_t others = lanes & ~taken;
    if (!op->branch.steps && others) {
        if (worker->ops[target].code == OP_EXIT)
            warp->live &= ~taken;
        else
            paths_add(&warp->ready, target, taken);
        return others;
    }
    if (others) paths_add(&warp->ready, *next, others);
    *next = target;
    if (!op->branch.steps) return taken;
    spend_steps(worker, warp, op, taken);
    if (!op->branch.polls || ++warp->patience < PATIENCE) return taken;
    warp->patience = 0;
    paths_add(&warp->resting, target, taken);
    return 0;
}

INLINED void note_course(Warp *warp, const Op *op, uint32_t lanes)
{
    uint32_t holds = op->of_predicate ? lanes & lanes_where(op_source(warp, op, 0)) : 0;
    warp->course = digest_add(warp->course, join_words(holds, lanes));
    if (op->of_predicate) return;
    EACH_LANE_OF (lane, lanes) warp->course = digest_add(warp->course, op_wide_source(warp, op, 0, lane));
}

static void stop_threads(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes)
{
    Offence *offence = &worker->pass->tally->stops[op->stop];
    culprit_note(&offence->first, warp->first_thread + lowest_bit(lanes), op->instruction);
    atomic_add64(&offence->threads, lane_count(lanes));
    warp->live &= ~lanes;
}

static void use_heap(const CpuWorker *worker, const Warp *warp, const Op *op, uint32_t lanes)
{
    const Window *heap = &worker->pass->windows[HEAP_WINDOW];
    HeapTally *tally = &worker->pass->tally->heap;
    EACH_LANE_OF (lane, lanes) {
        uint64_t given = op_wide_source(warp, op, 0, lane);
        if (op->results)
            op_set_wide_result(warp, op, lane,
                               heap_allocate(heap, tally, given, warp->first_thread + lane, op->instruction));
        else
            heap_release(heap, tally, given, warp->first_thread + lane, op->instruction);
    }
}

// Runs an op that is neither arithmetic nor common. Returns the lanes that go on to the next.
static uint32_t run_rare_op(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes)
{
    switch (op->code) {
    case OP_STOP: stop_threads(worker, warp, op, lanes); return 0;
    case OP_LOCATE: cpu_locate_texels(worker, warp, op, lanes); break;
    case OP_FETCH: cpu_fetch_texels(worker, warp, op, lanes); break;
    case OP_PRINT: cpu_record_print(worker, warp, op, lanes); break;
    case OP_HEAP: use_heap(worker, warp, op, lanes); break;
    case OP_FENCE:
        order_memory();
        if (worker->heard.kinds) cpu_tell_fence(worker, warp, op, lanes);
        break;
    case OP_WATCH: cpu_tell_value(worker, warp, op, lanes); break;
    case OP_STEP: cpu_tell_step(worker, warp, op, lanes); break;
    case OP_ACTIVE_MASK:
        EACH_LANE_OF (lane, lanes) op_slot(warp->slots, op, 0)->lane[lane] = lanes;
        break;
    default: EACH_LANE_OF (lane, lanes) op_set_wide_result(warp, op, lane, warp->steps.common + warp->steps.own[lane]);
    }
    return lanes;
}

// Runs the lowest path until it ends, waits, or is no longer the lowest.
INLINED void run_path(CpuWorker *worker, Warp *warp, Vectors vectors)
{
    const Op *ops = worker->ops;
    LanePaths *ready = &warp->ready;
    LanePath path = ready->items[--ready->count];
    while (path.lanes && !worker->abandoned) {
        uint32_t rival = ready->count ? ready->items[ready->count - 1].op : NO_OP;
        if (path.op >= rival) {
            paths_add(ready, path.op, path.lanes);
            return;
        }
        const Op *end = rival == NO_OP ? NULL : &ops[rival];
        const Op *op = compute[vectors](worker, warp, &ops[path.op], end, path.lanes);
        path.op = (uint32_t)(op - ops);
        if (op == end || worker->abandoned) continue;
        path.op++;
        switch (op->code) {
        case OP_BRANCH:
        case OP_JUMP: path.lanes = branch(worker, warp, op, path.lanes, &path.op); break;
        case OP_NOTE: note_course(warp, op, path.lanes); break;
        case OP_EXIT: warp->live &= ~path.lanes; return;
        case OP_BARRIER:
        case OP_COLLECTIVE:
            if (worker->heard.kinds) cpu_tell_arrival(worker, warp, op, path.lanes);
            paths_add(&warp->waiting, path.op - 1, path.lanes);
            return;
        default: path.lanes = run_rare_op(worker, warp, op, path.lanes);
        }
    }
}

// The lanes that pass are those that no longer wait.
static void complete_and_tell(CpuWorker *worker, Warp *warp, Vectors vectors)
{
    LanePaths before = warp->waiting;
    collectives_complete[vectors](worker->ops, warp);
    uint32_t still_waiting = 0;
    for (uint32_t i = 0; i < warp->waiting.count; i++) still_waiting |= warp->waiting.items[i].lanes;
    for (const LanePath *path = before.items; path < before.items + before.count; path++)
        if (path->lanes & ~still_waiting)
            cpu_tell_passing(worker, warp, &worker->ops[path->op], path->lanes & ~still_waiting);
}

INLINED void run_paths(CpuWorker *worker, Warp *warp, Vectors vectors)
{
    while (warp->ready.count && !worker->abandoned) {
        run_path(worker, warp, vectors);
        if (!warp->waiting.count || !worker->run->program.has_collectives) continue;
        if (filter_takes_kind(&worker->heard, EVENT_WARP_PASS))
            complete_and_tell(worker, warp, vectors);
        else
            collectives_complete[vectors](worker->ops, warp);
    }
}

FOR_ALL_VECTORS(void, cpu_warp_run, (CpuWorker * worker, Warp *warp), run_paths(worker, warp, vectors));
