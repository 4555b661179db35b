#include "cuda/gpu/timing.h"

#include <string.h>

#include "cuda/base/median.h"
#include "cuda/gpu/driver.h"
#include "cuda/trace/windows.h"

enum { WARM_UPS = 2, MOST_REPEATS = 255, MOST_PARAMETERS = LIMIT_ARGUMENT_BYTES };

typedef struct {
    uint8_t *working, *start; // `start` is NULL for zeros
    size_t size;
    uint64_t holds;
} TimedBuffer;

struct Stopwatch {
    const GpuDevice *device;
    cudaEvent_t began, ended;
    uint8_t *evictor; // two halves, each larger than the cache
    Blob *ptx;        // of `module`
    CUmodule module;
    TimedBuffer buffers[LIMIT_BUFFERS];

    const Launch *launch; // NULL while timing a copy
    CUfunction function;
    uint8_t arguments[LIMIT_ARGUMENT_BYTES];
    void *parameters[MOST_PARAMETERS];
};

Stopwatch *stopwatch_create(Error *error)
{
    const GpuDevice *device = gpu_device_open(error);
    if (!device) return NULL;
    Stopwatch *stopwatch = g_new0(Stopwatch, 1);
    stopwatch->device = device;
    stopwatch->evictor = gpu_allocate(4 * device->cache_bytes, error);
    if (stopwatch->evictor && cuda_succeeded(cudaEventCreate(&stopwatch->began), "making a timer", error) &&
        cuda_succeeded(cudaEventCreate(&stopwatch->ended), "making a timer", error))
        return stopwatch;
    stopwatch_destroy(stopwatch);
    return NULL;
}

static void release_buffer(TimedBuffer *buffer)
{
    cudaFree(buffer->working);
    cudaFree(buffer->start);
    *buffer = (TimedBuffer){0};
}

void stopwatch_destroy(Stopwatch *stopwatch)
{
    if (!stopwatch) return;
    for (size_t i = 0; i < LIMIT_BUFFERS; i++) release_buffer(&stopwatch->buffers[i]);
    if (stopwatch->began) cudaEventDestroy(stopwatch->began);
    if (stopwatch->ended) cudaEventDestroy(stopwatch->ended);
    cudaFree(stopwatch->evictor);
    driver_unload(stopwatch->module);
    blob_release(stopwatch->ptx);
    g_free(stopwatch);
}

static bool hold_buffer(TimedBuffer *buffer, size_t size, const Blob *contents, Error *error)
{
    uint64_t id = contents ? contents->id : 0;
    if (buffer->size == size && buffer->holds == id) return true;
    release_buffer(buffer);
    buffer->working = gpu_allocate(size, error);
    if (!buffer->working) return false;
    if (contents) {
        buffer->start = gpu_allocate(size, error);
        if (!buffer->start ||
            !cuda_succeeded(cudaMemcpy(buffer->start, contents->data, size, cudaMemcpyDefault), "uploading", error))
            return false;
    }
    buffer->size = size;
    buffer->holds = id;
    return true;
}

static bool refill(void *memory, size_t size, Bytes start, Error *error)
{
    return (start.size == size || cuda_succeeded(cudaMemsetAsync(memory, 0, size, NULL), "filling", error)) &&
           (!start.size ||
            cuda_succeeded(cudaMemcpyAsync(memory, start.data, start.size, cudaMemcpyDefault, NULL), "filling", error));
}

static bool restart_launch(Stopwatch *stopwatch, Error *error)
{
    const Launch *launch = stopwatch->launch;
    for (const TimedBuffer *buffer = stopwatch->buffers; buffer < stopwatch->buffers + launch->buffer_count; buffer++)
        if (!refill(buffer->working, buffer->size, (Bytes){buffer->start, buffer->start ? buffer->size : 0}, error))
            return false;
    for (uint32_t i = 0; i < launch->variable_count; i++) {
        uint32_t index = launch->variables[i].variable;
        const Variable *variable = &launch->kernel->variables[index];
        void *memory;
        if (!driver_find_variable(stopwatch->module, variable->symbol, &memory, error) ||
            !refill(memory, variable->size, variable_start(launch, index), error))
            return false;
    }
    return true;
}

static bool start_work(Stopwatch *stopwatch, Error *error)
{
    const Launch *launch = stopwatch->launch;
    const TimedBuffer *buffers = stopwatch->buffers;
    if (launch)
        return driver_launch(stopwatch->function, launch->grid, launch->block, (uint32_t)launch->shared_bytes,
                             stopwatch->parameters, error);
    return refill(buffers[1].working, buffers[1].size, (Bytes){buffers[0].working, buffers[0].size}, error);
}

static bool time_median(Stopwatch *stopwatch, int repeats, double *seconds, Error *error)
{
    double times[WARM_UPS + MOST_REPEATS];
    size_t count = WARM_UPS + (size_t)MAX(MIN(repeats, MOST_REPEATS), 1), half = 2 * stopwatch->device->cache_bytes;
    for (size_t i = 0; i < count; i++) {
        float milliseconds;
        // Evicting also keeps the GPU busy while the launch is queued, so the events hold no launch latency.
        if ((stopwatch->launch && !restart_launch(stopwatch, error)) ||
            !refill(stopwatch->evictor, half, (Bytes){stopwatch->evictor + half, half}, error) ||
            !cuda_succeeded(cudaEventRecord(stopwatch->began, NULL), "timing", error) ||
            !start_work(stopwatch, error) ||
            !cuda_succeeded(cudaEventRecord(stopwatch->ended, NULL), "timing", error) ||
            !cuda_succeeded(cudaEventSynchronize(stopwatch->ended), "running the kernel", error) ||
            !cuda_succeeded(cudaEventElapsedTime(&milliseconds, stopwatch->began, stopwatch->ended), "timing", error))
            return false;
        times[i] = milliseconds * 1e-3;
    }
    *seconds = median(times + WARM_UPS, count - WARM_UPS);
    return true;
}

static bool load_module(Stopwatch *stopwatch, Blob *ptx, Error *error)
{
    if (stopwatch->ptx == ptx) return true;
    driver_unload(stopwatch->module);
    blob_release(stopwatch->ptx);
    bool done = driver_load(stopwatch->device, (const char *)ptx->data, &stopwatch->module, error);
    stopwatch->ptx = done ? blob_retain(ptx) : NULL;
    return done;
}

// Turns the addresses that tracing uses into real ones, inside structs too.
static void bind_arguments(Stopwatch *stopwatch)
{
    const Launch *launch = stopwatch->launch;
    memcpy(stopwatch->arguments, launch->arguments, sizeof stopwatch->arguments);
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        uint8_t *bytes = stopwatch->arguments + parameter->offset;
        stopwatch->parameters[i] = bytes;
        for (size_t at = 0; at + sizeof(uint64_t) <= parameter->size; at += sizeof(uint64_t)) {
            uint64_t address;
            memcpy(&address, bytes + at, sizeof address);
            uint32_t buffer = launch_buffer_at(launch, address);
            if (buffer == NO_BUFFER || (!parameter->pointer && window_offset(address) != 0)) continue;
            address = (uint64_t)stopwatch->buffers[buffer].working + (uint64_t)window_offset(address);
            memcpy(bytes + at, &address, sizeof address);
        }
    }
}

bool stopwatch_time_launch(Stopwatch *stopwatch, const Launch *launch, int repeats, double *seconds, Error *error)
{
    if (!launch_validate(launch, error) || !load_module(stopwatch, launch->kernel->ptx, error) ||
        !driver_find_function(stopwatch->module, launch->kernel->symbol, &stopwatch->function, error))
        return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (!hold_buffer(&stopwatch->buffers[i], shape_bytes(&launch->buffers[i].shape), launch->buffers[i].contents,
                         error))
            return false;
    stopwatch->launch = launch;
    bind_arguments(stopwatch);
    return time_median(stopwatch, repeats, seconds, error);
}

bool stopwatch_time_copy(Stopwatch *stopwatch, size_t bytes, int repeats, double *seconds, Error *error)
{
    stopwatch->launch = NULL;
    // Not zeros, which a GPU can move faster than real data.
    return hold_buffer(&stopwatch->buffers[0], bytes, NULL, error) &&
           hold_buffer(&stopwatch->buffers[1], bytes, NULL, error) &&
           cuda_succeeded(cudaMemset(stopwatch->buffers[0].working, 0x5a, bytes), "filling", error) &&
           time_median(stopwatch, repeats, seconds, error);
}
