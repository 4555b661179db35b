// Details are a listener that runs on the host only. The blocks that a query names run again on the CPU in growing
// batches, each into a log of its own, and the logs are joined in the blocks' order.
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
    AccessList accesses;
    uint32_t requests;
    uint32_t kept[1024 / WARP_SIZE], full_warps; // for requests_per_warp
    bool request_kept;                           // the latest has been counted in `kept`
    bool out_of_memory;
} BlockLog;

// Large, but mostly never touched.
typedef struct {
    WindowTable table;
    Tally tally; // only its stops are cleared and read
} ReplayTables;

typedef struct {
    const Launch *launch;
    AccessQuery query;
    ByteRuns wanted; // none for all
    BlockLog *logs;
    ReplayTables *tables;
    GPtrArray *scratch; // of Blob
} Collector;

// Left by the last query, so that a run of small ones does not map and fault in new tables each time.
static _Atomic(ReplayTables *) spare_tables;

// The launch decides how long a list gets, so growing it can fail.
static bool make_room(AccessList *list, size_t more)
{
    if (list->count + more <= list->capacity) return true;
    size_t capacity = MAX(list->count + more, 2 * list->capacity);
    Access *items = g_try_renew(Access, list->items, capacity);
    if (!items) return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}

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

static void log_lanes(const Collector *collector, const Event *event, BlockLog *log)
{
    AccessList *list = &log->accesses;
    EACH_EVENT_LANE (lane, event) {
        uint32_t thread = event->first_thread + lane;
        uint64_t address = event->origin + event_offset(event, lane);
        if (!is_wanted(collector, thread, address, event->size)) continue;
        if (!make_room(list, 1)) {
            log->out_of_memory = true;
            return;
        }
        list->items[list->count++] =
            (Access){address, thread, event->instruction, log->requests - 1, event->epoch, event_fault(event, lane)};
    }
}

static bool hear(const Event *event)
{
    const Collector *collector = event->launch_state;
    const AccessQuery *query = &collector->query;
    BlockLog *log = &collector->logs[event->block_slot];
    if (!event->continues) {
        log->requests++;
        log->request_kept = false;
    }
    uint32_t *kept = &log->kept[event->first_thread % event->block_threads / WARP_SIZE];
    if (query->writes_only && event->access == ACCESS_LOAD) return true;
    if (query->requests_per_warp && *kept == query->requests_per_warp && !log->request_kept) return true;
    size_t before = log->accesses.count;
    log_lanes(collector, event, log);
    if (log->accesses.count > before && !log->request_kept) {
        log->request_kept = true;
        log->full_warps += ++*kept == query->requests_per_warp;
    }
    return !log->out_of_memory && log->accesses.count <= query->limit &&
           log->full_warps < launch_warps_per_block(collector->launch);
}

static uint8_t *scratch_copy(Collector *collector, size_t size, Bytes start, Error *error)
{
    Blob *blob = blob_create(size, error);
    if (!blob) return NULL;
    g_ptr_array_add(collector->scratch, blob);
    if (start.size) memcpy(blob->data, start.data, start.size);
    return blob->data;
}

// Stores are carried out only where the kernel might read them back, which spares the other buffers a copy.
static bool give_memory(Collector *collector, const Tally *traced, Error *error)
{
    uint32_t writable = tally_written(traced) & (traced->touched[ACCESS_LOAD] | traced->touched[ACCESS_ATOMIC]);
    const Launch *launch = collector->launch;
    const Kernel *kernel = launch->kernel;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Blob *contents = launch->buffers[i].contents;
        Window *window = &collector->tables->table.windows[launch->buffers[i].window];
        Bytes start = contents ? (Bytes){contents->data, window->size} : (Bytes){0};
        window->writable = writable >> i & 1;
        window->data =
            contents && !window->writable ? contents->data : scratch_copy(collector, window->size, start, error);
        if (!window->data) return false;
    }
    for (uint32_t i = kernel->small_variable_count; i < kernel->variable_count; i++) {
        Window *window = window_of_variable(&collector->tables->table, &kernel->variables[i]);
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
    if (!make_room(&details->accesses, count)) return false;
    memcpy(details->accesses.items + had, log->accesses.items, count * sizeof(Access));
    qsort(details->accesses.items + had, count, sizeof(Access), compare_accesses);
    details->accesses.count += count;
    return true;
}

// Runs `count` blocks: the query's from index `first` on, or else those numbered from `first` on.
static bool run_batch(Collector *collector, Pass *pass, size_t first, size_t count, Details *details, Error *error)
{
    const AccessQuery *query = &collector->query;
    uint32_t *blocks = g_new(uint32_t, count);
    collector->logs = g_new0(BlockLog, count);
    for (size_t i = 0; i < count; i++) blocks[i] = query->blocks ? query->blocks[first + i] : (uint32_t)(first + i);
    pass->blocks = blocks;
    pass->block_count = count;
    bool done = cpu_execute(pass, error) && (!query->cancel || !atomic_load(query->cancel) || FAIL(error, "cancelled"));
    for (size_t i = 0; i < count; i++) {
        done = done && (keep_log(&collector->logs[i], query->limit, details) || FAIL_NO_MEMORY(error));
        g_free(collector->logs[i].accesses.items);
    }
    g_free(collector->logs);
    g_free(blocks);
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
    const Offence *stops = collector->tables->tally.stops;
    for (size_t threads = FIRST_BATCH_THREADS; next < end && !details->truncated; threads *= 2) {
        threads = MIN(threads, LAST_BATCH_THREADS);
        size_t count = MIN(end - next, divide_up(threads, round_up(per_block, WARP_SIZE)));
        if (!run_batch(collector, pass, next, count, details, error)) return false;
        next += count;
        details->truncated |= next < end && (stops[STOP_RUNAWAY].first || stops[STOP_DEADLOCK].first);
    }
    return true;
}

static bool replay(Collector *collector, const Trace *trace, Details *details, Error *error)
{
    const Launch *launch = collector->launch;
    ReplayTables *tables = collector->tables;
    memset(tables->tally.stops, 0, sizeof tables->tally.stops);
    EventFilter filter = {.buffers = (1U << LIMIT_BUFFERS) - 1, .faults = true};
    Listener listener = {.subscription = {.filter = filter, .launch_state = collector}, .hear = hear};
    Pass pass = window_table_open(&tables->table, launch);
    pass.claims = CLAIMS_NONE;
    pass.listeners = &listener;
    pass.listener_count = 1;
    pass.tally = &tables->tally;
    pass.faults_by_instruction = g_new0(Culprit, launch->kernel->instruction_count);
    pass.cancel = collector->query.cancel;
    bool done = give_memory(collector, &trace->tally, error) && run_batches(collector, &pass, details, error);
    g_free(pass.faults_by_instruction);
    window_table_close(&tables->table, launch);
    return done;
}

static void release_blob(void *blob)
{
    blob_release(blob);
}

static bool collect(const Launch *launch, const Trace *trace, const AccessQuery *query, ByteRuns wanted,
                    Details *details, Error *error)
{
    *details = (Details){0};
    if (!launch_validate(launch, error)) return false;
    ReplayTables *tables = atomic_exchange(&spare_tables, NULL);
    if (!tables) tables = pages_allocate(sizeof *tables);
    if (!tables) return FAIL_NO_MEMORY(error);
    Collector collector = {launch, *query, wanted, NULL, tables, g_ptr_array_new_with_free_func(release_blob)};
    if (!query->limit) collector.query.limit = DEFAULT_LIMIT;
    bool done = replay(&collector, trace, details, error);
    g_ptr_array_unref(collector.scratch);
    pages_free(atomic_exchange(&spare_tables, tables), sizeof *tables);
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
    g_free(details->accesses.items);
    *details = (Details){0};
}
