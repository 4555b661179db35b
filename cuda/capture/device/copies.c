// Every form of copy and set is a 2D one underneath. It is checked, tells what it can of its allocations' rows, and
// then moves the bytes and their init state a row at a time.
#include "cuda/capture/device/copies.h"

#include <string.h>

#include "cuda/capture/device/copy_checks.h"
#include "cuda/capture/device/readback.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/device/state.h"

static bool on_device(const CopySide *side)
{
    return place_is_on_device(side->place);
}

static uint64_t host_address_of(const CopySide *side)
{
    const DeviceAllocation *allocation = side->place.allocation;
    return allocation ? allocation->host_address + (uint64_t)side->place.offset : side->address;
}

// A 2D copy tells a plain allocation's pitch, and its width too if it covers every row.
static void learn_rows(const MemoryCopy *copy, const CopySide *side)
{
    DeviceAllocation *allocation = side->place.allocation;
    if (!allocation || !copy->has_rows || copy->height == 1 || allocation->rows.allocated || allocation->pool ||
        allocation->kind == MEMORY_ARRAY || allocation->size % side->pitch)
        return;
    bool whole = !side->place.offset && allocation->size / side->pitch == copy->height && 2 * copy->width > side->pitch;
    if (whole || !allocation->rows.pitch)
        allocation->rows = (Rows){side->pitch, whole ? copy->width : side->pitch, false, 0};
}

static bool is_whole(const MemoryCopy *copy, const CopySide *side)
{
    return on_device(side) && copy->height == 1 && copy->width == side->place.allocation->size;
}

// The bytes of a side that is on the device, ready to be written.
static uint8_t *open_destination(Device *device, const MemoryCopy *copy)
{
    DeviceAllocation *allocation = copy->to.place.allocation;
    if (is_whole(copy, &copy->to) && copy->from.place.allocation != allocation) {
        allocation_set_writer(allocation, NULL, 0);
        if (allocation->contents && (atomic_load(&allocation->contents->references) > 1 || !allocation->contents->data))
            g_clear_pointer(&allocation->contents, blob_release); // spares copying them
    }
    uint64_t start = (uint64_t)copy->to.place.offset;
    uint8_t *bytes =
        allocation_edit(allocation, (ByteSpan){start, start + copy_extent(copy, &copy->to)}, device->error);
    return bytes ? bytes + copy->to.place.offset : NULL;
}

static const uint8_t *open_source(Device *device, const CopySide *side)
{
    const uint8_t *bytes = allocation_bytes(side->place.allocation, device->error);
    return bytes ? bytes + side->place.offset : NULL;
}

static bool note_row(const MemoryCopy *copy, uint64_t row)
{
    DeviceAllocation *to = copy->to.place.allocation, *from = copy->from.place.allocation;
    uint64_t offset = (uint64_t)copy->to.place.offset + row * copy->to.pitch;
    if (!to) return true;
    if (!from || !on_device(&copy->to)) return init_map_set(&to->init, offset, copy->width, INIT_BY_HOST);
    return init_map_copy(&to->init, offset, &from->init, (uint64_t)copy->from.place.offset + row * copy->from.pitch,
                         copy->width);
}

// `to` and `from` are NULL for a side that is in the program's memory; with neither, `to` is a row to pass through.
static DeviceStatus move_rows(Device *device, const MemoryCopy *copy, uint8_t *to, const uint8_t *from)
{
    for (uint64_t row = 0; row < copy->height; row++) {
        uint64_t to_offset = row * copy->to.pitch, from_offset = row * copy->from.pitch;
        uint8_t *target = on_device(&copy->to) ? to + to_offset : to;
        const uint8_t *origin = from ? from + from_offset : target;
        if (!from && !host_read(&device->host, host_address_of(&copy->from) + from_offset, target, copy->width))
            return copy_refuse_host_side(device, copy, &copy->from);
        if (from && target) memmove(target, origin, copy->width);
        if (!on_device(&copy->to) &&
            !host_write(&device->host, host_address_of(&copy->to) + to_offset, origin, copy->width))
            return copy_refuse_host_side(device, copy, &copy->to);
        if (!note_row(copy, row)) return device_abort_for_memory(device);
    }
    return DEVICE_OK;
}

// Contents never change in place while they are shared, so a whole allocation is copied by sharing them.
static DeviceStatus share_contents(Device *device, const MemoryCopy *copy)
{
    DeviceAllocation *to = copy->to.place.allocation, *from = copy->from.place.allocation;
    Blob *previous = to->contents;
    to->contents = blob_retain(from->contents);
    blob_release(previous);
    allocation_set_writer(to, from->writer, from->writer_buffer);
    to->refilled = from->refilled;
    return note_row(copy, 0) ? DEVICE_OK : device_abort_for_memory(device);
}

static DeviceStatus move(Device *device, const MemoryCopy *copy)
{
    if (is_whole(copy, &copy->to) && is_whole(copy, &copy->from)) return share_contents(device, copy);
    if (!on_device(&copy->to) && !on_device(&copy->from)) {
        uint8_t *row = g_try_malloc(copy->width);
        DeviceStatus status =
            row ? move_rows(device, copy, row, NULL) : copy_refuse_host_side(device, copy, &copy->from);
        g_free(row);
        return status;
    }
    uint8_t *to = NULL;
    const uint8_t *from = NULL;
    if ((on_device(&copy->to) && !(to = open_destination(device, copy))) ||
        (on_device(&copy->from) && !(from = open_source(device, &copy->from))))
        return device_abort(device);
    return move_rows(device, copy, to, from);
}

// Rows with no gaps between them are moved as one.
static void join_rows(MemoryCopy *copy)
{
    if (copy->to.pitch != copy->width || copy->from.pitch != copy->width || copy_extent(copy, &copy->to) == UINT64_MAX)
        return;
    copy->width *= copy->height;
    copy->to.pitch = copy->width;
    copy->from.pitch = copy->width;
    copy->height = 1;
}

static CopySide destination_at(const Device *device, uint64_t address, uint64_t pitch)
{
    return (CopySide){false, address, pitch, memory_find(&device->memory, address)};
}

static CopySide source_at(const Device *device, uint64_t address, uint64_t pitch)
{
    return (CopySide){true, address, pitch, memory_find(&device->memory, address)};
}

static ByteRectangle area_of(const MemoryCopy *copy, const CopySide *side)
{
    return (ByteRectangle){(uint64_t)side->place.offset, side->pitch, copy->width, copy->height};
}

// Even an asynchronous call returns only once it has written pageable memory, or copied within the host's own.
static void note_destination(Device *device, const MemoryCopy *copy, bool from_host)
{
    DeviceAllocation *to = copy->to.place.allocation;
    if (to) {
        device->settled = false;
        to->refilled = false;
        rejections_note_write(device, to);
    }
    if (on_device(&copy->to)) return;
    if (to && device->streams.asynchronous && !from_host)
        pending_add_copy(device, to, area_of(copy, &copy->to));
    else
        device_wait_for_stream(device);
}

static DeviceStatus run_copy(Device *device, MemoryCopy copy, CopyDirection direction)
{
    if (!copy.width || !copy.height) return DEVICE_OK;
    DeviceStatus status = copy_check(device, &copy, direction);
    if (status != DEVICE_OK) return status;
    learn_rows(&copy, &copy.to);
    learn_rows(&copy, &copy.from);
    join_rows(&copy);
    DeviceAllocation *from = copy.from.place.allocation;
    note_destination(device, &copy, !from || from->kind == MEMORY_PINNED || from->kind == MEMORY_REGISTERED);
    if (from && on_device(&copy.to) && device->streams.asynchronous)
        pending_add_source(device, from, area_of(&copy, &copy.from));
    if (from && !on_device(&copy.to)) readback_judge_copy(device, from, area_of(&copy, &copy.from), copy.to.address);
    if (!on_device(&copy.from) && on_device(&copy.to)) readback_note_upload(device, copy.from.address);
    return move(device, &copy);
}

DeviceStatus device_copy(Device *device, uint64_t to, uint64_t from, uint64_t size, CopyDirection direction)
{
    MemoryCopy copy = {destination_at(device, to, size), source_at(device, from, size), size, 1, false};
    return run_copy(device, copy, direction);
}

DeviceStatus device_copy_rows(Device *device, PitchedPointer to, PitchedPointer from, uint64_t width, uint64_t height,
                              CopyDirection direction)
{
    MemoryCopy copy = {destination_at(device, to.address, to.pitch), source_at(device, from.address, from.pitch), width,
                       height, true};
    return run_copy(device, copy, direction);
}

// `usual` is the direction for a host array at the other end.
static DeviceStatus locate_variable(Device *device, DeviceSymbol *variable, uint64_t offset, CopyDirection direction,
                                    CopyDirection usual, uint64_t *address)
{
    if (!variable) return copy_refuse_symbol(device, DEVICE_INVALID_SYMBOL);
    const DeviceAllocation *storage = device_variable_storage(device, variable);
    if (!storage) return DEVICE_ABORTED;
    if (direction != usual && direction != COPY_DEVICE_TO_DEVICE && direction != COPY_BY_POINTERS)
        return copy_refuse_symbol(device, DEVICE_INVALID_DIRECTION);
    *address = window_address(storage->window) + MIN(offset, LIMIT_BUFFER_BYTES);
    return DEVICE_OK;
}

DeviceStatus device_copy_to_variable(Device *device, DeviceSymbol *variable, uint64_t offset, uint64_t from,
                                     uint64_t size, CopyDirection direction)
{
    uint64_t to = 0;
    DeviceStatus status = locate_variable(device, variable, offset, direction, COPY_HOST_TO_DEVICE, &to);
    return status == DEVICE_OK ? device_copy(device, to, from, size, direction) : status;
}

DeviceStatus device_copy_from_variable(Device *device, DeviceSymbol *variable, uint64_t offset, uint64_t to,
                                       uint64_t size, CopyDirection direction)
{
    uint64_t from = 0;
    DeviceStatus status = locate_variable(device, variable, offset, direction, COPY_DEVICE_TO_HOST, &from);
    return status == DEVICE_OK ? device_copy(device, to, from, size, direction) : status;
}

static void fill_row(uint8_t *row, SetValue value, uint64_t size)
{
    memcpy(row, &value.bits, MIN(value.bytes, size));
    for (uint64_t done = value.bytes; done < size; done *= 2) memcpy(row + done, row, MIN(done, size - done));
}

static DeviceStatus fill_rows(Device *device, const MemoryCopy *copy, SetValue value)
{
    bool direct = on_device(&copy->to);
    uint8_t *bytes = direct ? open_destination(device, copy) : g_try_malloc(copy->width);
    bool done = bytes != NULL;
    for (uint64_t row = 0; done && row < copy->height; row++) {
        fill_row(direct ? bytes + row * copy->to.pitch : bytes, value, copy->width);
        if (!direct) host_write(&device->host, host_address_of(&copy->to) + row * copy->to.pitch, bytes, copy->width);
        done = note_row(copy, row);
    }
    if (!direct) g_free(bytes);
    return done ? DEVICE_OK : device_abort_for_memory(device);
}

static DeviceStatus run_set(Device *device, PitchedPointer to, SetValue value, uint64_t width, uint64_t height,
                            bool has_rows)
{
    if (!width || !height) return DEVICE_OK;
    MemoryCopy set = {
        destination_at(device, to.address, height == 1 ? width : to.pitch), {.pitch = width}, width, height, has_rows};
    DeviceStatus status = copy_check_set(device, &set);
    if (status != DEVICE_OK) return status;
    join_rows(&set);
    note_destination(device, &set, false);
    return fill_rows(device, &set, value);
}

DeviceStatus device_set(Device *device, uint64_t to, uint8_t value, uint64_t size)
{
    return run_set(device, (PitchedPointer){to, size}, (SetValue){value, 1}, size, 1, false);
}

DeviceStatus device_set_rows(Device *device, PitchedPointer to, uint8_t value, uint64_t width, uint64_t height)
{
    return run_set(device, to, (SetValue){value, 1}, width, height, true);
}

DeviceStatus device_set_values(Device *device, PitchedPointer to, SetValue value, uint64_t width, uint64_t height)
{
    return run_set(device, to, value, width, height, to.pitch || height > 1);
}
