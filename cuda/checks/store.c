#include "cuda/checks/store.h"

#include <string.h>

enum { ALIGNMENT = 512 };

// The largest cells that every store covers whole and that no line's end cuts.
static uint32_t cell_shift_of(const Kernel *kernel, const Shape *shape)
{
    uint64_t sizes = SECTOR_BYTES | shape_pitch(shape) | shape_line_bytes(shape);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *instruction = &kernel->instructions[i];
        if ((instruction->role == ROLE_STORE || instruction->role == ROLE_ATOMIC) && instruction->space <= SPACE_GLOBAL)
            sizes |= instruction->size;
    }
    return (uint32_t)MAX(__builtin_ctzll(sizes), __builtin_ctz(element_size(shape->type)));
}

TraceBufferLayout trace_buffer_layout(const Launch *launch, uint32_t shown)
{
    const Shape *shape = &launch->buffers[shown].shape;
    uint64_t warps = dim3_volume(launch->grid) * launch_warps_per_block(launch);
    TraceBufferLayout layout = {.cell_shift = cell_shift_of(launch->kernel, shape)};
    layout.owners = round_up(shape_bytes(shape), ALIGNMENT);
    layout.pyramid = layout.owners + round_up((shape_bytes(shape) >> layout.cell_shift) * sizeof(uint32_t), ALIGNMENT);
    layout.warps = layout.pyramid + round_up(pyramid_start(shape, shape->depth), ALIGNMENT);
    layout.size = layout.warps + round_up(warps * sizeof(WarpTally), ALIGNMENT);
    return layout;
}

uint32_t store_guess_writable(const Launch *launch, const TraceOptions *options)
{
    uint32_t writable = options->with_trace_buffer ? 1U << options->shown : 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].must_be_filled || launch->buffers[i].expected) writable |= 1U << i;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        uint64_t address;
        if (!parameter->stored || parameter->size != sizeof address) continue;
        memcpy(&address, launch->arguments + parameter->offset, sizeof address);
        writable |= 1U << launch_buffer_at(launch, address);
    }
    return writable & ~(1U << NO_BUFFER);
}

static void release(const Backend *backend, BackendMemory *allocation)
{
    if (allocation->memory) backend->release(allocation->memory, allocation->size);
    *allocation = (BackendMemory){0};
}

static bool reserve(const Backend *backend, BackendMemory *allocation, size_t size, Error *error)
{
    if (allocation->memory && size <= allocation->size && allocation->size <= 2 * size + (1 << 20)) return true;
    release(backend, allocation);
    *allocation = (BackendMemory){.memory = backend->allocate(size, error), .size = size, .fresh = true};
    return allocation->memory;
}

static bool reserve_zeros(const Backend *backend, BackendMemory *allocation, size_t size, Error *error)
{
    if (!reserve(backend, allocation, size, error)) return false;
    bool fresh = allocation->fresh;
    allocation->fresh = false;
    return fresh || backend->clear(allocation->memory, size, error);
}

// Makes a blob readable by the back end. `readable` is NULL for no blob.
static bool mirror(const Backend *backend, BackendMemory *allocation, const Blob *blob, const uint8_t **readable,
                   Error *error)
{
    if (!blob || !backend->has_own_memory) {
        release(backend, allocation);
        *readable = blob ? blob->data : NULL;
        return true;
    }
    if (allocation->holds != blob->id) {
        allocation->holds = 0;
        if (!reserve(backend, allocation, blob->size, error) ||
            !backend->copy(allocation->memory, blob->data, blob->size, error))
            return false;
        allocation->holds = blob->id;
    }
    *readable = allocation->memory;
    return true;
}

static bool prepare_read_only(const Backend *backend, BufferStore *buffer, Error *error)
{
    buffer->owners = NULL;
    if (buffer->start)
        release(backend, &buffer->trace_buffer);
    else if (!reserve_zeros(backend, &buffer->trace_buffer, buffer->bytes, error))
        return false;
    buffer->data = buffer->start ? (uint8_t *)buffer->start : buffer->trace_buffer.memory;
    return true;
}

static bool prepare_writable(const Backend *backend, BufferStore *buffer, uint8_t *mapped, Error *error)
{
    const TraceBufferLayout *layout = &buffer->layout;
    if (mapped)
        release(backend, &buffer->trace_buffer);
    else if (!reserve(backend, &buffer->trace_buffer, layout->size, error))
        return false;
    buffer->data = mapped ? mapped : buffer->trace_buffer.memory;
    buffer->owners = (uint32_t *)(buffer->data + layout->owners);
    uint64_t copied = buffer->start ? buffer->bytes : 0;
    bool fresh = buffer->trace_buffer.fresh;
    buffer->trace_buffer.fresh = false;
    return (!copied || backend->copy(buffer->data, buffer->start, copied, error)) &&
           (fresh || backend->clear(buffer->data + copied, layout->size - copied, error));
}

static bool prepare_buffer(Store *store, const Launch *launch, const TraceOptions *options, uint32_t index,
                           bool writable, Error *error)
{
    const Backend *backend = store->backend;
    const Buffer *wanted = &launch->buffers[index];
    BufferStore *buffer = &store->buffers[index];
    bool shown = options->with_trace_buffer && options->shown == index;
    buffer->bytes = shape_bytes(&wanted->shape);
    buffer->layout = trace_buffer_layout(launch, index);
    if (!shown) buffer->layout.size = buffer->layout.pyramid;
    if (!mirror(backend, &buffer->contents, wanted->contents, &buffer->start, error) ||
        !mirror(backend, &buffer->expected, wanted->expected, &buffer->expectation, error) ||
        !(writable ? prepare_writable(backend, buffer, shown ? options->mapped_trace_buffer : NULL, error)
                   : prepare_read_only(backend, buffer, error)))
        return false;
    Window *window = &store->table.windows[wanted->window];
    window->data = buffer->data;
    window->owners = buffer->owners;
    window->cell_shift = buffer->layout.cell_shift;
    return true;
}

static uint64_t variable_place(const Kernel *kernel, uint32_t variable)
{
    uint64_t place = 0;
    for (uint32_t i = kernel->small_variable_count; i < variable; i++)
        place += round_up(kernel->variables[i].size, SECTOR_BYTES);
    return place;
}

uint8_t *store_variable(const Store *store, const Kernel *kernel, uint32_t variable)
{
    return store->variables.memory + variable_place(kernel, variable);
}

static bool prepare_variables(Store *store, const Launch *launch, Error *error)
{
    const Kernel *kernel = launch->kernel;
    if (kernel->variable_count == kernel->small_variable_count) return true;
    if (!reserve_zeros(store->backend, &store->variables, variable_place(kernel, kernel->variable_count) + 1, error))
        return false;
    for (uint32_t i = kernel->small_variable_count; i < kernel->variable_count; i++) {
        uint8_t *data = store_variable(store, kernel, i);
        Bytes start = variable_start(launch, i);
        window_of_variable(&store->table, &kernel->variables[i])->data = data;
        if (start.size && !store->backend->copy(data, start.data, start.size, error)) return false;
    }
    return true;
}

static void release_buffers_from(Store *store, uint32_t first)
{
    for (BufferStore *buffer = &store->buffers[first]; buffer < &store->buffers[LIMIT_BUFFERS]; buffer++) {
        BackendMemory *all[] = {&buffer->trace_buffer, &buffer->contents, &buffer->expected, &buffer->races};
        for (size_t i = 0; i < COUNT_OF(all); i++) release(store->backend, all[i]);
        *buffer = (BufferStore){0};
    }
}

bool store_prepare(Store *store, const Launch *launch, const TraceOptions *options, uint32_t writable, Error *error)
{
    release_buffers_from(store, launch->buffer_count);
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (!prepare_buffer(store, launch, options, i, writable >> i & 1, error)) return false;
    return prepare_variables(store, launch, error);
}

bool store_prepare_races(Store *store, const Launch *launch, uint32_t raced, Error *error)
{
    const Backend *backend = store->backend;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        BufferStore *buffer = &store->buffers[i];
        if (!buffer->owners) continue;
        if (!(buffer->start ? backend->copy(buffer->data, buffer->start, buffer->bytes, error)
                            : backend->clear(buffer->data, buffer->bytes, error)))
            return false;
        if (!(raced >> i & 1)) continue;
        size_t size = (buffer->bytes >> buffer->layout.cell_shift) * sizeof(RaceRecord);
        if (!reserve_zeros(backend, &buffer->races, size, error)) return false;
        store->table.windows[launch->buffers[i].window].races = (RaceRecord *)buffer->races.memory;
    }
    return prepare_variables(store, launch, error);
}

void store_release(Store *store)
{
    release_buffers_from(store, 0);
    release(store->backend, &store->variables);
}
