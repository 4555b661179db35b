// What a launch has left in the tracer goes into its allocations. That costs by the bytes that it changed, and on a GPU
// a buffer that has changed throughout stays there.
#include "cuda/capture/device/scatter.h"

#include <string.h>

#include "cuda/capture/device/readback.h"
#include "cuda/capture/device/state.h"

enum { LEAST_KEPT_BYTES = 1 << 18 }; // fewer come back about as fast as they are copied on the GPU

static bool is_as_it_started(const Launch *launch, uint32_t index, const Blob *result)
{
    const Variable *variable = &launch->kernel->variables[index];
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable == index)
            return memcmp(launch->variables[i].contents->data, result->data, result->size) == 0;
    for (size_t i = 0; i < result->size; i++)
        if (result->data[i] != (i < variable->initial_size ? variable->initial[i] : 0)) return false;
    return true;
}

static bool scatter_variable(Device *device, const MemoryBinding *binding, uint32_t index)
{
    const Launch *launch = &binding->record->launch;
    const Variable *variable = &launch->kernel->variables[index];
    Blob *result = blob_create(variable->size, device->error);
    bool read = result && tracer_read_variable(device->options.tracer, index, result->data, device->error);
    if (!read || is_as_it_started(launch, index, result)) {
        blob_release(result);
        return read;
    }
    device->settled = false;
    DeviceSymbol *symbol = device_add_variable(device, binding->module, variable->symbol, variable->size, 0);
    DeviceAllocation *storage = device_variable_storage(device, symbol);
    WrittenBytes changed = {0};
    if (!storage ||
        (storage->host_address && !written_bytes_of_change(storage->contents, result, &changed, device->error))) {
        blob_release(result);
        return false;
    }
    pending_add_launch(device, launch->kernel, storage, changed);
    blob_release(changed.cells);
    allocation_adopt(storage, &device->host, result);
    return true;
}

static bool scatter_span(Device *device, DeviceAllocation *allocation, uint32_t index, ByteSpan span)
{
    Blob *result = blob_create(byte_span_size(span), device->error);
    const uint8_t *before = result ? allocation_bytes(allocation, device->error) : NULL;
    bool done = before && tracer_read_span(device->options.tracer, index, span, result->data, device->error);
    if (done && memcmp(before + span.start, result->data, result->size) != 0) {
        uint8_t *bytes = allocation_edit(allocation, span, device->error);
        if (bytes) memcpy(bytes + span.start, result->data, result->size);
        done = bytes;
        device->settled = false;
    }
    blob_release(result);
    return done;
}

// As in a loop that times a kernel. Its results are worth comparing, since the launches after it may then be skipped.
static bool may_change_nothing(const Device *device, const Record *record)
{
    const Launch *launch = &record->launch, *latest = device->journal.latest ? &device->journal.latest->launch : NULL;
    const Tally *tally = &record->trace.tally;
    return latest && latest->kernel == launch->kernel && !tally->touched[ACCESS_ATOMIC] &&
           !(tally->touched[ACCESS_LOAD] & tally->touched[ACCESS_STORE]) &&
           memcmp(latest->arguments, launch->arguments, launch->kernel->parameter_bytes) == 0;
}

static Blob *read_whole(Device *device, DeviceAllocation *allocation, uint32_t index, uint64_t seen)
{
    Blob *before = allocation->contents;
    Blob *result = blob_fetch(before, device->error) ? blob_create(allocation->size, device->error) : NULL;
    if (!result || !tracer_read_buffer(device->options.tracer, index, result->data, device->error)) {
        blob_release(result);
        return NULL;
    }
    if (before) memcpy(result->data + seen, before->data + seen, allocation->size - seen);
    return result;
}

static bool scatter_contents(Device *device, const MemoryBinding *binding, uint32_t index)
{
    DeviceAllocation *allocation = binding->allocations[index];
    ByteSpan changed = tracer_changed_span(device->options.tracer, index);
    if (!allocation->host_address && byte_span_is_sparse(changed, allocation->size))
        return scatter_span(device, allocation, index, changed);
    uint64_t seen = shape_bytes(&binding->record->launch.buffers[index].shape); // it may end with part of an element
    bool can_stay = !allocation->host_address && seen == allocation->size && seen >= LEAST_KEPT_BYTES &&
                    !may_change_nothing(device, binding->record);
    Blob *result = can_stay ? tracer_keep_buffer(device->options.tracer, index) : NULL;
    if (!result && !(result = read_whole(device, allocation, index, seen))) return false;
    if (allocation_adopt(allocation, &device->host, result)) device->settled = false;
    return true;
}

// Equal for launches that store to the same bytes of a buffer.
static GBytes *stores_key(Device *device, const Launch *launch, uint32_t index)
{
    GByteArray *key = g_byte_array_new();
    const uint64_t buffer[] = {index, shape_bytes(&launch->buffers[index].shape)};
    KEY_APPEND(key, buffer);
    steering_append_key(&device->shapes.steering, launch, false, key);
    return g_byte_array_free_to_bytes(key);
}

// For a buffer that is partly written. The owners are read only where nothing else tells which part.
static bool scatter_init_state(Device *device, const Record *record, uint32_t index, InitMap *init)
{
    const Region *written = &record->trace.buffers[index].written;
    uint64_t bytes = written->count * element_size(record->launch.buffers[index].shape.type);
    if (init_map_is_all(init, INIT_BY_KERNEL)) return true;
    if (bytes && written->first + bytes - bytes / written->count == written->last &&
        !record->trace.tally.buffers[index].faults[FAULT_PADDING_STORE].first)
        return init_map_set(init, written->first, bytes, INIT_BY_KERNEL) || FAIL_NO_MEMORY(device->error);

    g_autoptr(GBytes) key = stores_key(device, &record->launch, index);
    if (init->known_stores && g_bytes_equal(init->known_stores, key)) return true;
    uint32_t cell_shift;
    ByteSpan span = tracer_changed_span(device->options.tracer, index);
    Blob *owners = tracer_read_owners_in(device->options.tracer, index, &span, &cell_shift, device->error);
    bool added = owners && (init_map_add_owners(init, span.start, owners, cell_shift) || FAIL_NO_MEMORY(device->error));
    blob_release(owners);
    g_bytes_unref(init->known_stores);
    init->known_stores = added ? g_steal_pointer(&key) : NULL;
    return added;
}

// Which bytes it wrote: for their init state, and for the host that may read them too early.
static bool scatter_owners(Device *device, const MemoryBinding *binding, uint32_t index)
{
    DeviceAllocation *allocation = binding->allocations[index];
    InitMap *init = &allocation->init;
    WrittenBytes *written = &device->latest_writes[index];
    blob_release(written->cells);
    *written = (WrittenBytes){.area = {0, 0, allocation->size, 1}};
    if (!binding->record->trace.buffers[index].marked[MARK_UNWRITTEN].count)
        return init_map_set(init, 0, init->size, INIT_BY_KERNEL);
    if (!scatter_init_state(device, binding->record, index, init)) return false;
    if (!allocation->host_address) return true;
    uint32_t cell_shift;
    Blob *owners = tracer_read_owners(device->options.tracer, index, &cell_shift, device->error);
    bool noted = owners && written_bytes_of_owners(owners, cell_shift, written, device->error);
    blob_release(owners);
    return noted;
}

static const Region *gaps_of(const Record *record, uint32_t buffer)
{
    return &record->trace.buffers[buffer].marked[MARK_UNWRITTEN];
}

// Launches that each write a different part are taken to be meant so.
static bool refills(const DeviceAllocation *allocation, const Region *gaps)
{
    if (!allocation->writer) return init_map_is_all(&allocation->init, INIT_BY_KERNEL);
    const Region *before = gaps_of(allocation->writer, allocation->writer_buffer);
    return allocation->refilled && before->count == gaps->count && before->first == gaps->first;
}

// A launch that was meant to store, and never did, answers for a buffer that is still wholly undefined.
static bool note_writer(Device *device, const MemoryBinding *binding, uint32_t index)
{
    Record *record = binding->record;
    DeviceAllocation *allocation = binding->allocations[index];
    const InitMap *init = &allocation->init;
    bool stored = record->trace.tally.touched[ACCESS_STORE] >> index & 1;
    bool neglected = record->launch.buffers[index].must_be_filled && init_map_is_all(init, INIT_NEVER);
    bool whole = (tally_written(&record->trace.tally) >> index & 1) && !gaps_of(record, index)->count;
    const ArrayView *view = binding_only_view(binding, index);
    uint64_t written =
        record->trace.buffers[index].written.count * element_size(record->launch.buffers[index].shape.type);
    // A library's own kernel writes what it is asked to, and so has one that fills its slice.
    bool did_its_part = record->launch.kernel->of_library || (view && written >= view->packed_bytes);
    if (stored && !whole && !readback_note_part(device, allocation, &record->trace.buffers[index])) return false;
    if (whole || (!did_its_part && (stored || neglected))) {
        allocation->refilled = !whole && refills(allocation, gaps_of(record, index));
        allocation_set_writer(allocation, !whole && trace_is_complete(&record->trace) ? record : NULL, index);
    }
    allocation->holds_structs = binding->outlines[index].scalar == TYPE_NONE;
    return true;
}

bool binding_scatter(Device *device, const MemoryBinding *binding)
{
    const Launch *launch = &binding->record->launch;
    const uint32_t *touched = binding->record->trace.tally.touched;
    uint32_t written = touched[ACCESS_STORE] | touched[ACCESS_ATOMIC]; // the bit after the buffers' is the variables'
    device->settled = true;
    if (launch_uses_heap(launch) &&
        (written >> NO_BUFFER & 1 || binding->record->trace.tally.heap.flags & HEAP_CHANGED)) {
        device->settled = false;
        g_clear_pointer(&device->heap, blob_release);
        if (!tracer_read_heap(device->options.tracer, &device->heap, device->error)) return false;
    }
    for (uint32_t i = launch->kernel->small_variable_count;
         (written >> NO_BUFFER & 1) && i < launch->kernel->variable_count; i++)
        if (outlives_launch(&launch->kernel->variables[i]) && !scatter_variable(device, binding, i)) return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if ((written >> i & 1) && !(scatter_contents(device, binding, i) && scatter_owners(device, binding, i)))
            return false;
        if (!note_writer(device, binding, i)) return false;
    }
    return true;
}

void binding_queue_accesses(Device *device, const MemoryBinding *binding)
{
    Record *record = binding->record;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        if (record->trace.tally.touched[ACCESS_LOAD] >> i & 1)
            pending_add_reader(device, record, binding->allocations[i]);
        if (tally_written(&record->trace.tally) >> i & 1)
            pending_add_launch(device, record->launch.kernel, binding->allocations[i], device->latest_writes[i]);
    }
}
