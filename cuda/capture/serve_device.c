// The device that a program sees, and its errors. It is the same on both back ends, and has gridlens's own limits.
#include <stdio.h>
#include <string.h>

#include "cuda/capture/findings.h"

enum { THREADS_PER_PROCESSOR = 1024, BLOCKS_PER_PROCESSOR = 16, SHARED_PER_PROCESSOR = 64 << 10, LAST_ATTRIBUTE = 255 };

// The rest are 0, which mostly reads as "not supported".
static const int attributes[] = {
    [cudaDevAttrComputeCapabilityMajor] = 7,
    [cudaDevAttrComputeCapabilityMinor] = 5,
    [cudaDevAttrMultiProcessorCount] = 16,
    [cudaDevAttrWarpSize] = WARP_SIZE,
    [cudaDevAttrMaxThreadsPerBlock] = 1024,
    [cudaDevAttrMaxThreadsPerMultiProcessor] = THREADS_PER_PROCESSOR,
    [cudaDevAttrMaxBlocksPerMultiprocessor] = BLOCKS_PER_PROCESSOR,
    [cudaDevAttrMaxBlockDimX] = 1024,
    [cudaDevAttrMaxBlockDimY] = 1024,
    [cudaDevAttrMaxBlockDimZ] = 64,
    [cudaDevAttrMaxGridDimX] = INT32_MAX,
    [cudaDevAttrMaxGridDimY] = 65535,
    [cudaDevAttrMaxGridDimZ] = 65535,
    [cudaDevAttrMaxSharedMemoryPerBlock] = LIMIT_SHARED_BYTES,
    [cudaDevAttrMaxSharedMemoryPerBlockOptin] = LIMIT_SHARED_BYTES,
    [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = SHARED_PER_PROCESSOR,
    [cudaDevAttrTotalConstantMemory] = LIMIT_CONSTANT_BYTES,
    [cudaDevAttrMaxRegistersPerBlock] = 65536,
    [cudaDevAttrMaxRegistersPerMultiprocessor] = 65536,
    [cudaDevAttrMaxPitch] = INT32_MAX,
    [cudaDevAttrTextureAlignment] = 512,
    [cudaDevAttrClockRate] = 1000000,
    [cudaDevAttrMemoryClockRate] = 1000000,
    [cudaDevAttrGlobalMemoryBusWidth] = 256,
    [cudaDevAttrL2CacheSize] = 4 << 20,
    [cudaDevAttrGpuOverlap] = 1,
    [cudaDevAttrAsyncEngineCount] = 1,
    [cudaDevAttrConcurrentKernels] = 1,
    [cudaDevAttrCanMapHostMemory] = 1,
    [cudaDevAttrHostRegisterSupported] = 1,
    [cudaDevAttrUnifiedAddressing] = 1,
    [cudaDevAttrManagedMemory] = 1,
    [cudaDevAttrConcurrentManagedAccess] = 1,
    [cudaDevAttrMemoryPoolsSupported] = 1,
};

cudaError_t serve_nothing(Session *session, const uint64_t *words)
{
    (void)session, (void)words;
    return cudaSuccess;
}

cudaError_t serve_device_count(Session *session, const uint64_t *words)
{
    return GIVE(session, words[0], int, 1);
}

cudaError_t serve_get_device(Session *session, const uint64_t *words)
{
    return GIVE(session, words[0], int, 0);
}

cudaError_t serve_set_device(Session *session, const uint64_t *words)
{
    (void)session;
    return (int)words[0] == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t serve_device_attribute(Session *session, const uint64_t *words)
{
    uint32_t which = (uint32_t)words[1];
    if ((int)words[2] != 0) return cudaErrorInvalidDevice;
    if (!which || which > LAST_ATTRIBUTE) return cudaErrorInvalidValue;
    return GIVE(session, words[0], int, which < COUNT_OF(attributes) ? attributes[which] : 0);
}

// Where to put the name and the size of the memory; the device's number.
cudaError_t serve_describe_device(Session *session, const uint64_t *words)
{
    if ((int)words[2] != 0) return cudaErrorInvalidDevice;
    char name[DESCRIPTION_BYTES] = "";
    SAY(name, "gridlens on %s", tracer_device_name(session->options->tracer));
    session_give(session, words[0], name, sizeof name);
    return GIVE(session, words[1], size_t, memory_capacity());
}

// Limits are remembered, and change nothing.
cudaError_t serve_get_limit(Session *session, const uint64_t *words)
{
    static const uint64_t defaults[] = {
        [cudaLimitStackSize] = 1024, [cudaLimitPrintfFifoSize] = 1 << 20, [cudaLimitMallocHeapSize] = 8 << 20};
    uint32_t which = (uint32_t)words[1];
    if (which >= COUNT_OF(defaults)) return cudaErrorUnsupportedLimit;
    return GIVE(session, words[0], size_t, session->limits[which] ? session->limits[which] : defaults[which]);
}

cudaError_t serve_set_limit(Session *session, const uint64_t *words)
{
    uint32_t which = (uint32_t)words[0];
    if (which < COUNT_OF(session->limits)) session->limits[which] = words[1];
    return cudaSuccess;
}

cudaError_t serve_device_reset(Session *session, const uint64_t *words)
{
    (void)words;
    for (size_t i = session->memory.live.count; i--;) {
        Allocation *allocation = session->memory.live.items[i];
        allocation->freed_by_reset = allocation->kind != MEMORY_MANAGED_VARIABLE && allocation->pieces.count;
        while (allocation->freed_by_reset && !allocation->freed)
            session_free(session, (Place){allocation, &allocation->pieces.items[allocation->pieces.count - 1], 0});
    }
    for (size_t i = 0; i < session->registry.symbols.count; i++) {
        Symbol *symbol = &session->registry.symbols.items[i];
        if (symbol->storage && symbol->storage->freed) symbol->storage = NULL;
    }
    for (size_t i = 0; i < session->handles.count; i++) session->handles.items[i].kind = HANDLE_UNUSED;
    session->settled = false;
    return cudaSuccess;
}

cudaError_t serve_set_function_attribute(Session *session, const uint64_t *words)
{
    if ((int)words[1] != cudaFuncAttributeMaxDynamicSharedMemorySize || (int)words[2] <= (int)LIMIT_SHARED_BYTES)
        return cudaSuccess;
    error_set(session->error,
              "the program asks%s for %d bytes of shared memory a block, and the limit here is %u (48 KiB)",
              phrase_site(session, &session->call.site).text, (int)words[2], LIMIT_SHARED_BYTES);
    return session_fail(session);
}

cudaError_t serve_function_attributes(Session *session, const uint64_t *words)
{
    Symbol function = {0};
    cudaError_t status = symbol_find_function(session, words[1], &function);
    const Kernel *kernel = function.kernel;
    if (!kernel) return status;
    struct cudaFuncAttributes found = {
        .sharedSizeBytes = kernel->shared_bytes,
        .constSizeBytes = kernel->constant_bytes,
        .localSizeBytes = kernel->local_bytes,
        .maxThreadsPerBlock =
            kernel->max_threads ? (int)kernel->max_threads : attributes[cudaDevAttrMaxThreadsPerBlock],
        .numRegs = 32,
        .ptxVersion = (int)kernel->target,
        .binaryVersion = (int)kernel->target,
        .maxDynamicSharedSizeBytes = (int)(LIMIT_SHARED_BYTES - kernel->shared_bytes),
    };
    // Only the part that every toolkit has.
    return session_give(session, words[0], &found, offsetof(struct cudaFuncAttributes, preferredShmemCarveout));
}

cudaError_t serve_occupancy(Session *session, const uint64_t *words)
{
    Symbol function = {0};
    cudaError_t status = symbol_find_function(session, words[1], &function);
    if (!function.kernel) return status;
    if ((int)words[2] <= 0) return cudaErrorInvalidValue;
    uint64_t blocks = MIN(THREADS_PER_PROCESSOR / round_up((uint32_t)words[2], WARP_SIZE), BLOCKS_PER_PROCESSOR);
    uint64_t shared = function.kernel->shared_bytes + words[3];
    return GIVE(session, words[0], int, (int)MIN(blocks, SHARED_PER_PROCESSOR / MAX(shared, 1)));
}

cudaError_t serve_peek_at_last_error(Session *session, const uint64_t *words)
{
    (void)words;
    cudaError_t last = (cudaError_t)session->call.last_error;
    if (last != cudaSuccess) rejection_noticed(session);
    return last;
}

cudaError_t serve_get_last_error(Session *session, const uint64_t *words)
{
    cudaError_t last = serve_peek_at_last_error(session, words);
    session->call.last_error = cudaSuccess;
    return last;
}

// Where to put the text; the code; whether its name is wanted. The real runtime knows these without a driver.
cudaError_t serve_describe_error(Session *session, const uint64_t *words)
{
    const char *text = (words[2] ? cudaGetErrorName : cudaGetErrorString)((cudaError_t)words[1]);
    return session_give(session, words[0], text, strnlen(text, DESCRIPTION_BYTES - 1));
}
