#include "cuda/checks/store.h"

#include <string.h>

#include "cuda/base/revisions.h"
#include "cuda/checks/heap_memory.h"
#include "cuda/launch/pointer_fields.h"

// In a series, memory that a launch has no use for is kept for those that follow.
enum { MOST_IDLE_RUNS = 8, MOST_IDLE_BYTES = 64 << 20 };

uint32_t store_guess_writable(const Launch *launch, const TraceOptions *options)
{
    uint32_t writable = options->with_trace_buffer ? 1U << options->shown : 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].must_be_filled || launch->buffers[i].expected) writable |= 1U << i;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        if (parameter->stored) writable |= 1U << launch_buffer_at(launch, launch_field_bits(launch, parameter));
    }
    return writable & ~(1U << NO_BUFFER);
}

// Zeros where `from` is NULL.
static bool copy_span(const Backend *backend, uint8_t *to, const uint8_t *from, ByteSpan span, Error *error)
{
    if (!byte_span_size(span)) return true;
    return from ? backend->copy(to + span.start, from + span.start, byte_span_size(span), error)
                : backend->clear(to + span.start, byte_span_size(span), error);
}

// Makes a blob readable by the back end. `readable` is NULL for no blob.
static bool mirror(const Backend *backend, BackendMemory *held, const Blob *blob, const uint8_t **readable,
                   Error *error)
{
    if (!blob || !backend->has_own_memory) {
        backend_memory_release(backend, held);
        *readable = blob ? blob->data : NULL;
        return true;
    }
    if (!backend_memory_reserve(backend, held, blob->size, error)) return false;
    ByteSpan stale = blob_difference(blob, held->holds);
    held->holds = 0;
    if (!copy_span(backend, held->memory, blob->kept ? blob->kept : blob->data, stale, error)) return false;
    held->holds = blob->id;
    *readable = held->memory;
    return true;
}

static bool prepare_read_only(const Backend *backend, BufferStore *buffer, bool in_series, Error *error)
{
    buffer->owners = NULL;
    if (!buffer->start) {
        buffer->trace_buffer.holds = 0;
        if (!backend_memory_reserve_zeros(backend, &buffer->trace_buffer, buffer->bytes, error)) return false;
    } else if (!in_series || buffer->bytes > MOST_IDLE_BYTES) {
        backend_memory_release(backend, &buffer->trace_buffer);
    }
    buffer->data = buffer->start ? (uint8_t *)buffer->start : buffer->trace_buffer.memory;
    return true;
}

static bool prepare_writable(const Store *store, BufferStore *buffer, const Shape *shape, uint8_t *mapped, Error *error)
{
    const Backend *backend = store->backend;
    const TraceBufferLayout *layout = &buffer->layout;
    if (mapped)
        backend_memory_release(backend, &buffer->trace_buffer);
    else if (!backend_memory_reserve(backend, &buffer->trace_buffer, layout->size, error))
        return false;
    buffer->data = mapped ? mapped : buffer->trace_buffer.memory;
    buffer->owners = store->start == START_WITHOUT_OWNERS ? NULL : (uint32_t *)(buffer->data + layout->owners);
    uint64_t copied = buffer->start ? buffer->bytes : 0;
    bool fresh = buffer->trace_buffer.fresh;
    buffer->trace_buffer.fresh = false;
    if (store->start != START_CLEARED && shape_pitch(shape) == shape_line_bytes(shape))
        return layout->size == layout->pyramid ||
               backend->clear(buffer->data + layout->pyramid, layout->size - layout->pyramid, error);
    return (!copied || backend->copy(buffer->data, buffer->start, copied, error)) &&
           (fresh || backend->clear(buffer->data + copied, layout->size - copied, error));
}

// Where the last launch stored little, only that is undone, and the rest is brought up to date.
static bool prepare_in_series(Store *store, uint32_t index, const Buffer *wanted, Error *error)
{
    const Blob *contents = wanted->contents;
    BufferStore *buffer = &store->buffers[index];
    ByteSpan stored = store->stored[index];
    uint64_t held = buffer->trace_buffer.holds;
    uint32_t shift = buffer->layout.cell_shift;
    buffer->trace_buffer.holds = 0;
    if (contents && held && buffer->used_bytes == buffer->bytes && buffer->used_shift == shift) {
        buffer->data = buffer->trace_buffer.memory;
        buffer->owners = (uint32_t *)(buffer->data + buffer->layout.owners);
        ByteSpan stale = byte_spans_join(blob_difference(contents, held), stored);
        ByteSpan owners = {(stored.start >> shift) * sizeof(uint32_t),
                           divide_up(stored.end, 1U << shift) * sizeof(uint32_t)};
        stale = (ByteSpan){MIN(stale.start, buffer->bytes), MIN(stale.end, buffer->bytes)};
        if (!copy_span(store->backend, buffer->data, buffer->start, stale, error) ||
            !copy_span(store->backend, (uint8_t *)buffer->owners, NULL, owners, error))
            return false;
    } else if (!prepare_writable(store, buffer, &wanted->shape, NULL, error)) {
        return false;
    }
    store->stored[index] = (ByteSpan){0};
    buffer->trace_buffer.holds = contents ? contents->id : 0;
    buffer->used_bytes = buffer->bytes;
    buffer->used_shift = shift;
    return true;
}

static bool prepare_buffer(Store *store, const Launch *launch, const TraceOptions *options, uint32_t index,
                           bool writable, Error *error)
{
    const Backend *backend = store->backend;
    const Buffer *wanted = &launch->buffers[index];
    BufferStore *buffer = &store->buffers[index];
    bool shown = trace_options_show(options, index);
    buffer->bytes = shape_bytes(&wanted->shape);
    buffer->layout = trace_buffer_layout(launch, index);
    if (!shown) buffer->layout.size = buffer->layout.pyramid;
    if (store->start == START_BY_PIXELS)
        buffer->layout.cell_shift = MAX(buffer->layout.cell_shift, pixel_cell_shift(&wanted->shape));
    if (!store->notes_stores) buffer->trace_buffer.holds = 0;
    if (!mirror(backend, &buffer->contents, wanted->contents, &buffer->start, error) ||
        !mirror(backend, &buffer->expected, wanted->expected, &buffer->expectation, error))
        return false;
    if (!(!writable ? prepare_read_only(backend, buffer, options->in_series, error)
          : store->notes_stores
              ? prepare_in_series(store, index, wanted, error)
              : prepare_writable(store, buffer, &wanted->shape, shown ? options->mapped_trace_buffer : NULL, error)))
        return false;
    Window *window = &store->table.windows[wanted->window];
    window->data = buffer->data;
    window->owners = buffer->owners;
    window->writable = writable;
    window->cell_shift = buffer->layout.cell_shift;
    return true;
}

uint8_t *store_variable(const Store *store, const Kernel *kernel, uint32_t variable)
{
    return store->variables.memory + device_variable_place(kernel, variable);
}

static bool prepare_variables(Store *store, const Launch *launch, Error *error)
{
    const Kernel *kernel = launch->kernel;
    if (kernel->variable_count == kernel->small_variable_count) return true;
    if (!backend_memory_reserve_zeros(store->backend, &store->variables,
                                      device_variable_place(kernel, kernel->variable_count) + 1, error))
        return false;
    for (uint32_t i = kernel->small_variable_count; i < kernel->variable_count; i++) {
        Window *window = window_of_variable(&store->table, &kernel->variables[i]);
        Bytes start = variable_start(launch, i);
        window->data = store->variables.memory + window->place;
        if (start.size && !store->backend->copy(window->data, start.data, start.size, error)) return false;
    }
    return heap_memory_prepare(store->backend, &store->heap, launch, &store->table, error);
}

static void release_buffers_from(Store *store, uint32_t first, bool in_series)
{
    for (BufferStore *buffer = &store->buffers[first]; buffer < &store->buffers[LIMIT_BUFFERS]; buffer++) {
        if (in_series && buffer->idle <= MOST_IDLE_RUNS && buffer->bytes <= MOST_IDLE_BYTES) continue;
        BackendMemory *all[] = {&buffer->trace_buffer, &buffer->contents, &buffer->expected};
        for (size_t i = 0; i < COUNT_OF(all); i++) backend_memory_release(store->backend, all[i]);
        *buffer = (BufferStore){0};
        store->stored[buffer - store->buffers] = (ByteSpan){0};
    }
}

// Best is the memory that last served the window; then that which would be given up; then none; then another's.
static int worth_for(const BufferStore *buffer, uint32_t window)
{
    if (buffer->window == window) return 4;
    if (!buffer->window) return 2;
    if (!buffer->idle) return 0; // this launch wants it
    return buffer->idle > MOST_IDLE_RUNS || buffer->bytes > MOST_IDLE_BYTES ? 3 : 1;
}

// Kernels take their buffers in any order, and a loop may swap them.
static void seat_buffers(Store *store, const Launch *launch)
{
    BufferStore *all = store->buffers;
    for (BufferStore *buffer = all; buffer < all + LIMIT_BUFFERS; buffer++)
        buffer->idle = launch_buffer_at(launch, window_address(buffer->window)) == NO_BUFFER ? buffer->idle + 1 : 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        uint32_t window = launch->buffers[i].window, best = i;
        for (uint32_t k = i + 1; k < LIMIT_BUFFERS; k++)
            if (worth_for(&all[k], window) > worth_for(&all[best], window)) best = k;
        BufferStore chosen = all[best];
        ByteSpan stored = store->stored[best];
        all[best] = all[i];
        store->stored[best] = store->stored[i];
        all[i] = chosen;
        store->stored[i] = stored;
        all[i].window = window;
        all[i].idle = 0;
    }
}

bool store_prepare(Store *store, const Launch *launch, const TraceOptions *options, uint32_t writable, Error *error)
{
    g_assert(!options->in_series || !options->with_trace_buffer);
    store->notes_stores = options->in_series && !store->backend->has_own_memory;
    if (options->in_series) seat_buffers(store, launch);
    release_buffers_from(store, launch->buffer_count, options->in_series);
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (!prepare_buffer(store, launch, options, i, writable >> i & 1, error)) return false;
    return prepare_variables(store, launch, error);
}

bool store_restart(Store *store, const Launch *launch, Error *error)
{
    const Backend *backend = store->backend;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        BufferStore *buffer = &store->buffers[i];
        ByteSpan changed = store->notes_stores ? store->stored[i] : (ByteSpan){0, buffer->bytes};
        if (buffer->owners && !copy_span(backend, buffer->data, buffer->start, changed, error)) return false;
    }
    return prepare_variables(store, launch, error);
}

void store_release(Store *store)
{
    release_buffers_from(store, 0, false);
    backend_memory_release(store->backend, &store->variables);
    backend_memory_release(store->backend, &store->heap);
}
