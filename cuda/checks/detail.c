#include "cuda/checks/detail.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/base/pages.h"
#include "cuda/cpu/cpu.h"
#include "cuda/trace/windows.h"

enum { DEFAULT_LIMIT = 1 << 24, FIRST_BATCH_THREADS = 1 << 11, LAST_BATCH_THREADS = 1 << 19 };

// `count` runs of `size` bytes, `stride` apart: a pixel's channels need not be adjacent.
typedef struct {
    uint64_t address, size, stride, count;
} ByteRuns;

typedef struct {
    LIST(Access) accesses;
    uint32_t requests;
    uint32_t kept[1024 / WARP_SIZE], full_warps; // for requests_per_warp
    bool out_of_memory;
} BlockLog;

typedef struct {
    const Launch *launch;
    AccessQuery query;
    ByteRuns wanted; // none for all
    BlockLog *logs;
    WindowTable table;
    LIST(Blob *) scratch;
    Tally tally;
} Collector;

static bool runs_overlap(const ByteRuns *runs, uint64_t address, uint32_t size)
{
    uint64_t last_byte = address + size - 1 - runs->address; // wraps if it comes before them all
    uint64_t reach = runs->size + size - 1;
    if (last_byte >= (runs->count - 1) * runs->stride + reach) return false;
    return runs->stride <= reach || last_byte % runs->stride < reach;
}

static bool is_wanted(const Collector *collector, uint32_t thread, uint64_t address, uint32_t size)
{
    const AccessQuery *query = &collector->query;
    if (query->thread_count && thread - query->first_thread >= query->thread_count) return false;
    return !collector->wanted.count || runs_overlap(&collector->wanted, address, size);
}

static bool observe(void *context, size_t block_slot, const WarpRequest *request)
{
    const Collector *collector = context;
    const AccessQuery *query = &collector->query;
    const Instruction *instruction = &collector->launch->kernel->instructions[request->instruction];
    BlockLog *log = &collector->logs[block_slot];
    uint32_t number = log->requests++;
    uint32_t *kept = &log->kept[request->first_thread % (uint32_t)dim3_volume(collector->launch->block) / WARP_SIZE];
    if (query->writes_only && instruction->role == ROLE_LOAD) return true;
    if (query->requests_per_warp && *kept == query->requests_per_warp) return true;
    size_t before = log->accesses.count;
    for (uint32_t lanes = request->lanes; lanes; lanes &= lanes - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes), thread = request->first_thread + lane;
        if (!is_wanted(collector, thread, request->addresses[lane], instruction->size)) continue;
        Access access = {request->addresses[lane], thread, request->instruction, number, request->epoch,
                         request->faults[lane]};
        log->out_of_memory |= !LIST_PUSH(log->accesses, access);
    }
    if (log->accesses.count > before && ++*kept == query->requests_per_warp) log->full_warps++;
    return !log->out_of_memory && log->accesses.count <= query->limit &&
           log->full_warps < launch_warps_per_block(collector->launch);
}

static uint8_t *scratch_copy(Collector *collector, size_t size, Bytes start, Error *error)
{
    Blob *blob = blob_create(size, error);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a list of pointers
    if (!blob || !(LIST_PUSH(collector->scratch, blob) || FAIL_NO_MEMORY(error))) {
        blob_release(blob);
        return NULL;
    }
    if (start.size) memcpy(blob->data, start.data, start.size);
    return blob->data;
}

static bool give_memory(Collector *collector, uint32_t writable, Error *error)
{
    const Launch *launch = collector->launch;
    const Kernel *kernel = launch->kernel;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Blob *contents = launch->buffers[i].contents;
        Window *window = &collector->table.windows[launch->buffers[i].window];
        Bytes start = contents ? (Bytes){contents->data, window->size} : (Bytes){0};
        window->data =
            contents && !(writable >> i & 1) ? contents->data : scratch_copy(collector, window->size, start, error);
        if (!window->data) return false;
    }
    for (uint32_t i = kernel->small_variable_count; i < kernel->variable_count; i++) {
        Window *window = window_of_variable(&collector->table, &kernel->variables[i]);
        window->data = scratch_copy(collector, window->size, variable_start(launch, i), error);
        if (!window->data) return false;
    }
    return true;
}

static int compare_accesses(const void *left, const void *right)
{
    const Access *a = left, *b = right;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    return (a->request > b->request) - (a->request < b->request);
}

static bool keep_log(const BlockLog *log, size_t limit, Details *details)
{
    size_t had = details->accesses.count, count = log->accesses.count;
    if (log->out_of_memory) return false;
    if (!count || details->truncated) return true;
    details->truncated = had + count > limit;
    if (!list_reserve(&details->accesses.items, &details->accesses.capacity, had + count, sizeof(Access))) return false;
    memcpy(details->accesses.items + had, log->accesses.items, count * sizeof(Access));
    qsort(details->accesses.items + had, count, sizeof(Access), compare_accesses);
    details->accesses.count += count;
    return true;
}

// Runs `count` blocks: the query's from index `first` on, or else those numbered from `first` on.
static bool run_batch(Collector *collector, Pass *pass, size_t first, size_t count, Details *details, Error *error)
{
    const AccessQuery *query = &collector->query;
    uint32_t *blocks = calloc(count, sizeof *blocks);
    collector->logs = calloc(count, sizeof *collector->logs);
    bool done = (blocks && collector->logs) || FAIL_NO_MEMORY(error);
    for (size_t i = 0; done && i < count; i++)
        blocks[i] = query->blocks ? query->blocks[first + i] : (uint32_t)(first + i);
    pass->blocks = blocks;
    pass->block_count = count;
    done =
        done && cpu_execute(pass, error) && (!query->cancel || !atomic_load(query->cancel) || FAIL(error, "cancelled"));
    for (size_t i = 0; collector->logs && i < count; i++) {
        done = done && (keep_log(&collector->logs[i], query->limit, details) || FAIL_NO_MEMORY(error));
        free(collector->logs[i].accesses.items);
    }
    free(collector->logs);
    free(blocks);
    return done;
}

// Batches grow, so a query that soon has enough is soon over.
static bool run_batches(Collector *collector, Pass *pass, Details *details, Error *error)
{
    const AccessQuery *query = &collector->query;
    size_t per_block = dim3_volume(collector->launch->block);
    size_t next = 0, end = query->blocks ? query->block_count : dim3_volume(collector->launch->grid);
    if (!query->blocks && query->thread_count) {
        next = query->first_thread / per_block;
        end = MIN(end, divide_up((uint64_t)query->first_thread + query->thread_count, per_block));
    }
    const Offence *stops = collector->tally.stops;
    for (size_t threads = FIRST_BATCH_THREADS; next < end && !details->truncated; threads *= 2) {
        threads = MIN(threads, LAST_BATCH_THREADS);
        size_t count = MIN(end - next, divide_up(threads, round_up(per_block, WARP_SIZE)));
        if (!run_batch(collector, pass, next, count, details, error)) return false;
        next += count;
        details->truncated |= next < end && (stops[STOP_RUNAWAY].first || stops[STOP_DEADLOCK].first);
    }
    return true;
}

static bool collect(const Launch *launch, const Trace *trace, const AccessQuery *query, ByteRuns wanted,
                    Details *details, Error *error)
{
    *details = (Details){0};
    if (!launch_validate(launch, error)) return false;
    Collector *collector = pages_allocate(sizeof *collector);
    Culprit *faults = calloc(launch->kernel->instruction_count, sizeof *faults);
    bool done = (collector && faults) || FAIL_NO_MEMORY(error);
    if (done) {
        collector->launch = launch;
        collector->query = *query;
        if (!query->limit) collector->query.limit = DEFAULT_LIMIT;
        collector->wanted = wanted;
        Pass pass = window_table_open(&collector->table, launch);
        pass.tally = &collector->tally;
        pass.faults_by_instruction = faults;
        pass.cancel = query->cancel;
        pass.observer = observe;
        pass.observer_context = collector;
        pass.writable =
            tally_written(&trace->tally) & (trace->tally.touched[ACCESS_LOAD] | trace->tally.touched[ACCESS_ATOMIC]);
        done = give_memory(collector, pass.writable, error) && run_batches(collector, &pass, details, error);
        for (size_t i = 0; i < collector->scratch.count; i++) blob_release(collector->scratch.items[i]);
        free(collector->scratch.items);
    }
    free(faults);
    pages_free(collector, sizeof *collector);
    if (!done) details_release(details);
    return done;
}

bool details_collect(const Launch *launch, const Trace *trace, const AccessQuery *query, Details *details, Error *error)
{
    return collect(launch, trace, query, (ByteRuns){query->address, query->size, 0, query->size != 0}, details, error);
}

bool details_of_pixel_writers(const Launch *launch, const Trace *trace, uint32_t buffer, Position first,
                              uint32_t channels, const AccessQuery *where, Details *details, Error *error)
{
    const Shape *shape = &launch->buffers[buffer].shape;
    g_assert(channels > 0 && first.channel + channels <= shape->channels);
    ByteRuns elements = {window_address(launch->buffers[buffer].window) + shape_offset(shape, first),
                         element_size(shape->type), shape->strides.channel, channels};
    AccessQuery query = where ? *where : (AccessQuery){0};
    query.writes_only = true;
    if (!collect(launch, trace, &query, elements, details, error)) return false;
    size_t kept = 0;
    for (size_t i = 0; i < details->accesses.count; i++)
        if (!fault_drops_access(details->accesses.items[i].fault))
            details->accesses.items[kept++] = details->accesses.items[i];
    details->accesses.count = kept;
    return true;
}

void details_release(Details *details)
{
    free(details->accesses.items);
    *details = (Details){0};
}
