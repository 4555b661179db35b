#include "cuda/capture/api/attributes.h"

#include <cuda_runtime_api.h>

#include "cuda/capture/device/properties.h"

enum { LAST_ATTRIBUTE = 255 };

// The rest are 0, which mostly reads as "not supported".
static const int attributes[] = {
    [cudaDevAttrComputeCapabilityMajor] = 7,
    [cudaDevAttrComputeCapabilityMinor] = 5,
    [cudaDevAttrMultiProcessorCount] = 16,
    [cudaDevAttrWarpSize] = WARP_SIZE,
    [cudaDevAttrMaxThreadsPerBlock] = DEVICE_THREADS_PER_BLOCK,
    [cudaDevAttrMaxThreadsPerMultiProcessor] = DEVICE_THREADS_PER_PROCESSOR,
    [cudaDevAttrMaxBlocksPerMultiprocessor] = DEVICE_BLOCKS_PER_PROCESSOR,
    [cudaDevAttrMaxBlockDimX] = 1024,
    [cudaDevAttrMaxBlockDimY] = 1024,
    [cudaDevAttrMaxBlockDimZ] = 64,
    [cudaDevAttrMaxGridDimX] = INT32_MAX,
    [cudaDevAttrMaxGridDimY] = 65535,
    [cudaDevAttrMaxGridDimZ] = 65535,
    [cudaDevAttrMaxSharedMemoryPerBlock] = LIMIT_SHARED_BYTES,
    [cudaDevAttrMaxSharedMemoryPerBlockOptin] = LIMIT_SHARED_BYTES,
    [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = DEVICE_SHARED_PER_PROCESSOR,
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

bool cuda_device_attribute(uint32_t which, int *value)
{
    *value = which < COUNT_OF(attributes) ? attributes[which] : 0;
    return which && which <= LAST_ATTRIBUTE;
}
