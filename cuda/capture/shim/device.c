// The calls whose answers depend on the toolkit that the program is built with: cudaDeviceProp differs between them.
#include "channel.h"

#include <cuda_runtime_api.h>
#include <string.h>

cudaError_t cudaRuntimeGetVersion(int *version)
{
    if (!version) return cudaErrorInvalidValue;
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return cudaRuntimeGetVersion(version);
}

static int attribute(enum cudaDeviceAttr which)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    struct cudaDeviceProp found;
    memset(&found, 0, sizeof found);
    int status = FORWARD(describe_device, WORD(found.name), WORD(&found.totalGlobalMem), WORD(device));
    if (status != cudaSuccess) return (cudaError_t)status;
    if (!properties) return cudaErrorInvalidValue;
#define FILL(field, name) found.field = (__typeof__(found.field))attribute(cudaDevAttr##name)
    FILL(major, ComputeCapabilityMajor);
    FILL(minor, ComputeCapabilityMinor);
    FILL(multiProcessorCount, MultiProcessorCount);
    FILL(warpSize, WarpSize);
    FILL(maxThreadsPerBlock, MaxThreadsPerBlock);
    FILL(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    FILL(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    FILL(maxThreadsDim[0], MaxBlockDimX);
    FILL(maxThreadsDim[1], MaxBlockDimY);
    FILL(maxThreadsDim[2], MaxBlockDimZ);
    FILL(maxGridSize[0], MaxGridDimX);
    FILL(maxGridSize[1], MaxGridDimY);
    FILL(maxGridSize[2], MaxGridDimZ);
    FILL(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    FILL(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    FILL(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    FILL(totalConstMem, TotalConstantMemory);
    FILL(regsPerBlock, MaxRegistersPerBlock);
    FILL(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    FILL(memPitch, MaxPitch);
    FILL(textureAlignment, TextureAlignment);
    FILL(memoryBusWidth, GlobalMemoryBusWidth);
    FILL(l2CacheSize, L2CacheSize);
    FILL(asyncEngineCount, AsyncEngineCount);
    FILL(concurrentKernels, ConcurrentKernels);
    FILL(canMapHostMemory, CanMapHostMemory);
    FILL(hostRegisterSupported, HostRegisterSupported);
    FILL(unifiedAddressing, UnifiedAddressing);
    FILL(managedMemory, ManagedMemory);
    FILL(concurrentManagedAccess, ConcurrentManagedAccess);
    FILL(memoryPoolsSupported, MemoryPoolsSupported);
#if CUDART_VERSION < 13000
    FILL(clockRate, ClockRate);
    FILL(memoryClockRate, MemoryClockRate);
    FILL(deviceOverlap, GpuOverlap);
#endif
    *properties = found;
    return cudaSuccess;
}
