// A handle is a slot's number in its low half, and in its high half how often that slot has been used.
#include "cuda/capture/device/streams.h"

#include "cuda/base/clock.h"
#include "cuda/capture/device/state.h"

enum { LAST_DEFAULT_STREAM = 2, HANDLE_BASE = 16 };

typedef enum { HANDLE_UNUSED, HANDLE_STREAM, HANDLE_EVENT, HANDLE_UNTIMED_EVENT } HandleKind;

typedef struct {
    HandleKind kind;
    uint32_t generation;
    double recorded; // seconds; 0 for an event that has not been
} HandleSlot;

static HandleSlot *slot_at(const Device *device, uint32_t index)
{
    return device->handles && index < device->handles->len ? &g_array_index(device->handles, HandleSlot, index) : NULL;
}

static DeviceHandle create(Device *device, HandleKind kind)
{
    if (!device->handles) device->handles = g_array_new(FALSE, TRUE, sizeof(HandleSlot));
    GArray *handles = device->handles;
    uint32_t index = 0;
    while (index < handles->len && g_array_index(handles, HandleSlot, index).kind != HANDLE_UNUSED) index++;
    if (index == handles->len) g_array_set_size(handles, index + 1);
    HandleSlot *slot = &g_array_index(handles, HandleSlot, index);
    *slot = (HandleSlot){kind, slot->generation + 1, 0};
    return (uint64_t)slot->generation << 32 | (HANDLE_BASE + index);
}

static HandleSlot *find(const Device *device, DeviceHandle handle, bool stream)
{
    HandleSlot *slot = slot_at(device, (uint32_t)handle - HANDLE_BASE);
    if (!slot || slot->generation != handle >> 32 || slot->kind == HANDLE_UNUSED) return NULL;
    return (slot->kind == HANDLE_STREAM) == stream ? slot : NULL;
}

static DeviceStatus destroy(HandleSlot *slot)
{
    if (!slot) return DEVICE_INVALID_HANDLE;
    slot->kind = HANDLE_UNUSED;
    return DEVICE_OK;
}

DeviceHandle device_create_stream(Device *device)
{
    return create(device, HANDLE_STREAM);
}

DeviceStatus device_check_stream(const Device *device, DeviceHandle stream)
{
    return stream <= LAST_DEFAULT_STREAM || find(device, stream, true) ? DEVICE_OK : DEVICE_INVALID_HANDLE;
}

DeviceStatus device_destroy_stream(Device *device, DeviceHandle stream)
{
    return destroy(find(device, stream, true));
}

DeviceHandle device_create_event(Device *device, bool timed)
{
    return create(device, timed ? HANDLE_EVENT : HANDLE_UNTIMED_EVENT);
}

DeviceStatus device_check_event(const Device *device, DeviceHandle event)
{
    return find(device, event, false) ? DEVICE_OK : DEVICE_INVALID_HANDLE;
}

DeviceStatus device_record_event(Device *device, DeviceHandle event)
{
    HandleSlot *slot = find(device, event, false);
    if (!slot) return DEVICE_INVALID_HANDLE;
    if (slot->kind == HANDLE_EVENT) slot->recorded = clock_seconds();
    return DEVICE_OK;
}

DeviceStatus device_destroy_event(Device *device, DeviceHandle event)
{
    return destroy(find(device, event, false));
}

DeviceStatus device_time_between(const Device *device, DeviceHandle start, DeviceHandle end, float *milliseconds)
{
    const HandleSlot *first = find(device, start, false), *second = find(device, end, false);
    if (!first || !second || first->recorded == 0 || second->recorded == 0) return DEVICE_INVALID_HANDLE;
    *milliseconds = (float)((second->recorded - first->recorded) * 1e3);
    return DEVICE_OK;
}

void device_destroy_all_handles(Device *device)
{
    for (uint32_t i = 0; slot_at(device, i); i++) destroy(slot_at(device, i));
}
