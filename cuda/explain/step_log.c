// Each warp has a list of words. An entry is a LogHeader, and then the same number of words for each lane that executed
// the instruction and is kept. A block that does not fit is run again, keeping one warp, and then one thread.
// So is one that is slow; and then, if a warp can run without the others, it does.
#include "cuda/explain/step_log.h"

#include "cuda/checks/replay.h"

enum {
    MOST_WORDS = 8 << 20,
    MOST_EVENTS = 1 << 25,  // about a second
    QUICK_EVENTS = 1 << 16, // a few milliseconds
    MOST_UNDONE = 1 << 18,
    MOST_WARPS = 32,
    DONE_BIT = 1 << 30,
    ADDRESS_WORDS = 2,
};

typedef struct {
    uint32_t instruction; // with DONE_BIT
    uint32_t lanes, skipped, faulty, unset;
} LogHeader;

enum { HEADER_WORDS = sizeof(LogHeader) / sizeof(uint32_t) };

typedef struct {
    uint8_t *at;
    uint32_t size;
    uint8_t bytes[SECTOR_BYTES];
} OverwrittenBytes;

typedef enum { KEEPS_BLOCK, KEEPS_WARP, KEEPS_THREAD } LogReach;

struct StepLog {
    const KernelOutline *outline;
    const Launch *launch;
    Trace trace;
    uint8_t *stepped;
    Replayer *replayer;  // kept from run to run, since it may have copied large buffers
    GArray *overwritten; // what this run's stores replaced, to put it back
    GHashTable *set;     // the addresses of the bytes that it has set; NULL unless an output depends on unset memory

    bool has_independent_warps; // none can see what another does, so one may run alone
    LogReach reach;
    bool is_valid;
    ThreadPlace wanted;
    GArray *words[MOST_WARPS];
    uint32_t last_entry[MOST_WARPS], entry_counts[MOST_WARPS];
    size_t word_count, event_count;
    bool is_full, is_cut_short;
    const atomic_bool *cancel;
};

static uint32_t words_for(uint32_t bytes)
{
    return (bytes + 3) / 4;
}

static uint32_t loaded_words(const Instruction *instruction)
{
    return instruction_gives_loaded_value(instruction) ? words_for(instruction->size) : 0;
}

static uint32_t lane_words(const KernelOutline *outline, uint32_t index, bool is_done)
{
    const Instruction *instruction = &outline->kernel->instructions[index];
    if (is_done) return loaded_words(instruction) + 2 * outline->instructions[index].binding_count;
    if (!instruction_is_access(instruction)) return 0;
    if (instruction->opcode == OPCODE_TEX) return ADDRESS_WORDS + TEXEL_AXES;
    return ADDRESS_WORDS + (instruction->role == ROLE_STORE ? words_for(instruction->size) : 0);
}

static uint32_t kept_lanes(const StepLog *log, uint32_t warp)
{
    if (log->reach != KEEPS_BLOCK && warp != log->wanted.warp) return 0;
    return log->reach == KEEPS_THREAD ? 1U << log->wanted.lane : UINT32_MAX;
}

static void write_lane(const KernelOutline *outline, const Event *event, uint32_t lane, uint32_t *words)
{
    const Instruction *instruction = &outline->kernel->instructions[event->instruction];
    if (event->kind == EVENT_STEP) {
        uint64_t address = event_operand(event, &instruction->base, TYPE_U64, lane) + instruction->offset;
        if (instruction->base.kind == OPERAND_REGISTER && type_bits(instruction->base.type) == 32)
            address = (uint32_t)address;
        memcpy(words, &address, sizeof address);
        if (instruction->role == ROLE_STORE) event_stored_bytes(event, lane, (uint8_t *)(words + ADDRESS_WORDS));
        for (uint32_t axis = 0; instruction->opcode == OPCODE_TEX && axis < TEXEL_AXES; axis++)
            words[ADDRESS_WORDS + axis] = (uint32_t)event_operand(
                event, &instruction->operands[1 + axis], texel_coordinate_type(instruction->texel, axis), lane);
        return;
    }
    // A load's destination stands where a store's source does.
    if (instruction_gives_loaded_value(instruction)) event_stored_bytes(event, lane, (uint8_t *)words);
    words += loaded_words(instruction);
    const OutlinedInstruction *at = &outline->instructions[event->instruction];
    for (size_t i = 0; i < at->binding_count; i++) {
        uint64_t bits = event_register(event, outline->map->bindings[at->first_binding + i].reg, lane);
        memcpy(words + 2 * i, &bits, sizeof bits);
    }
}

static void add_entry(StepLog *log, const Event *event, uint32_t warp)
{
    bool is_done = event->kind == EVENT_STEP_DONE;
    const OutlinedInstruction *at = &log->outline->instructions[event->instruction];
    uint32_t kept = kept_lanes(log, warp), lanes = event->lanes & kept;
    if (!(is_done ? at->logs_done : at->logs_step) || !(lanes | (event->skipped & kept))) return;
    uint32_t width = lane_words(log->outline, event->instruction, is_done);
    uint32_t count = HEADER_WORDS + width * (uint32_t)__builtin_popcount(lanes);
    log->word_count += count;
    log->is_full = log->word_count > MOST_WORDS;
    if (log->is_full) return;

    GArray *words = log->words[warp];
    log->last_entry[warp] = words->len;
    log->entry_counts[warp]++;
    g_array_set_size(words, words->len + count);
    uint32_t *to = &g_array_index(words, uint32_t, log->last_entry[warp]);
    LogHeader header = {event->instruction | (is_done ? DONE_BIT : 0), lanes, event->skipped & kept, 0, 0};
    memcpy(to, &header, sizeof header);
    to += HEADER_WORDS;
    for (uint32_t rest = width ? lanes : 0; rest; rest &= rest - 1, to += width)
        write_lane(log->outline, event, lowest_bit(rest), to);
}

static bool starts_unset(const StepLog *log, const Event *event, uint64_t offset)
{
    uint32_t buffer = launch_buffer_at(log->launch, event->origin);
    return event->space == SPACE_SHARED ||
           (buffer != NO_BUFFER && buffer_starts_unset(&log->launch->buffers[buffer], offset));
}

// Gives the lanes that read only unset bytes. The extern shared arrays have several addresses, but one place.
static uint32_t follow_unset(StepLog *log, const Event *event, uint32_t dropped)
{
    uint64_t origin = event->space == SPACE_SHARED ? event->place + 1 : event->origin;
    uint32_t lanes = 0;
    EACH_EVENT_LANE (lane, event) {
        uint64_t first = event_offset(event, lane);
        uint32_t unset = 0;
        for (uint64_t offset = first; offset - first < event->size && !(dropped >> lane & 1); offset++) {
            if (!starts_unset(log, event, offset)) continue;
            unset += !g_hash_table_contains(log->set, GSIZE_TO_POINTER(origin + offset));
            if (event->access != ACCESS_LOAD) g_hash_table_add(log->set, GSIZE_TO_POINTER(origin + offset));
        }
        if (unset == event->size) lanes |= 1U << lane;
    }
    return lanes;
}

static void note_access(StepLog *log, const Event *event, uint32_t warp)
{
    uint32_t dropped = 0;
    EACH_EVENT_LANE (lane, event) {
        if (fault_drops_access(event_fault(event, lane))) {
            dropped |= 1U << lane;
        } else if (event->access != ACCESS_LOAD && event->window && event->window->writable &&
                   log->overwritten->len < MOST_UNDONE) {
            OverwrittenBytes old = {event->window->data + event_offset(event, lane), .size = event->size};
            memcpy(old.bytes, old.at, old.size);
            g_array_append_val(log->overwritten, old);
        }
    }
    uint32_t unset = log->set ? follow_unset(log, event, dropped) : 0;
    if (log->outline->kernel->instructions[event->instruction].role == ROLE_STORE || event->texture) unset = 0;
    if (!((dropped | unset) & kept_lanes(log, warp)) || !log->words[warp]->len) return;
    LogHeader *last = (LogHeader *)&g_array_index(log->words[warp], uint32_t, log->last_entry[warp]);
    if (last->instruction != event->instruction) return;
    last->faulty |= dropped;
    last->unset |= unset;
}

static bool hear(const Event *event)
{
    StepLog *log = event->launch_state;
    uint32_t warp = (event->first_thread - event->block * event->block_threads) / WARP_SIZE;
    if (event->kind == EVENT_ACCESS)
        note_access(log, event, warp);
    else if (!log->is_full)
        add_entry(log, event, warp);
    log->is_full |= log->reach == KEEPS_BLOCK && log->event_count > QUICK_EVENTS;
    log->is_cut_short = log->is_full || ++log->event_count > MOST_EVENTS;
    return !log->is_cut_short && !was_cancelled(log->cancel);
}

static void undo_stores(StepLog *log)
{
    for (guint i = log->overwritten->len; i-- > 0;) {
        const OverwrittenBytes *old = &g_array_index(log->overwritten, OverwrittenBytes, i);
        memcpy(old->at, old->bytes, old->size);
    }
    if (log->overwritten->len == MOST_UNDONE) g_clear_pointer(&log->replayer, replayer_close);
    g_array_set_size(log->overwritten, 0);
}

static bool run_block(StepLog *log, Error *error)
{
    for (size_t i = 0; i < MOST_WARPS; i++) {
        g_array_unref(log->words[i]); // rather than emptied, so that the warps' capacities do not add up
        log->words[i] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        log->entry_counts[i] = 0;
    }
    if (log->set) g_hash_table_remove_all(log->set);
    log->word_count = log->event_count = 0;
    log->is_valid = log->is_full = log->is_cut_short = false;
    if (!log->replayer) log->replayer = replayer_open(log->launch, &log->trace, NULL, error);
    if (!log->replayer) return false;
    bool stopped = false;
    Replay replay = {
        hear,
        {UINT32_MAX, log->set ? 1U << SMALL_SHARED : 0, .faults = 1, .kinds = 1U << EVENT_STEP | 1U << EVENT_STEP_DONE},
        log,
        .stepped = log->stepped,
        .blocks = &log->wanted.block_number,
        .block_count = 1,
        .stopped = &stopped,
        .idle_warps = log->has_independent_warps && log->reach != KEEPS_BLOCK ? ~(1U << log->wanted.warp) : 0};
    bool ran = replayer_run(log->replayer, &replay, error);
    undo_stores(log);
    log->is_cut_short |= stopped;
    log->is_valid = ran && (!was_cancelled(log->cancel) || FAIL(error, "cancelled"));
    return log->is_valid;
}

bool step_log_follow(StepLog *log, uint32_t thread, const atomic_bool *cancel, StepReader *reader, Error *error)
{
    ThreadPlace place = launch_place(log->launch, thread);
    uint64_t work = 0;
    if (!log->is_valid || place.block_number != log->wanted.block_number ||
        !(kept_lanes(log, place.warp) >> place.lane & 1)) {
        log->wanted = place;
        log->cancel = cancel;
        for (;; log->reach++) {
            if (!run_block(log, error)) return false;
            work += log->event_count;
            if (!log->is_full || log->reach == KEEPS_THREAD) break;
        }
    }
    const GArray *words = log->words[place.warp];
    const uint32_t *start = (const uint32_t *)words->data;
    *reader = (StepReader){log->outline,
                           start,
                           words->len ? start + words->len : start,
                           place.lane,
                           log->is_cut_short,
                           work + log->entry_counts[place.warp]};
    return true;
}

bool step_reader_next(StepReader *reader, ThreadStep *step)
{
    while (reader->at != reader->end) {
        const LogHeader *header = (const LogHeader *)reader->at;
        uint32_t index = header->instruction & (DONE_BIT - 1), own = 1U << reader->lane;
        bool is_done = header->instruction & DONE_BIT;
        size_t width = lane_words(reader->outline, index, is_done);
        const uint32_t *words =
            reader->at + HEADER_WORDS + width * (size_t)__builtin_popcount(header->lanes & (own - 1));
        reader->at += HEADER_WORDS + width * (size_t)__builtin_popcount(header->lanes);
        if (!((header->lanes | header->skipped) & own)) continue;

        *step = (ThreadStep){index, is_done, .is_guarded_off = header->skipped & own, .is_faulty = header->faulty & own,
                             .is_unset = header->unset & own};
        if (step->is_guarded_off || !width) return true;
        const Instruction *instruction = &reader->outline->kernel->instructions[index];
        if (is_done) {
            step->bytes = instruction_gives_loaded_value(instruction) ? (const uint8_t *)words : NULL;
            step->bound = (const uint8_t *)(words + loaded_words(instruction));
        } else {
            memcpy(&step->address, words, sizeof step->address);
            step->bytes = instruction->role == ROLE_STORE ? (const uint8_t *)(words + ADDRESS_WORDS) : NULL;
            if (instruction->opcode == OPCODE_TEX)
                memcpy(step->coordinates, words + ADDRESS_WORDS, sizeof step->coordinates);
        }
        return true;
    }
    return false;
}

StepLog *step_log_new(const KernelOutline *outline, const Launch *launch, const Trace *trace)
{
    StepLog *log = g_new0(StepLog, 1);
    log->outline = outline;
    log->launch = launch;
    // Without the optimiser a kernel reads back what it has stored, so every store must be carried out.
    memcpy(log->trace.tally.touched, trace->tally.touched, sizeof trace->tally.touched);
    if (outline->kernel->source_map) log->trace.tally.touched[ACCESS_LOAD] = UINT32_MAX;
    const Tally *tally = &trace->tally;
    log->has_independent_warps =
        !(tally_written(tally) & tally->touched[ACCESS_LOAD]) && !kernel_has_role(outline->kernel, ROLE_ATOMIC) &&
        !kernel_has_role(outline->kernel, ROLE_BARRIER) && !outline->kernel->shared_bytes && !launch->shared_bytes;
    for (uint32_t i = 0; i < launch->buffer_count && !log->set; i++)
        if (trace->buffers[i].flawed[FLAW_FROM_UNSET].count) log->set = g_hash_table_new(NULL, NULL);
    log->overwritten = g_array_new(FALSE, FALSE, sizeof(OverwrittenBytes));
    for (size_t i = 0; i < MOST_WARPS; i++) log->words[i] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    log->stepped = g_new(uint8_t, outline->kernel->instruction_count);
    for (uint32_t i = 0; i < outline->kernel->instruction_count; i++) {
        const Instruction *instruction = &outline->kernel->instructions[i];
        bool closes_loop = instruction->role == ROLE_BRANCH && instruction->target <= i; // so that every loop is heard
        log->stepped[i] = outline->instructions[i].logs_step || outline->instructions[i].logs_done || closes_loop;
    }
    return log;
}

void step_log_free(StepLog *log)
{
    if (!log) return;
    replayer_close(log->replayer);
    g_array_unref(log->overwritten);
    for (size_t i = 0; i < MOST_WARPS; i++) g_array_unref(log->words[i]);
    g_clear_pointer(&log->set, g_hash_table_unref);
    g_free(log->stepped);
    g_free(log);
}
