#include "tests/support/witness.h"

#include <string.h>

typedef struct {
    uint64_t started; // the block's number plus one
    uint64_t ended, lanes, arrivals;
    uint64_t far[500]; // so that clearing it takes a block more than one turn
} WitnessBlock;

PORTABLE void hear_of_block(const Event *event, WitnessLog *log, WitnessBlock *block)
{
    if (event->kind == EVENT_BLOCK_END) {
        atomic_add64(&log->ends, 1);
        atomic_add64(&block->ended, 1);
        log->block_lanes[event->block] = PEEK(&block->lanes);
        return;
    }
    atomic_add64(&log->starts, 1);
    if (block->lanes || block->far[COUNT_OF(block->far) - 1]++) atomic_add64(&log->out_of_order, 1);
    block->started = event->block + 1;
}

PORTABLE Testimony testimony_of(const Event *event, uint32_t lane, const uint64_t *offsets)
{
    Testimony said;
    memset(&said, 0, sizeof said);
    said.kind = event->kind;
    said.instruction = event->instruction;
    said.lanes = event->lanes;
    said.epoch = event->epoch;
    said.waits = event->waits;
    said.orders_memory = event->orders_memory;
    said.barrier_threads = event->barrier_threads;
    if (event->kind == EVENT_BARRIER_ARRIVE || event->kind == EVENT_BARRIER_PASS)
        said.word = event_barrier(event, lane);
    if (event->kind == EVENT_WARP_ARRIVE || event->kind == EVENT_WARP_PASS) said.word = event_members(event, lane);
    if (event->kind != EVENT_ACCESS) return said;
    said.address = event->origin + event_offset(event, lane);
    said.place = event->place;
    said.space = event->space;
    said.size = event->size;
    said.access = event->access;
    said.fault = event_fault(event, lane);
    said.continues = event->continues;
    for (uint32_t other = 0; other < 32; other++)
        if (event->lanes >> other & 1) said.offset_sum += offsets[other];
    return said;
}

PORTABLE void hear(const Event *event)
{
    WitnessLog *log = (WitnessLog *)event->launch_state;
    WitnessBlock *block = (WitnessBlock *)event->block_state;
    bool started = log->hears_starts && event->kind != EVENT_BLOCK_START;
    if (event_leads(event) && (PEEK(&block->ended) || PEEK(&block->started) != (started ? event->block + 1 : 0)))
        atomic_add64(&log->out_of_order, 1);
    if (event->kind == EVENT_BLOCK_START || event->kind == EVENT_BLOCK_END) {
        hear_of_block(event, log, block);
        return;
    }
    uint64_t offsets[32] = {0};
    if (event->kind == EVENT_ACCESS) event_gather_offsets(event, offsets);
    EACH_EVENT_LANE (lane, event) {
        atomic_add64(&block->lanes, 1);
        if (event->kind == EVENT_BARRIER_ARRIVE) atomic_add64(&block->arrivals, 1);
        if (event->buffer_state && event_fault(event, lane) == FAULT_NONE)
            atomic_add64((uint64_t *)event->buffer_state + (event->place + event_offset(event, lane)) / 4, 1);
        uint32_t thread = event->first_thread + lane;
        if (thread >= WITNESS_THREADS || log->entry_counts[thread] == WITNESS_ENTRIES) continue;
        Testimony *entry = &log->entries[thread][log->entry_counts[thread]++];
        *entry = testimony_of(event, lane, offsets);
        entry->block_arrivals = (uint32_t)PEEK(&block->arrivals);
    }
}

#ifndef __CUDACC__
#include "cuda/compile/workspace.h"
#include "tests/support/support.h"

Witness witness;

static uint64_t word_count(const Launch *launch, uint32_t buffer)
{
    if (buffer == NO_BUFFER) return device_variable_place(launch->kernel, launch->kernel->variable_count) / 4;
    return buffer < launch->buffer_count ? shape_bytes(&launch->buffers[buffer].shape) / 4 : 0;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    *needs =
        (CheckNeeds){.events = witness.filter, .launch_bytes = sizeof(WitnessLog), .block_bytes = sizeof(WitnessBlock)};
    for (uint32_t i = 0; i <= NO_BUFFER; i++)
        if (witness.filter.buffers >> i & 1) needs->buffer_bytes[i] = word_count(launch, i) * sizeof(uint64_t);
    return true;
}

static void prepare(const Launch *launch, void *launch_state)
{
    assert_true(dim3_volume(launch->grid) <= WITNESS_BLOCKS);
    ((WitnessLog *)launch_state)->hears_starts = filter_takes_kind(&witness.filter, EVENT_BLOCK_START);
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    witness.log = *(const WitnessLog *)outcome->launch_state;
    for (uint32_t i = 0; i <= NO_BUFFER; i++) {
        g_clear_pointer(&witness.visits[i], g_array_unref);
        if (!outcome->buffer_states[i]) continue;
        witness.visits[i] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        g_array_append_vals(witness.visits[i], outcome->buffer_states[i], (guint)word_count(outcome->launch, i));
    }
    Finding finding = {.kind = KIND_IDLE, .source.line = (uint32_t)witness.log.ends};
    g_array_append_val(findings, finding);
    return true;
}
#endif

DEFINE_CHECK(witness, hear, .reads_buffer_states = true, .wanted = wanted, .prepare = prepare, .conclude = conclude);

#ifndef __CUDACC__
Blob *test_check_compile(const char *path)
{
    char *source = g_strdup_printf("#include \"%s\"\n", path);
    g_auto(Error) error = {0};
    char *root = g_get_current_dir();
    Workspace *workspace =
        workspace_create(&(CompileOptions){.include_folders = (const char *[]){root}, .include_count = 1}, &error);
    Blob *text = blob_copy_of(source, strlen(source), &error);
    const char *name = workspace && text ? workspace_add_source(workspace, "witness.cu", text, "cu", &error) : NULL;
    const char *words[] = {"-ptx", "-arch=compute_75", "-std=c++17", "-o", "witness.ptx", NULL};
    assert_succeeds(name && workspace_nvcc(workspace, name, words, &error), &error);
    Blob *ptx = workspace_read(workspace, "witness.ptx", &error);
    assert_succeeds(ptx, &error);
    workspace_destroy(workspace);
    blob_release(text);
    g_free(source);
    g_free(root);
    return ptx;
}

Check witness_check(CheckStage stage, bool for_gpu)
{
    static Blob *ptx;
    if (for_gpu && !ptx) ptx = test_check_compile("tests/support/witness.c");
    Check check = check_witness;
    check.stage = stage;
    check.ptx = ptx ? (const char *)ptx->data : NULL;
    return check;
}
#endif
