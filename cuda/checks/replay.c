#include "cuda/checks/replay.h"

#include <string.h>

#include "cuda/base/pages.h"
#include "cuda/base/revisions.h"
#include "cuda/checks/heap_memory.h"
#include "cuda/cpu/cpu.h"
#include "cuda/trace/windows.h"

// Large, but mostly never touched.
typedef struct {
    WindowTable table;
    Tally tally; // only its stops are cleared and read
} ReplayTables;

struct Replayer {
    const Launch *launch;
    ReplayTables *tables;
    GPtrArray *scratch; // of Blob
    Pass pass;
    BackendMemory heap;
    Blob *copies[LIMIT_BUFFERS]; // that go back to spare_copies, once what was `stored` is undone
    ByteSpan stored[LIMIT_BUFFERS];
};

// Left by the last replay, so that a run of small ones does not map and fault in new tables each time.
static _Atomic(ReplayTables *) spare_tables;

// Likewise, of buffers that a program changes a little at a time.
static _Atomic(Blob *) spare_copies[LIMIT_BUFFERS];

static uint8_t *reused_copy(Replayer *replayer, uint32_t buffer, const Blob *contents, Error *error)
{
    Blob *copy = atomic_exchange(&spare_copies[buffer], NULL);
    if (copy && copy->size != contents->size) g_clear_pointer(&copy, blob_release);
    if (!copy && !(copy = blob_create(contents->size, error))) return NULL;
    blob_catch_up(copy, contents);
    replayer->copies[buffer] = copy;
    replayer->pass.stored = replayer->stored;
    return copy->data;
}

static void give_back_copies(Replayer *replayer)
{
    for (uint32_t i = 0; i < replayer->launch->buffer_count; i++) {
        Blob *copy = replayer->copies[i];
        if (!copy) continue;
        ByteSpan span = replayer->stored[i];
        memcpy(copy->data + span.start, replayer->launch->buffers[i].contents->data + span.start, byte_span_size(span));
        blob_release(atomic_exchange(&spare_copies[i], copy));
    }
}

static uint8_t *scratch_copy(Replayer *replayer, size_t size, Bytes start, Error *error)
{
    Blob *blob = blob_create(size, error);
    if (!blob) return NULL;
    g_ptr_array_add(replayer->scratch, blob);
    if (start.size) memcpy(blob->data, start.data, start.size);
    return blob->data;
}

// Stores are carried out only where the kernel might read them back, which spares the other buffers a copy.
static bool give_memory(Replayer *replayer, const Trace *trace, Error *error)
{
    const uint32_t *touched = trace ? trace->tally.touched : NULL;
    uint32_t writable = trace ? tally_written(&trace->tally) & (touched[ACCESS_LOAD] | touched[ACCESS_ATOMIC]) : 0;
    const Launch *launch = replayer->launch;
    const Kernel *kernel = launch->kernel;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Blob *contents = launch->buffers[i].contents;
        if (trace && !blob_fetch(contents, error)) return false;
        Window *window = &replayer->tables->table.windows[launch->buffers[i].window];
        Bytes start = contents && contents->data ? (Bytes){contents->data, window->size} : (Bytes){0};
        window->writable = writable >> i & 1;
        if (start.data && !window->writable)
            window->data = contents->data;
        else if (start.data && contents->ancestors[0].id &&
                 byte_span_is_sparse(contents->ancestors[0].difference, contents->size))
            window->data = reused_copy(replayer, i, contents, error);
        else
            window->data = scratch_copy(replayer, window->size, start, error);
        if (!window->data) return false;
    }
    for (uint32_t i = kernel->small_variable_count; i < kernel->variable_count; i++) {
        Window *window = window_of_variable(&replayer->tables->table, &kernel->variables[i]);
        window->data = scratch_copy(replayer, window->size, variable_start(launch, i), error);
        if (!window->data) return false;
    }
    return heap_memory_prepare(cpu_backend(), &replayer->heap, launch, &replayer->tables->table, error);
}

Replayer *replayer_open(const Launch *launch, const Trace *trace, const atomic_bool *cancel, Error *error)
{
    if (!launch_validate(launch, error)) return NULL;
    ReplayTables *tables = atomic_exchange(&spare_tables, NULL);
    if (!tables) tables = pages_allocate(sizeof *tables);
    if (!tables) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    Replayer *replayer = g_new(Replayer, 1);
    *replayer = (Replayer){launch, tables, g_ptr_array_new_with_free_func((GDestroyNotify)blob_release),
                           .pass = window_table_open(&tables->table, launch)};
    replayer->pass.claims = CLAIMS_NONE;
    replayer->pass.tally = &tables->tally;
    replayer->pass.faults_by_instruction = g_new0(Culprit, launch->kernel->instruction_count);
    replayer->pass.cancel = cancel;
    if (give_memory(replayer, trace, error)) return replayer;
    replayer_close(replayer);
    return NULL;
}

void replayer_close(Replayer *replayer)
{
    if (!replayer) return;
    give_back_copies(replayer);
    g_free(replayer->pass.faults_by_instruction);
    g_ptr_array_unref(replayer->scratch);
    backend_memory_release(cpu_backend(), &replayer->heap);
    window_table_close(&replayer->tables->table, replayer->launch);
    pages_free(atomic_exchange(&spare_tables, replayer->tables), sizeof(ReplayTables));
    g_free(replayer);
}

bool replayer_run(Replayer *replayer, const Replay *replay, Error *error)
{
    Listener listener = {.subscription = {.filter = replay->events, .launch_state = replay->state},
                         .hear = replay->hear,
                         .watches = replay->watches,
                         .watch_count = replay->watch_count};
    Pass pass = replayer->pass;
    pass.listeners = &listener;
    pass.listener_count = 1;
    pass.block_state_bytes = round_up(replay->block_bytes, 16);
    pass.blocks = replay->blocks;
    pass.block_count = replay->block_count;
    pass.in_order = replay->in_order;
    pass.enough = replay->enough;
    pass.shows_registers = replay->reads_registers;
    pass.stepped = replay->stepped;
    pass.idle_warps = replay->idle_warps;
    Offence *stops = pass.tally->stops;
    memset(stops, 0, sizeof pass.tally->stops);
    if (!cpu_execute(&pass, error)) return false;
    if (replay->stopped) *replay->stopped = stops[STOP_RUNAWAY].first || stops[STOP_DEADLOCK].first;
    return !was_cancelled(pass.cancel) || FAIL(error, "cancelled");
}

bool replay_once(const Launch *launch, const Trace *trace, const atomic_bool *cancel, const Replay *replay,
                 Error *error)
{
    Replayer *replayer = replayer_open(launch, trace, cancel, error);
    bool done = replayer && replayer_run(replayer, replay, error);
    replayer_close(replayer);
    return done;
}

Pass replayer_pass(const Replayer *replayer)
{
    return replayer->pass;
}
