// Shares a launch's blocks among the host's threads.
#include "cuda/cpu/cpu.h"

#include <stdlib.h>

#include "cuda/base/clock.h"
#include "cuda/base/parallel.h"
#include "cuda/base/progress.h"
#include "cuda/base/revisions.h"
#include "cuda/cpu/block.h"
#include "cuda/cpu/programs.h"
#include "cuda/cpu/workers.h"
#include "cuda/trace/work_meter.h"

static Vectors widest_vectors(void)
{
    Vectors widest = VECTORS_BASIC;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        bool has_512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512vl");
        widest = has_512 ? VECTORS_512 : VECTORS_256;
    }
#endif
    const char *setting = getenv("GRIDLENS_VECTOR_BITS");
    unsigned long bits = setting ? strtoul(setting, NULL, 10) : 512;
    return MIN(widest, bits >= 512 ? VECTORS_512 : bits >= 256 ? VECTORS_256 : VECTORS_BASIC);
}

static void plan_run(CpuRun *run)
{
    const Launch *launch = run->pass->launch;
    run->vectors = widest_vectors();
    run->block_threads = (uint32_t)dim3_volume(launch->block);
    run->block_warps = launch_warps_per_block(launch);
    run->resident_warps = run->program.has_barriers || run->program.polls ? run->block_warps : 1;
    for (uint32_t thread = 0; thread < run->block_warps * WARP_SIZE; thread++) {
        Dim3 index = dim3_at(launch->block, thread);
        Slot *slots = run->thread_index[thread / WARP_SIZE];
        uint32_t lane = thread % WARP_SIZE;
        slots[0].lane[lane] = index.x;
        slots[1].lane[lane] = index.y;
        slots[2].lane[lane] = index.z;
    }
    run->shared_bytes = pass_space_bytes(run->pass, SPACE_SHARED);
    run->local_bytes = pass_space_bytes(run->pass, SPACE_LOCAL);
}

// One allocation holds a worker's slots, listeners' state, warps, and local and shared memory.
// NULL when out of memory.
static void *equip_worker(CpuWorker *worker)
{
    const CpuRun *run = worker->run;
    const Program *program = &run->program;
    size_t warps = run->resident_warps, slot_count = warps * program->slot_count;
    size_t state_bytes = worker->pass->block_state_bytes;
    size_t size = slot_count * sizeof(Slot) + state_bytes + warps * (sizeof(Warp) + WARP_SIZE * run->local_bytes) +
                  run->shared_bytes;
    worker->last_regions = g_new0(MemoryRegion, program->access_sites);
    worker->aims.guesses = g_new0(AddressPattern *, program->aim_sites);
    worker->aims.patterns = g_aligned_alloc(PATTERNS_KEPT, sizeof(AddressPattern), _Alignof(AddressPattern));
    uint8_t *memory = calloc(size + sizeof(Slot), 1); // costs little where it is large and never touched
    if (!memory) return NULL;
    Slot *slots = (Slot *)(memory + -(uintptr_t)memory % sizeof(Slot));
    uint8_t *states = (uint8_t *)(slots + slot_count);
    worker->block_states = state_bytes ? states : NULL;
    worker->warps = (Warp *)(states + state_bytes);
    worker->shared = (uint8_t *)(worker->warps + warps);

    for (size_t i = 0; i < warps; i++) {
        Warp *warp = &worker->warps[i];
        warp->slots = slots + i * program->slot_count;
        warp->local = worker->shared + run->shared_bytes + i * WARP_SIZE * run->local_bytes;
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++) warp->slots[SLOT_LANE].lane[lane] = lane;
        for (size_t k = 0; k < program->constants.count; k++)
            slot_fill(&warp->slots[FIXED_SLOTS + k], program->constants.items[k]);
    }
    return memory;
}

static size_t slot_count_of(const Pass *pass)
{
    return pass->blocks ? pass->block_count : dim3_volume(pass->launch->grid);
}

// Long runs of blocks keep workers out of each other's cache lines, and short ones at the end let them finish together.
// Blocks that may wait for earlier ones go out singly.
static size_t take_slots(CpuRun *run, size_t *first)
{
    enum { MOST_WARPS = 4096, SHARES_A_WORKER = 4 };
    size_t total = slot_count_of(run->pass), left = total - MIN(total, run->next_slot);
    size_t wanted = MIN(left / SHARES_A_WORKER / run->most_workers, MOST_WARPS / run->block_warps);
    wanted = run->program.polls || wanted == 0 ? 1 : wanted;
    *first = atomic_fetch_add(&run->next_slot, wanted);
    return *first < total ? MIN(wanted, total - *first) : 0;
}

static void run_blocks(CpuWorker *worker)
{
    const Pass *pass = worker->pass;
    for (size_t count; (count = take_slots(worker->run, &worker->slot)) > 0;) {
        for (; count > 0; count--, worker->slot++) {
            if (cpu_worker_called_off(worker) || (pass->enough && *pass->enough)) return;
            worker->block = pass->blocks ? pass->blocks[worker->slot] : (uint32_t)worker->slot;
            worker->block_index = dim3_at(pass->launch->grid, worker->block);
            cpu_block_run[worker->run->vectors](worker);
            if (worker->halt.happened) return;
            if (worker->run->program.polls) worker->run->progress++;
            worker->blocks_done++;
            if (worker->work > STEPS_BETWEEN_CHECKS) cpu_worker_report(worker);
        }
    }
}

static void add_counts(Tally *tally, const WorkerCounts *counts)
{
    traffic_add(&tally->loads, &counts->loads);
    traffic_add(&tally->stores, &counts->stores);
    tally->storing_threads += counts->storing_threads;
    tally->storing_blocks += counts->storing_blocks;
    tally->cells_claimed += counts->cells_claimed;
    for (size_t kind = 0; kind < COUNT_OF(tally->touched); kind++) tally->touched[kind] |= counts->touched[kind];
    for (size_t buffer = 0; buffer < COUNT_OF(tally->buffers); buffer++)
        for (size_t fault = 0; fault < FAULT_COUNT; fault++)
            tally->buffers[buffer].faults[fault].threads += counts->faulty_threads[buffer][fault];
}

static void work(void *context)
{
    CpuRun *run = context;
    const Pass *pass = run->pass;
    if (run->next_slot >= slot_count_of(pass)) return;
    CpuWorker worker = {.run = run, .pass = pass, .ops = run->program.ops.items, .heard = pass_heard_events(pass)};
    for (uint32_t i = 0; i < pass->launch->buffer_count; i++) worker.margins[i] = pass_margin(pass, i);
    void *memory = equip_worker(&worker);
    run->busy_workers++;
    if (memory) run_blocks(&worker);
    cpu_worker_report(&worker);
    cpu_worker_rest(&worker);

    g_mutex_lock(&run->lock);
    run->out_of_memory |= !memory;
    for (uint32_t i = 0; pass->stored && i < pass->launch->buffer_count; i++)
        pass->stored[i] = byte_spans_join(pass->stored[i], worker.counts.stored[i]);
    add_counts(pass->tally, &worker.counts);
    if (worker.halt.happened && (!run->halt.happened || worker.halt.thread < run->halt.thread)) run->halt = worker.halt;
    g_mutex_unlock(&run->lock);
    free(memory);
    g_free(worker.last_regions);
    g_free(worker.aims.guesses);
    g_aligned_free(worker.aims.patterns);
}

static void start_meter(CpuRun *run, WorkMeter *meter)
{
    run->work_before = meter->work;
    meter->began = clock_seconds();
    meter->blocks_done = 0;
    meter->workers = run->most_workers;
    meter->blocks_left = slot_count_of(run->pass);
}

// How far the workers of a halted pass got depends on timing.
static void stop_meter(const CpuRun *run, WorkMeter *meter)
{
    meter->blocks_left = 0;
    if (run->halt.happened) meter->work = run->work_before;
}

bool cpu_execute(const Pass *pass, Error *error)
{
    const Program *program = programs_get(pass, error);
    if (!program) return false;
    CpuRun run = {.pass = pass, .program = *program, .lowest_halt = SIZE_MAX};
    plan_run(&run);
    run.most_workers = pass->in_order || slot_count_of(pass) < 2 ? 1 : MIN(slot_count_of(pass), parallel_width());
    g_auto(Activity) blocks = {.done = &run.blocks_done, .total = slot_count_of(pass)};
    activity_begin(&blocks);
    g_mutex_init(&run.lock);
    if (pass->meter) start_meter(&run, pass->meter);
    parallel_run(run.most_workers, work, &run);
    if (pass->meter) stop_meter(&run, pass->meter);
    g_mutex_clear(&run.lock);
    programs_put_back(program);
    if (run.halt.happened) {
        Offence *stop = &pass->tally->stops[run.halt.stop];
        stop->threads = 1;
        culprit_note(&stop->first, run.halt.thread, run.halt.instruction);
    }
    return !run.out_of_memory || FAIL_NO_MEMORY(error);
}
