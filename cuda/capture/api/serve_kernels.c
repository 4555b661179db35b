#include "cuda/capture/api/serve_kernels.h"

#include "cuda/capture/device/launches.h"
#include "cuda/capture/device/properties.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/compile/registers.h"

cudaError_t serve_register_module(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceModule *module = runtime->code.load_module(runtime->code.context, words[0]);
    g_hash_table_insert(runtime->modules, g_memdup2(words, sizeof *words), module);
    return cudaSuccess;
}

// The module's handle; the host address; the name and its length.
cudaError_t serve_register_function(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceModule *module = g_hash_table_lookup(runtime->modules, words);
    if (!module) return cudaErrorInvalidResourceHandle;
    g_autofree char *name = read_text(runtime, words[2], words[3]);
    device_add_function(runtime->device, module, name, words[1]);
    return cudaSuccess;
}

// Then the size, and whether it is __managed__, in which case the host address is that of its bytes.
cudaError_t serve_register_variable(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceModule *module = g_hash_table_lookup(runtime->modules, words);
    if (!module) return cudaErrorInvalidResourceHandle;
    g_autofree char *name = read_text(runtime, words[2], words[3]);
    DeviceSymbol *variable = device_add_variable(runtime->device, module, name, words[4], words[1]);
    return words[5] ? code_of(device_manage_variable(runtime->device, variable)) : cudaSuccess;
}

DeviceSymbol *function_at(const CudaRuntime *runtime, uint64_t host_address)
{
    DeviceSymbol *symbol = device_symbol_at(runtime->device, host_address);
    return symbol && !symbol->is_variable && device_function_kernel(runtime->device, symbol) ? symbol : NULL;
}

bool read_arguments(const Host *host, const Kernel *kernel, uint64_t pointers, uint8_t *arguments)
{
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        uint64_t pointer;
        if (!host_read(host, pointers + i * sizeof pointer, &pointer, sizeof pointer) ||
            !host_read(host, pointer, arguments + parameter->offset, parameter->size))
            return false;
    }
    return true;
}

// The function, its arguments, the stream, the shared bytes, where the grid and the block are, and whether the
// program sees this call's result, as it does without <<<...>>>.
cudaError_t serve_launch(CudaRuntime *runtime, const uint64_t *words)
{
    uint8_t arguments[LIMIT_ARGUMENT_BYTES];
    LaunchRequest request = {
        .function = function_at(runtime, words[0]), .shared_bytes = words[3], .arguments = arguments};
    if (!request.function) return cudaErrorInvalidDeviceFunction;
    memset(arguments, 0, request.function->kernel->parameter_bytes);
    if (!host_read(runtime->host, words[4], &request.grid, sizeof(Dim3)) ||
        !host_read(runtime->host, words[5], &request.block, sizeof(Dim3)) ||
        !read_arguments(runtime->host, request.function->kernel, words[1], arguments))
        return cudaErrorInvalidValue;
    DeviceStatus status = device_launch(runtime->device, &request);
    if (status != DEVICE_OK && words[6]) device_notice_rejections(runtime->device);
    return code_of(status);
}

cudaError_t serve_set_function_attribute(CudaRuntime *runtime, const uint64_t *words)
{
    if ((int)words[1] != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    DeviceSymbol *function = function_at(runtime, words[0]);
    if (!function) return cudaErrorInvalidDeviceFunction;
    return code_of(device_allow_shared_bytes(runtime->device, function, (int)words[2]));
}

struct cudaFuncAttributes function_attributes(CudaRuntime *runtime, DeviceSymbol *function)
{
    const Kernel *kernel = function->kernel;
    uint32_t registers = device_function_registers(runtime->device, function);
    uint32_t threads = kernel->max_threads ? kernel->max_threads : DEVICE_THREADS_PER_BLOCK;
    return (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->shared_bytes,
        .constSizeBytes = kernel->constant_bytes,
        .localSizeBytes = kernel->local_bytes,
        .maxThreadsPerBlock = (int)MIN(threads, registers_most_threads(registers)),
        .numRegs = (int)registers,
        .ptxVersion = (int)kernel->target,
        .binaryVersion = (int)kernel->target,
        .maxDynamicSharedSizeBytes =
            (int)((function->shared_limit ? function->shared_limit : LIMIT_SHARED_BYTES) - kernel->shared_bytes),
    };
}

cudaError_t serve_function_attributes(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function = function_at(runtime, words[1]);
    if (!function) return cudaErrorInvalidDeviceFunction;
    struct cudaFuncAttributes found = function_attributes(runtime, function);
    // Only the part that every toolkit has.
    return give(runtime, words[0], &found, offsetof(struct cudaFuncAttributes, preferredShmemCarveout));
}

cudaError_t serve_occupancy(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function = function_at(runtime, words[1]);
    if (!function) return cudaErrorInvalidDeviceFunction;
    if ((int)words[2] <= 0) return cudaErrorInvalidValue;
    return GIVE(runtime, words[0], int, (int)device_occupancy(runtime->device, function, (uint32_t)words[2], words[3]));
}
