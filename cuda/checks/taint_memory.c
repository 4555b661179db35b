// Shared and local bytes keep their taint, and a write to a buffer is a sink. One kind is let off: a struct's padding,
// or a member that is not in use, which is copied along with the rest. It is known by being the same bytes in every
// store that the instruction makes, beside others that are always clean, so such copies are judged at the block's end.
// A struct in a thread's own memory may also hold an array that each thread fills to a different length.
#include "cuda/checks/taint_memory.h"

#include "cuda/ir/dataflow.h"
#include "cuda/trace/device_heap.h"

enum { STRUCT_REACH_BYTES = 512, STRUCT_REACH_INSTRUCTIONS = 256, MOST_ADDITIONS = 8 };

typedef struct {
    uint64_t address;
    uint32_t load;
    uint16_t thread;
    uint8_t bits;
    uint8_t grade : 2, written : 1;
} TaintedByte;

// Stores of one instruction that lie side by side, and in which the same bytes are copies of sources.
typedef struct {
    TaintSink sink;
    uint32_t bytes;
} TaintedCopy;

// One lane's part in an access.
typedef struct {
    TaintedBlock *block;
    TaintedWarp *warp;
    const Event *event;
    const Instruction *at;
    uint32_t lane;
    TaintedByte *bytes; // NULL in a buffer that holds no sources
    Taint base;
} LaneAccess;

bool access_overwrites(const Instruction *access)
{
    return access->role == ROLE_STORE || instruction_has_modifier(access, MOD_EXCH) ||
           instruction_has_modifier(access, MOD_AND);
}

void taint_memory_open(TaintedBlock *block)
{
    block->memory = byte_table_new(sizeof(TaintedByte));
    block->stored = g_new0(StoredBytes, block->kernel->instruction_count);
    block->copies = g_array_new(FALSE, FALSE, sizeof(TaintedCopy));
}

static void write_bytes(TaintedByte *bytes, uint32_t size, Taint taint)
{
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = (TaintedByte){taint.address,    taint.load, taint.thread, (uint8_t)(taint.bits >> 8 * (i % 8)),
                                 taint.grade & 3U, true};
}

static uint32_t find_sources(const LaneAccess *access)
{
    const TaintQuery *query = access->block->run->query;
    const Event *event = access->event;
    if (!filter_takes_place(&(EventFilter){.buffers = query->buffers, .spaces = query->spaces}, event)) return 0;
    uint32_t unwritten = 0;
    for (uint32_t i = 0; i < event->size; i++) unwritten |= (uint32_t)!access->bytes[i].written << i;
    return query->source_bytes(query->context, event, access->lane, unwritten);
}

static Taint read_item(const LaneAccess *access, uint32_t sources, uint32_t item, uint32_t size)
{
    const Event *event = access->event;
    Taint taint = {0};
    for (uint32_t i = 0, byte = item * size; access->bytes && i < size; i++, byte++) {
        const TaintedByte *kept = &access->bytes[byte];
        if (sources >> byte & 1)
            taint = taint_join(
                taint, (Taint){0xffULL << 8 * i, event->origin + event_offset(event, access->lane) + byte,
                               event->instruction, (uint16_t)event_thread_in_block(event, access->lane), TAINT_COPIED});
        else if (kept->bits)
            taint = taint_join(
                taint, (Taint){(uint64_t)kept->bits << 8 * i, kept->address, kept->load, kept->thread, kept->grade});
    }
    return taint;
}

static void set_result(const LaneAccess *access, uint32_t item, Taint taint)
{
    taint = taint_join(taint_spread(access->base, UINT64_MAX), taint);
    if (!taint.bits) return; // the step has made the result clean
    taint.bits = taint_extend(taint.bits, access->at->type);
    taint_set_item(access->block, access->warp, operand_item(access->at->operands, item), access->lane, taint);
}

static void load(const LaneAccess *access)
{
    uint32_t sources = find_sources(access);
    for (uint32_t item = 0; item < access->at->vector; item++)
        set_result(access, item, read_item(access, sources, item, ptx_types[access->at->type].size));
}

// One tap of a fetch. What it reads joins what the other taps have.
static void fetch(const LaneAccess *access)
{
    const Instruction *at = access->at;
    const Texture *texture = access->event->texture;
    uint32_t sources = find_sources(access), size = element_size(texture->type);
    for (uint32_t item = 0; item < at->vector; item++) {
        uint32_t channel = at->texel.kind == TEXEL_GATHER ? at->texel.channel : item;
        Taint read = channel < texture->channels ? read_item(access, sources, channel, size) : (Taint){0};
        Taint before = taint_of_item(access->warp, operand_item(at->operands, item), access->lane);
        set_result(access, item, taint_join(before, taint_spread(read, UINT32_MAX)));
    }
}

// What decides that the lane writes, and where.
static TaintHold find_hold(const LaneAccess *access)
{
    const TaintedWarp *warp = access->warp;
    uint32_t lane = access->lane, instruction = access->event->instruction;
    Taint guard = taint_of_item(warp, &access->at->guard, lane);
    if (access->base.bits) return (TaintHold){access->base, SINK_ADDRESS, instruction};
    if (guard.bits) return (TaintHold){guard, SINK_BRANCH, instruction};
    if (warp->detoured >> lane & 1) return warp->detours[lane];
    return access->event->window && warp->strayed >> lane & 1 ? warp->strays[lane] : (TaintHold){0};
}

static void stray(TaintedWarp *warp, uint32_t lane, TaintHold hold)
{
    if (warp->strayed >> lane & 1) return;
    warp->strayed |= 1U << lane;
    warp->strays[lane] = hold;
}

static TaintSink sink_of(const LaneAccess *access, TaintHold hold)
{
    const Event *event = access->event;
    return (TaintSink){hold.kind,
                       hold.taint,
                       hold.user,
                       event->first_thread + access->lane,
                       event->block_slot,
                       event->window->buffer,
                       event_offset(event, access->lane),
                       event->size};
}

static void report(const TaintedBlock *block, TaintSink sink)
{
    block->run->query->reached(block->run->query->context, &sink);
}

static void keep_copy(TaintedBlock *block, TaintSink sink, uint32_t bytes)
{
    TaintedCopy *last = block->copies->len ? &g_array_index(block->copies, TaintedCopy, block->copies->len - 1) : NULL;
    if (last && last->bytes == bytes && last->sink.user == sink.user && last->sink.buffer == sink.buffer &&
        last->sink.offset + last->sink.size == sink.offset)
        last->sink.size += sink.size;
    else
        g_array_append_vals(block->copies, &(TaintedCopy){sink, bytes}, 1);
}

static Taint stored_item(const LaneAccess *access, uint32_t item)
{
    Taint taint = taint_of_item(access->warp, operand_item(access->at->operands, item), access->lane);
    taint.bits &= taint_bits_of_type(access->at->type);
    return taint;
}

// The shared or local variable in which an access is sound, or NULL.
static const Variable *variable_holding(const Launch *launch, uint64_t address, uint32_t size)
{
    const Variable *variable = small_variable_at(launch->kernel, address);
    if (!variable) return NULL;
    Fault fault = bounds_fault(address - variable->address, variable_size(launch, variable), size, ACCESS_STORE);
    return fault == FAULT_NONE ? variable : NULL;
}

static bool is_from_local_array(const TaintedBlock *block, Taint taint)
{
    const Variable *origin = variable_holding(block->run->launch, taint.address, 1);
    return origin && origin->space == SPACE_LOCAL;
}

// Whether the lane's run of adjacent stores has had a clean byte. A loop that copies a large struct makes such a run.
static bool extend_run(const LaneAccess *access, bool has_clean_byte)
{
    TaintedWarp *warp = access->warp;
    uint64_t address = access->event->origin + event_offset(access->event, access->lane);
    if (address != warp->run_ends[access->lane]) warp->clean_runs &= ~(1U << access->lane);
    warp->clean_runs |= (uint32_t)has_clean_byte << access->lane;
    warp->run_ends[access->lane] = address + access->event->size;
    return warp->clean_runs >> access->lane & 1;
}

static void store_to_buffer(const LaneAccess *access, TaintHold hold)
{
    uint32_t size = ptx_types[access->at->type].size, instruction = access->event->instruction, bytes = 0;
    Taint value = {0};
    for (uint32_t item = 0; item < access->at->vector; item++) {
        Taint taint = stored_item(access, item);
        value = taint_join(value, taint);
        for (uint32_t i = 0; taint.bits && i < size; i++)
            bytes |= (uint32_t)((taint.bits >> 8 * i & 0xff) != 0) << (item * size + i);
    }
    uint32_t clean = ~bytes & (uint32_t)low_bits(access->at->size);
    access->block->stored[instruction].ever_tainted |= bytes;
    access->block->stored[instruction].ever_clean |= clean;
    bool in_clean_run = extend_run(access, clean);
    if (access->bytes) write_bytes(access->bytes, access->at->size, (Taint){0});
    if (hold.taint.bits) report(access->block, sink_of(access, hold));
    if (!bytes) return;
    TaintSink sink = sink_of(access, (TaintHold){value, SINK_VALUE, instruction});
    if (value.grade != TAINT_COPIED)
        report(access->block, sink);
    else if (!in_clean_run || !is_from_local_array(access->block, value))
        keep_copy(access->block, sink, bytes);
    else
        access->block->unsure = access->block->run->query->varying != NULL; // a run hangs on where the stores go
}

// Where the device heap holds sources, it keeps taint as shared memory does: a half-filled list may be copied whole.
static bool writes_to_sink(const LaneAccess *access)
{
    bool in_heap = access->block->kernel->has_heap && access->event->origin == window_address(HEAP_WINDOW);
    return access->event->window && !(in_heap && access->bytes);
}

static void store(const LaneAccess *access)
{
    TaintHold hold = find_hold(access);
    if (writes_to_sink(access)) {
        store_to_buffer(access, hold);
        return;
    }
    if (access->base.bits) stray(access->warp, access->lane, hold);
    uint32_t size = ptx_types[access->at->type].size;
    for (uint32_t item = 0; item < access->at->vector; item++)
        write_bytes(access->bytes + (size_t)item * size, size,
                    taint_join(stored_item(access, item), taint_spread(hold.taint, UINT64_MAX)));
}

static void update(const LaneAccess *access)
{
    const Instruction *at = access->at;
    TaintHold hold = find_hold(access);
    Taint old = read_item(access, find_sources(access), 0, at->size), new = access_overwrites(at) ? (Taint){0} : old;
    for (uint32_t i = 1; i < at->operand_count; i++)
        new = taint_join(new, taint_of_item(access->warp, &at->operands[i], access->lane));
    if (!access_overwrites(at)) new = taint_spread(new, UINT64_MAX);
    if (!writes_to_sink(access)) {
        if (access->base.bits) stray(access->warp, access->lane, hold);
        write_bytes(access->bytes, at->size, taint_join(new, taint_spread(hold.taint, UINT64_MAX)));
    } else {
        if (access->bytes) write_bytes(access->bytes, at->size, (Taint){0});
        if (hold.taint.bits) report(access->block, sink_of(access, hold));
        if (new.bits) report(access->block, sink_of(access, (TaintHold){new, SINK_VALUE, access->event->instruction}));
    }
    taint_set_item(access->block, access->warp, at->operands, access->lane, (Taint){0});
    set_result(access, 0, old);
}

void taint_memory_access(TaintedBlock *block, const Event *event)
{
    LaneAccess access = {.block = block,
                         .warp = tainted_warp(block, event),
                         .event = event,
                         .at = &block->kernel->instructions[event->instruction]};
    bool kept = !event->window || block->run->query->buffers >> event->window->buffer & 1;
    if (!kept && access.at->role == ROLE_LOAD) return;
    EACH_EVENT_LANE (lane, event) {
        if (fault_drops_access(event_fault(event, lane))) continue;
        access.lane = lane;
        access.bytes = kept ? byte_table_at(&block->memory, byte_key_of_access(event, lane)) : NULL;
        access.base = block->tainted_bases >> lane & 1 ? block->bases[lane] : (Taint){0};
        if (event->texture)
            fetch(&access);
        else if (access.at->role == ROLE_LOAD)
            load(&access);
        else if (access.at->role == ROLE_STORE)
            store(&access);
        else
            update(&access);
    }
}

void taint_memory_skip(TaintedBlock *block, const Event *step, uint32_t lane, const Instruction *write, TaintHold hold)
{
    const Launch *launch = block->run->launch;
    uint64_t address;
    bool placed = untaken_way_address(block->way, write, &address);
    if (placed ? window_of(address) != 0 : write->space == SPACE_GLOBAL) {
        TaintSink sink = {hold.kind,        hold.taint, hold.user, step->first_thread + lane,
                          step->block_slot, NO_BUFFER,  0,         0};
        uint32_t buffer = placed ? launch_buffer_at(launch, address) : NO_BUFFER;
        uint64_t offset = (uint64_t)window_offset(address);
        if (buffer != NO_BUFFER && bounds_fault(offset, shape_bytes(&launch->buffers[buffer].shape), write->size,
                                                ACCESS_STORE) == FAULT_NONE) {
            sink.buffer = buffer;
            sink.offset = offset;
            sink.size = write->size;
        }
        report(block, sink);
        return;
    }
    const Variable *variable = placed ? variable_holding(launch, address, write->size) : NULL;
    if (variable) {
        uint64_t key = byte_key(address, variable->space == SPACE_LOCAL, event_thread_in_block(step, lane));
        write_bytes(byte_table_at(&block->memory, key), write->size, taint_spread(hold.taint, UINT64_MAX));
    } else if (write->space != SPACE_LOCAL) { // the maths library's slow paths store to local scratch
        stray(tainted_warp(block, step), lane, hold);
    }
}

// The register that its address is a constant away from, and in `offset` that constant.
static const Operand *root_of_address(const Kernel *kernel, const Instruction *access, uint64_t *offset)
{
    const Operand *root = &access->base;
    *offset = access->offset;
    for (int i = 0; i < MOST_ADDITIONS; i++) {
        const Instruction *writer = dataflow_writer(kernel, root);
        if (!writer || writer->opcode != OPCODE_ADD || writer->operands[2].kind != OPERAND_IMMEDIATE) break;
        *offset += writer->operands[2].bits;
        root = &writer->operands[1];
    }
    return root;
}

// Whether two stores are parts of one assignment.
static bool stores_belong_together(const Kernel *kernel, const Instruction *a, const Instruction *b)
{
    uint64_t a_offset, b_offset;
    const Operand *a_root = root_of_address(kernel, a, &a_offset), *b_root = root_of_address(kernel, b, &b_offset);
    return a_root->kind == b_root->kind && a_root->index == b_root->index && a->source.line == b->source.line &&
           a_offset - b_offset + STRUCT_REACH_BYTES < 2ULL * STRUCT_REACH_BYTES;
}

static bool has_clean_member(const TaintedBlock *block, uint32_t store)
{
    const Kernel *kernel = block->kernel;
    uint32_t end = MIN(store + STRUCT_REACH_INSTRUCTIONS, kernel->instruction_count);
    for (uint32_t i = store - MIN(store, STRUCT_REACH_INSTRUCTIONS); i < end; i++)
        if (block->stored[i].ever_clean & ~block->stored[i].ever_tainted &&
            stores_belong_together(kernel, &kernel->instructions[store], &kernel->instructions[i]))
            return true;
    return false;
}

void taint_memory_judge_copies(const TaintedBlock *block)
{
    uint32_t judged = UINT32_MAX;
    bool in_struct = false;
    for (guint i = 0; i < block->copies->len; i++) {
        const TaintedCopy *copy = &g_array_index(block->copies, TaintedCopy, i);
        if (copy->sink.user != judged) in_struct = has_clean_member(block, copy->sink.user);
        judged = copy->sink.user;
        bool own = !copy->sink.taint.address || is_from_local_array(block, copy->sink.taint);
        bool regular = own || !(copy->bytes & block->stored[judged].ever_clean);
        if (!in_struct || !regular) report(block, copy->sink);
    }
}

void taint_memory_close(TaintedBlock *block)
{
    g_array_unref(block->copies);
    g_free(block->stored);
    byte_table_clear(&block->memory);
}
