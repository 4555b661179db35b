#include "cuda/capture/device/properties.h"

#include "cuda/capture/device/state.h"
#include "cuda/compile/registers.h"

char *device_describe(const Device *device)
{
    return g_strconcat("gridlens on ", tracer_device_name(device->options.tracer), NULL);
}

uint64_t device_total_memory(void)
{
    return memory_capacity();
}

uint64_t device_unused_memory(const Device *device)
{
    return memory_capacity() - device->memory.used;
}

uint64_t device_limit(const Device *device, DeviceLimit limit)
{
    static const uint64_t defaults[DEVICE_LIMIT_COUNT] = {
        [DEVICE_LIMIT_STACK] = 1024, [DEVICE_LIMIT_PRINTF] = 1 << 20, [DEVICE_LIMIT_HEAP] = 8 << 20};
    g_assert(limit < DEVICE_LIMIT_COUNT);
    return device->limits[limit] ? device->limits[limit] : defaults[limit];
}

void device_set_limit(Device *device, DeviceLimit limit, uint64_t bytes)
{
    g_assert(limit < DEVICE_LIMIT_COUNT);
    device->limits[limit] = bytes;
}

DeviceStatus device_allow_shared_bytes(Device *device, int bytes)
{
    if (bytes <= (int)LIMIT_SHARED_BYTES) return DEVICE_OK;
    error_set(device->error,
              "the program asks%s for %d bytes of shared memory a block, and the limit here is %u (48 KiB)",
              device_on_line(device).text, bytes, LIMIT_SHARED_BYTES);
    return device_abort(device);
}

uint32_t device_occupancy(const Kernel *kernel, uint32_t registers, uint32_t threads, uint64_t dynamic_shared_bytes)
{
    g_assert(threads > 0);
    uint64_t room = MIN(DEVICE_THREADS_PER_PROCESSOR, registers_most_threads(registers));
    uint64_t blocks = MIN(room / round_up(threads, WARP_SIZE), DEVICE_BLOCKS_PER_PROCESSOR);
    uint64_t shared = kernel->shared_bytes + dynamic_shared_bytes;
    return (uint32_t)MIN(blocks, DEVICE_SHARED_PER_PROCESSOR / MAX(shared, 1));
}
