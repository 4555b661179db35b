#include "app/scene/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "app/scene/timing_process.h"
#include "cuda/base/intern.h"
#include "cuda/base/progress.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/gpu/timing.h"
#include "cuda/ir/kernel_info.h"

static const Dim3 flat_blocks[] = {{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {512, 1, 1}, {1024, 1, 1}};
static const Dim3 tile_blocks[] = {{8, 4, 1},   {8, 8, 1},   {8, 32, 1},  {16, 8, 1},  {16, 16, 1},
                                   {32, 4, 1},  {32, 8, 1},  {32, 16, 1}, {32, 32, 1}, {64, 4, 1},
                                   {128, 1, 1}, {128, 4, 1}, {256, 1, 1}, {1, 256, 1}};
_Static_assert(MAPPING_COUNT *(COUNT_OF(tile_blocks) + 1) <= SWEEP_MAX_ROWS, "every shape has a row");

typedef struct {
    SceneCache *cache;
    Tracer *tracer;
    const SweepOptions *options;
    Stopwatch *stopwatch; // NULL on the CPU back end
    TimingProcess timing;
} Sweeper;

static void add_shapes(Sweep *sweep, const Scene *own, Mapping mapping, bool flat)
{
    const Dim3 *blocks = flat ? flat_blocks : tile_blocks, current = own->record->launch.block;
    for (size_t i = 0; i < (flat ? COUNT_OF(flat_blocks) : COUNT_OF(tile_blocks)); i++) {
        Dim3 block = {blocks[i].x, blocks[i].y, own->builtin ? 1 : current.z};
        if (mapping != own->choice.mapping || !size_equals(block, current))
            sweep->rows[sweep->row_count++] = (SweepRow){.block = block, .mapping = mapping};
    }
}

static void list_shapes(Sweep *sweep, const Scene *own)
{
    *sweep = (Sweep){.row_count = 1, .has_mappings = own->builtin};
    sweep->rows[0] = (SweepRow){.block = own->record->launch.block, .mapping = own->choice.mapping, .current = true};
    if (!own->builtin) add_shapes(sweep, own, 0, !kernel_reads(own->record->launch.kernel, SPECIAL_TID_Y));
    for (Mapping mapping = 0; own->builtin && mapping < MAPPING_COUNT; mapping++)
        add_shapes(sweep, own, mapping, mapping > MAPPING_YX);
}

// Reads of one element by several threads count once, and a buffer read in part counts no more than was asked for.
static uint64_t bytes_moved(const Launch *launch, const Trace *trace)
{
    uint64_t written = 0, readable = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Shape *shape = &launch->buffers[i].shape;
        written += trace->buffers[i].written.count * element_size(shape->type);
        if (trace->tally.touched[ACCESS_LOAD] >> i & 1) readable += shape_elements(shape) * element_size(shape->type);
    }
    return written + MIN(readable, trace->tally.loads.ideal_sectors * SECTOR_BYTES);
}

// --allow makes a finding a note, but these would still crash or hang a GPU.
static void judge(SweepRow *row, const Diagnosis *diagnosis)
{
    const uint32_t fatal = 1 << KIND_OUT_OF_BOUNDS | 1 << KIND_MISALIGNED | 1 << KIND_RUNAWAY | 1 << KIND_TRAP;
    for (uint32_t i = 0; i < diagnosis->finding_count && !row->faulty; i++) {
        const Finding *finding = &diagnosis->findings[i];
        row->faulty = finding->severity == SEVERITY_ERROR || fatal >> finding->kind & 1;
        if (row->faulty) row->fault = *finding;
    }
}

// Tracing is slower than running bare, so its time bounds the wait; the rest is for CUDA to start and compile.
static void time_row(Sweeper *sweeper, const Scene *scene, const Trace *trace, SweepRow *row)
{
    g_auto(Error) error = {0};
    double patience = 30 + 4 * TIMING_REPEATS * trace->seconds;
    bool timed = scene->builtin ? stopwatch_time_launch(sweeper->stopwatch, &scene->record->launch, TIMING_REPEATS,
                                                        &row->seconds, &error)
                                : timing_process_time(&sweeper->timing, &scene->record->launch, patience,
                                                      sweeper->options->cancel, &row->seconds, &error);
    if (timed) return;
    row->seconds = 0;
    g_autofree char *line = g_strndup(error.text, strcspn(error.text, "\n"));
    row->why_untimed = intern_text(line);
}

static bool measure(Sweeper *sweeper, const Scene *scene, SweepRow *row, Error *error)
{
    const SweepOptions *options = sweeper->options;
    const Launch *launch = &scene->record->launch;
    const Trace *trace = &scene->record->trace;
    const TraceOptions tracing = {.cancel = options->cancel, .no_owners = true, .no_flaws = true};
    if (!analyse_trace(scene->record, sweeper->tracer, &tracing, error) ||
        !analyse(scene->record, NULL, &(DiagnosisOptions){options->allowed, options->cancel}, error))
        return false;
    row->grid = launch->grid;
    row->threads = launch_threads(launch);
    row->idle_threads = row->threads - trace->tally.storing_threads;
    row->loads = trace->tally.loads;
    row->stores = trace->tally.stores;
    row->shared_loads = trace->shared_loads;
    row->shared_stores = trace->shared_stores;
    row->bytes = bytes_moved(launch, trace);
    judge(row, &scene->record->diagnosis);
    if (sweeper->stopwatch && !trace->gpu) row->why_untimed = trace->fallback;
    if (trace->gpu && !row->faulty) time_row(sweeper, scene, trace, row);
    return true;
}

// A shape that cannot be launched, such as one past __launch_bounds__, gets no row.
static bool measure_rows(Sweeper *sweeper, Request request, Sweep *sweep, Error *error)
{
    const SweepOptions *options = sweeper->options;
    size_t total = sweep->row_count;
    sweep->row_count = 0;
    atomic_size_t done = 0;
    g_auto(Activity) activity = {.verb = "sweeping", .subject = "shape", .done = &done, .total = total};
    activity_begin(&activity);
    for (size_t i = 0; i < total; done = ++i) {
        if (options->progress) options->progress(options->context, i, total);
        SweepRow row = sweep->rows[i];
        Scene scene;
        request.block = row.block;
        request.mapping = row.mapping;
        bool measured = scene_build(sweeper->cache, &request, options->cancel, &scene, error) &&
                        measure(sweeper, &scene, &row, error);
        scene_release(&scene);
        if (options->cancel && *options->cancel) return FAIL(error, "cancelled");
        if (!measured && row.current) return false;
        if (measured) sweep->rows[sweep->row_count++] = row;
    }
    return true;
}

static bool measure_copy(Stopwatch *stopwatch, Sweep *sweep, Error *error)
{
    uint64_t bytes = 2;
    double seconds = 0;
    for (size_t i = 0; i < sweep->row_count; i++) bytes = MAX(bytes, sweep->rows[i].bytes);
    if (!stopwatch_time_copy(stopwatch, bytes / 2, TIMING_REPEATS, &seconds, error)) return false;
    sweep->copy_bytes_per_second = seconds > 0 ? (double)bytes / seconds : 0;
    return true;
}

static int best_first(const void *left, const void *right)
{
    const SweepRow *rows[] = {left, right};
    double ranks[2][9];
    for (size_t i = 0; i < 2; i++) {
        const SweepRow *row = rows[i];
        const double rank[] = {row->faulty,
                               row->seconds <= 0,
                               row->seconds,
                               (double)(row->loads.sectors + row->stores.sectors),
                               (double)(row->loads.requests + row->stores.requests),
                               (double)row->idle_threads,
                               row->mapping,
                               row->block.x,
                               row->block.y};
        memcpy(ranks[i], rank, sizeof rank);
    }
    for (size_t i = 0; i < COUNT_OF(ranks[0]); i++)
        if (ranks[0][i] != ranks[1][i]) return ranks[0][i] < ranks[1][i] ? -1 : 1;
    return 0;
}

bool sweep_run(SceneCache *cache, Tracer *tracer, const Request *request, const SweepOptions *options, Sweep *sweep,
               Error *error)
{
    Scene own;
    if (!scene_build(cache, request, options->cancel, &own, error)) return false;
    list_shapes(sweep, &own);

    Sweeper sweeper = {.cache = cache, .tracer = tracer, .options = options};
    size_t total = sweep->row_count;
    Dispatcher *dispatcher = tracer_dispatcher(tracer);
    const Backend *gpu = dispatcher_gpu(dispatcher);
    sweep->gpu = gpu ? gpu->name : NULL;
    DispatchPolicy usual = dispatcher_set_policy(dispatcher, DISPATCH_GPU_FIRST);
    bool swept = (!gpu || (sweeper.stopwatch = stopwatch_create(error))) &&
                 measure_rows(&sweeper, own.settled, sweep, error) &&
                 (!sweeper.stopwatch || measure_copy(sweeper.stopwatch, sweep, error));
    dispatcher_set_policy(dispatcher, usual);
    timing_process_dismiss(&sweeper.timing);
    stopwatch_destroy(sweeper.stopwatch);
    scene_release(&own);
    if (options->progress) options->progress(options->context, total, total);
    if (swept) qsort(sweep->rows, sweep->row_count, sizeof *sweep->rows, best_first);
    return swept;
}
