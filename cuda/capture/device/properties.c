#include "cuda/capture/device/properties.h"

#include <string.h>

#include "cuda/capture/device/state.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/checks/gpu_identity.h"
#include "cuda/compile/registers.h"

char *device_describe(const Device *device)
{
    bool on_cpu = dispatcher_choice(tracer_dispatcher(device->options.tracer)) == BACKEND_CPU || !gpu_identity_name();
    return g_strconcat("gridlens on ", on_cpu ? "CPU" : gpu_identity_name(), NULL);
}

uint64_t device_total_memory(void)
{
    return memory_capacity();
}

uint64_t device_unused_memory(const Device *device)
{
    return memory_capacity() - device->memory.used;
}

void device_raise_architecture(Device *device, uint32_t least)
{
    device->options.architecture = MAX(device_architecture(device), least);
}

uint32_t device_architecture(const Device *device)
{
    return device->options.architecture ? device->options.architecture : DEFAULT_ARCHITECTURE;
}

uint64_t device_limit(const Device *device, DeviceLimit limit)
{
    g_assert(limit < DEVICE_LIMIT_COUNT);
    return device->limits[limit];
}

DeviceStatus device_set_limit(Device *device, DeviceLimit limit, uint64_t value)
{
    g_assert(limit < DEVICE_LIMIT_COUNT);
    if (limit == DEVICE_LIMIT_HEAP && device->heap_is_sized) return DEVICE_INVALID_VALUE;
    device->limits[limit] = value;
    return DEVICE_OK;
}

void device_reset_limits(Device *device)
{
    static const uint64_t defaults[DEVICE_LIMIT_COUNT] = {
        [DEVICE_LIMIT_STACK] = 1024,   [DEVICE_LIMIT_PRINTF] = 1 << 20,        [DEVICE_LIMIT_HEAP] = 8 << 20,
        [DEVICE_LIMIT_SYNC_DEPTH] = 2, [DEVICE_LIMIT_PENDING_LAUNCHES] = 2048, [DEVICE_LIMIT_L2_FETCH] = 64};
    memcpy(device->limits, defaults, sizeof defaults);
}

DeviceStatus device_allow_shared_bytes(Device *device, DeviceSymbol *function, int bytes)
{
    uint64_t all = function->kernel->shared_bytes + (uint64_t)bytes;
    if (bytes < 0 || all > architecture_of(device_architecture(device))->block_shared_bytes)
        return DEVICE_INVALID_VALUE;
    function->shared_limit = (uint32_t)MAX(all, 1);
    return DEVICE_OK;
}

uint32_t device_occupancy(Device *device, DeviceSymbol *function, uint32_t threads, uint64_t dynamic_shared_bytes)
{
    g_assert(threads > 0);
    const Architecture *hardware = architecture_of(device_architecture(device));
    uint64_t room = MIN(hardware->threads, registers_most_threads(device_function_registers(device, function)));
    uint64_t blocks = MIN(room / round_up(threads, WARP_SIZE), hardware->blocks);
    uint64_t shared =
        function->kernel->shared_bytes + dynamic_shared_bytes + hardware->shared_bytes - hardware->block_shared_bytes;
    return (uint32_t)MIN(blocks, hardware->shared_bytes / MAX(shared, 1));
}
