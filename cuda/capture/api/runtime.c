// A handler unpacks a call's words, calls the model, writes the results into the program, and gives CUDA's code. To add
// a call, write its handler here and its row in shim/calls.h. The words are the call's own arguments unless a comment
// says otherwise.
#include "cuda/capture/api/runtime.h"

#include <cuda_runtime_api.h>
#include <signal.h>
#include <string.h>

#include "cuda/capture/api/attributes.h"
#include "cuda/capture/device/allocate.h"
#include "cuda/capture/device/copies.h"
#include "cuda/capture/device/crashes.h"
#include "cuda/capture/device/device.h"
#include "cuda/capture/device/launches.h"
#include "cuda/capture/device/properties.h"
#include "cuda/capture/device/streams.h"
#include "cuda/compile/registers.h"

struct CudaRuntime {
    Device *device;
    const Host *host;
    GPtrArray *modules;     // in the order that they register in
    DeviceModule *library;  // stands for any that register after those
    cudaError_t last_error; // of the thread whose call is being served
};

static cudaError_t code_of(DeviceStatus status)
{
    switch (status) {
    case DEVICE_OK: return cudaSuccess;
    case DEVICE_INVALID_VALUE: return cudaErrorInvalidValue;
    case DEVICE_INVALID_PITCH: return cudaErrorInvalidPitchValue;
    case DEVICE_INVALID_DIRECTION: return cudaErrorInvalidMemcpyDirection;
    case DEVICE_INVALID_SYMBOL: return cudaErrorInvalidSymbol;
    case DEVICE_INVALID_HANDLE: return cudaErrorInvalidResourceHandle;
    case DEVICE_INVALID_CONFIGURATION: return cudaErrorInvalidConfiguration;
    case DEVICE_OUT_OF_MEMORY: return cudaErrorMemoryAllocation;
    case DEVICE_OUT_OF_RESOURCES: return cudaErrorLaunchOutOfResources;
    case DEVICE_ALREADY_REGISTERED: return cudaErrorHostMemoryAlreadyRegistered;
    case DEVICE_NOT_REGISTERED: return cudaErrorHostMemoryNotRegistered;
    case DEVICE_ILLEGAL_ADDRESS: return cudaErrorIllegalAddress;
    case DEVICE_MISALIGNED_ADDRESS: return cudaErrorMisalignedAddress;
    case DEVICE_FAILED_ASSERT: return cudaErrorAssert;
    case DEVICE_TRAP: return cudaErrorLaunchFailure;
    case DEVICE_TIMEOUT: return cudaErrorLaunchTimeout;
    case DEVICE_ABORTED: break;
    }
    return cudaErrorUnknown;
}

// Writes a result through one of the program's pointers.
static cudaError_t give(const CudaRuntime *runtime, uint64_t address, const void *value, size_t size)
{
    return host_write(runtime->host, address, value, size) ? cudaSuccess : cudaErrorInvalidValue;
}

#define GIVE(runtime, address, Type, value) give(runtime, address, &(Type){value}, sizeof(Type))

static cudaError_t serve_nothing(CudaRuntime *runtime, const uint64_t *words)
{
    (void)runtime;
    (void)words;
    return cudaSuccess;
}

// Allocation.

// The result is null unless the allocation succeeds.
static cudaError_t clear_result(CudaRuntime *runtime, uint64_t result)
{
    if (GIVE(runtime, result, uint64_t, 0) == cudaSuccess) return cudaSuccess;
    return code_of(device_refuse_result_pointer(runtime->device, result));
}

static cudaError_t allocate(CudaRuntime *runtime, const uint64_t *words, MemoryKind kind)
{
    uint64_t address = 0;
    cudaError_t code = clear_result(runtime, words[0]);
    if (!code) code = code_of(device_allocate_bytes(runtime->device, kind, words[1], &address));
    return code ? code : GIVE(runtime, words[0], uint64_t, address);
}

static cudaError_t serve_malloc(CudaRuntime *runtime, const uint64_t *words)
{
    return allocate(runtime, words, MEMORY_DEVICE);
}

static cudaError_t serve_malloc_managed(CudaRuntime *runtime, const uint64_t *words)
{
    return allocate(runtime, words, MEMORY_MANAGED);
}

static cudaError_t serve_malloc_host(CudaRuntime *runtime, const uint64_t *words)
{
    return allocate(runtime, words, MEMORY_PINNED);
}

static cudaError_t serve_malloc_pitch(CudaRuntime *runtime, const uint64_t *words)
{
    uint64_t width = words[2], height = words[3], pitch, address = 0;
    if (!device_pitch_for(width, height, &pitch)) return cudaErrorMemoryAllocation;
    cudaError_t code = GIVE(runtime, words[1], size_t, pitch);
    if (!code) code = clear_result(runtime, words[0]);
    if (!code) code = code_of(device_allocate_rows(runtime->device, width, height, &address));
    return code ? code : GIVE(runtime, words[0], uint64_t, address);
}

static cudaError_t serve_free(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_free(runtime->device, MEMORY_DEVICE, words[0]));
}

static cudaError_t serve_free_host(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_free(runtime->device, MEMORY_PINNED, words[0]));
}

static cudaError_t serve_host_register(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_register(runtime->device, words[0], words[1]));
}

static cudaError_t serve_host_unregister(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_unregister(runtime->device, words[0]));
}

static cudaError_t serve_host_device_pointer(CudaRuntime *runtime, const uint64_t *words)
{
    PointerInfo info;
    if (!device_pointer_info(runtime->device, words[1], &info) || !info.host_address) return cudaErrorInvalidValue;
    return GIVE(runtime, words[0], uint64_t, info.device_address);
}

static cudaError_t serve_pointer_attributes(CudaRuntime *runtime, const uint64_t *words)
{
    static const enum cudaMemoryType types[] = {
        [MEMORY_DEVICE] = cudaMemoryTypeDevice,   [MEMORY_VARIABLE] = cudaMemoryTypeDevice,
        [MEMORY_MANAGED] = cudaMemoryTypeManaged, [MEMORY_MANAGED_VARIABLE] = cudaMemoryTypeManaged,
        [MEMORY_PINNED] = cudaMemoryTypeHost,     [MEMORY_REGISTERED] = cudaMemoryTypeHost};
    // The part of cudaPointerAttributes that every toolkit has.
    struct PointerAttributes {
        int32_t type, device;
        uint64_t device_pointer, host_pointer;
    } attributes = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, 0, words[1]};
    PointerInfo info;
    if (device_pointer_info(runtime->device, words[1], &info))
        attributes = (struct PointerAttributes){(int32_t)types[info.kind], 0, info.device_address, info.host_address};
    return give(runtime, words[0], &attributes, sizeof attributes);
}

static cudaError_t serve_memory_info(CudaRuntime *runtime, const uint64_t *words)
{
    GIVE(runtime, words[0], size_t, device_unused_memory(runtime->device)); // either pointer may be null
    GIVE(runtime, words[1], size_t, device_total_memory());
    return cudaSuccess;
}

// Symbols.

// The words start with the file's number among the .cu files, from 1; the host address; the name and its length.
static char *read_registration(const CudaRuntime *runtime, const uint64_t *words, DeviceModule **module)
{
    *module =
        words[0] - 1 < runtime->modules->len ? g_ptr_array_index(runtime->modules, words[0] - 1) : runtime->library;
    size_t length = MIN(words[3], LIMIT_SOURCE_BYTES);
    char *name = g_malloc0(length + 1);
    host_read(runtime->host, words[2], name, length);
    return name;
}

static cudaError_t serve_register_function(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceModule *module;
    char *name = read_registration(runtime, words, &module);
    device_add_function(runtime->device, module, name, words[1]);
    g_free(name);
    return cudaSuccess;
}

// Then the size, and whether it is __managed__, in which case the host address is that of its bytes.
static cudaError_t serve_register_variable(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceModule *module;
    char *name = read_registration(runtime, words, &module);
    DeviceSymbol *variable = device_add_variable(runtime->device, module, name, words[4], words[1]);
    g_free(name);
    return words[5] ? code_of(device_manage_variable(runtime->device, variable)) : cudaSuccess;
}

static DeviceSymbol *variable_at(const CudaRuntime *runtime, uint64_t host_address)
{
    DeviceSymbol *symbol = device_symbol_at(runtime->device, host_address);
    return symbol && symbol->is_variable ? symbol : NULL;
}

// One whose kernel is loaded, or NULL.
static DeviceSymbol *function_at(const CudaRuntime *runtime, uint64_t host_address)
{
    DeviceSymbol *symbol = device_symbol_at(runtime->device, host_address);
    return symbol && !symbol->is_variable && device_function_kernel(runtime->device, symbol) ? symbol : NULL;
}

static cudaError_t serve_symbol_address(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *variable = variable_at(runtime, words[1]);
    if (!variable) return cudaErrorInvalidSymbol;
    return GIVE(runtime, words[0], uint64_t, device_variable_address(runtime->device, variable));
}

static cudaError_t serve_symbol_size(CudaRuntime *runtime, const uint64_t *words)
{
    const DeviceSymbol *variable = variable_at(runtime, words[1]);
    return variable ? GIVE(runtime, words[0], size_t, variable->size) : cudaErrorInvalidSymbol;
}

// Copies and sets.

static CopyDirection direction_of(uint64_t word)
{
    switch ((uint32_t)word) {
    case cudaMemcpyHostToHost: return COPY_HOST_TO_HOST;
    case cudaMemcpyHostToDevice: return COPY_HOST_TO_DEVICE;
    case cudaMemcpyDeviceToHost: return COPY_DEVICE_TO_HOST;
    case cudaMemcpyDeviceToDevice: return COPY_DEVICE_TO_DEVICE;
    case cudaMemcpyDefault: return COPY_BY_POINTERS;
    default: return COPY_INVALID_DIRECTION;
    }
}

static cudaError_t serve_copy(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_copy(runtime->device, words[0], words[1], words[2], direction_of(words[3])));
}

static cudaError_t serve_copy_2d(CudaRuntime *runtime, const uint64_t *words)
{
    PitchedPointer to = {words[0], words[1]}, from = {words[2], words[3]};
    return code_of(device_copy_rows(runtime->device, to, from, words[4], words[5], direction_of(words[6])));
}

static cudaError_t serve_copy_to_symbol(CudaRuntime *runtime, const uint64_t *words)
{
    uint64_t from = words[1], size = words[2], offset = words[3];
    return code_of(device_copy_to_variable(runtime->device, variable_at(runtime, words[0]), offset, from, size,
                                           direction_of(words[4])));
}

static cudaError_t serve_copy_from_symbol(CudaRuntime *runtime, const uint64_t *words)
{
    uint64_t to = words[0], size = words[2], offset = words[3];
    return code_of(device_copy_from_variable(runtime->device, variable_at(runtime, words[1]), offset, to, size,
                                             direction_of(words[4])));
}

static cudaError_t serve_set(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_set(runtime->device, words[0], (uint8_t)words[1], words[2]));
}

static cudaError_t serve_set_2d(CudaRuntime *runtime, const uint64_t *words)
{
    PitchedPointer to = {words[0], words[1]};
    return code_of(device_set_rows(runtime->device, to, (uint8_t)words[2], words[3], words[4]));
}

// Kernels.

// `pointers` is the program's array, with one for each parameter.
static bool read_arguments(const Host *host, const Kernel *kernel, uint64_t pointers, uint8_t *arguments)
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
static cudaError_t serve_launch(CudaRuntime *runtime, const uint64_t *words)
{
    uint8_t arguments[LIMIT_ARGUMENT_BYTES] = {0};
    LaunchRequest request = {
        .function = function_at(runtime, words[0]), .shared_bytes = words[3], .arguments = arguments};
    if (!request.function) return cudaErrorInvalidDeviceFunction;
    if (!host_read(runtime->host, words[4], &request.grid, sizeof(Dim3)) ||
        !host_read(runtime->host, words[5], &request.block, sizeof(Dim3)) ||
        !read_arguments(runtime->host, request.function->kernel, words[1], arguments))
        return cudaErrorInvalidValue;
    DeviceStatus status = device_launch(runtime->device, &request);
    if (status != DEVICE_OK && words[6]) device_notice_rejections(runtime->device);
    return code_of(status);
}

static cudaError_t serve_set_function_attribute(CudaRuntime *runtime, const uint64_t *words)
{
    if ((int)words[1] != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    return code_of(device_allow_shared_bytes(runtime->device, (int)words[2]));
}

static cudaError_t serve_function_attributes(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function = function_at(runtime, words[1]);
    if (!function) return cudaErrorInvalidDeviceFunction;
    const Kernel *kernel = function->kernel;
    uint32_t registers = device_function_registers(runtime->device, function);
    uint32_t threads = kernel->max_threads ? kernel->max_threads : DEVICE_THREADS_PER_BLOCK;
    struct cudaFuncAttributes found = {
        .sharedSizeBytes = kernel->shared_bytes,
        .constSizeBytes = kernel->constant_bytes,
        .localSizeBytes = kernel->local_bytes,
        .maxThreadsPerBlock = (int)MIN(threads, registers_most_threads(registers)),
        .numRegs = (int)registers,
        .ptxVersion = (int)kernel->target,
        .binaryVersion = (int)kernel->target,
        .maxDynamicSharedSizeBytes = (int)(LIMIT_SHARED_BYTES - kernel->shared_bytes),
    };
    // Only the part that every toolkit has.
    return give(runtime, words[0], &found, offsetof(struct cudaFuncAttributes, preferredShmemCarveout));
}

static cudaError_t serve_occupancy(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function = function_at(runtime, words[1]);
    if (!function) return cudaErrorInvalidDeviceFunction;
    if ((int)words[2] <= 0) return cudaErrorInvalidValue;
    uint32_t registers = device_function_registers(runtime->device, function);
    return GIVE(runtime, words[0], int,
                (int)device_occupancy(function->kernel, registers, (uint32_t)words[2], words[3]));
}

// Streams and events.

static cudaError_t serve_stream_create(CudaRuntime *runtime, const uint64_t *words)
{
    return GIVE(runtime, words[0], uint64_t, device_create_stream(runtime->device, true));
}

static cudaError_t serve_stream_create_with_flags(CudaRuntime *runtime, const uint64_t *words)
{
    bool blocking = !(words[1] & cudaStreamNonBlocking);
    return GIVE(runtime, words[0], uint64_t, device_create_stream(runtime->device, blocking));
}

static cudaError_t serve_stream_destroy(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_destroy_stream(runtime->device, words[0]));
}

static cudaError_t serve_stream_wait(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_follow_event(runtime->device, words[1]));
}

static cudaError_t serve_priority_range(CudaRuntime *runtime, const uint64_t *words)
{
    GIVE(runtime, words[0], int, 0); // either pointer may be null
    GIVE(runtime, words[1], int, 0);
    return cudaSuccess;
}

static cudaError_t serve_event_create(CudaRuntime *runtime, const uint64_t *words)
{
    return GIVE(runtime, words[0], uint64_t, device_create_event(runtime->device, true));
}

static cudaError_t serve_event_create_with_flags(CudaRuntime *runtime, const uint64_t *words)
{
    bool timed = !(words[1] & cudaEventDisableTiming);
    return GIVE(runtime, words[0], uint64_t, device_create_event(runtime->device, timed));
}

static cudaError_t serve_event_destroy(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_destroy_event(runtime->device, words[0]));
}

static cudaError_t serve_event_record(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_record_event(runtime->device, words[0]));
}

static cudaError_t serve_event_query(CudaRuntime *runtime, const uint64_t *words)
{
    return code_of(device_wait_for_event(runtime->device, words[0]));
}

static cudaError_t serve_event_elapsed(CudaRuntime *runtime, const uint64_t *words)
{
    float milliseconds = 0;
    cudaError_t code = code_of(device_time_between(runtime->device, words[1], words[2], &milliseconds));
    return code ? code : GIVE(runtime, words[0], float, milliseconds);
}

// The device.

static cudaError_t serve_device_count(CudaRuntime *runtime, const uint64_t *words)
{
    return GIVE(runtime, words[0], int, 1);
}

static cudaError_t serve_get_device(CudaRuntime *runtime, const uint64_t *words)
{
    return GIVE(runtime, words[0], int, 0);
}

static cudaError_t serve_set_device(CudaRuntime *runtime, const uint64_t *words)
{
    (void)runtime;
    return (int)words[0] == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

static cudaError_t serve_device_attribute(CudaRuntime *runtime, const uint64_t *words)
{
    int value;
    if ((int)words[2] != 0) return cudaErrorInvalidDevice;
    if (!cuda_device_attribute((uint32_t)words[1], &value)) return cudaErrorInvalidValue;
    return GIVE(runtime, words[0], int, value);
}

// Where to put the name and the size of the memory; the device's number. The stand-in has zeroed the name.
static cudaError_t serve_describe_device(CudaRuntime *runtime, const uint64_t *words)
{
    if ((int)words[2] != 0) return cudaErrorInvalidDevice;
    g_autofree char *name = device_describe(runtime->device);
    give(runtime, words[0], name, strnlen(name, DESCRIPTION_BYTES - 1));
    return GIVE(runtime, words[1], size_t, device_total_memory());
}

// DEVICE_LIMIT_COUNT for one that the device does not have.
static DeviceLimit limit_of(uint64_t word)
{
    switch ((uint32_t)word) {
    case cudaLimitStackSize: return DEVICE_LIMIT_STACK;
    case cudaLimitPrintfFifoSize: return DEVICE_LIMIT_PRINTF;
    case cudaLimitMallocHeapSize: return DEVICE_LIMIT_HEAP;
    default: return DEVICE_LIMIT_COUNT;
    }
}

static cudaError_t serve_get_limit(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceLimit limit = limit_of(words[1]);
    if (limit == DEVICE_LIMIT_COUNT) return cudaErrorUnsupportedLimit;
    return GIVE(runtime, words[0], size_t, device_limit(runtime->device, limit));
}

static cudaError_t serve_set_limit(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceLimit limit = limit_of(words[0]);
    if (limit != DEVICE_LIMIT_COUNT) device_set_limit(runtime->device, limit, words[1]);
    return cudaSuccess;
}

static cudaError_t serve_device_reset(CudaRuntime *runtime, const uint64_t *words)
{
    (void)words;
    device_reset(runtime->device);
    return cudaSuccess;
}

// Errors.

static cudaError_t serve_peek_at_last_error(CudaRuntime *runtime, const uint64_t *words)
{
    (void)words;
    if (runtime->last_error != cudaSuccess) device_notice_rejections(runtime->device);
    return runtime->last_error;
}

static cudaError_t serve_get_last_error(CudaRuntime *runtime, const uint64_t *words)
{
    cudaError_t last = serve_peek_at_last_error(runtime, words);
    runtime->last_error = cudaSuccess;
    return last;
}

// Where to put the text; the code; whether its name is wanted. The real runtime knows these without a driver.
static cudaError_t serve_describe_error(CudaRuntime *runtime, const uint64_t *words)
{
    const char *text = (words[2] ? cudaGetErrorName : cudaGetErrorString)((cudaError_t)words[1]);
    return give(runtime, words[0], text, strnlen(text, DESCRIPTION_BYTES - 1));
}

// The signal's code and address, and where the registers are and their size.
static cudaError_t serve_crash(CudaRuntime *runtime, const uint64_t *words)
{
    CrashReport crash = {.is_fault = (int)words[0] > 0, .has_address = (int)words[0] != SI_KERNEL, .address = words[1]};
    host_read(runtime->host, words[2], crash.registers, MIN(words[3], sizeof crash.registers));
    device_report_crash(runtime->device, &crash);
    return cudaSuccess;
}

// The address and the size; TouchTrait bits; where to put a TouchAnswer.
static cudaError_t serve_touch(CudaRuntime *runtime, const uint64_t *words)
{
    static const TouchAnswer answers[] = {
        [TOUCH_UNGUARDED] = ANSWER_UNGUARDED, [TOUCH_ALLOWED] = ANSWER_GO_ON, [TOUCH_ALLOWED_ONCE] = ANSWER_STEP};
    HostTouch touch = {words[0], MIN(words[1], UINT64_MAX - words[0]), words[2] & TOUCH_READS,
                       words[2] & TOUCH_CAN_STEP};
    GIVE(runtime, words[3], int, (int)answers[pending_judge_touch(runtime->device, &touch)]);
    return cudaSuccess;
}

// Dispatch.

typedef struct {
    const char *name;
    cudaError_t (*handler)(CudaRuntime *runtime, const uint64_t *words);
    int stream, traits;
} RuntimeCall;

#define CALL_ROW(name, handler, stream, traits) {#name, handler, stream, traits},
static const RuntimeCall calls[CALL_COUNT] = {PLAIN_CALLS(CALL_ROW) OTHER_CALLS(CALL_ROW)};

static cudaError_t dispatch(CudaRuntime *runtime, const RuntimeCall *row, const uint64_t *words)
{
    if (row->traits & CALL_WAITS) device_wait(runtime->device);
    DeviceStatus status = row->traits & CALL_IMMUNE ? DEVICE_OK : device_known_failure(runtime->device);
    bool queued = row->stream || row->traits & CALL_IN_DEFAULT_STREAM;
    if (status == DEVICE_OK && queued)
        status = device_use_stream(runtime->device, row->stream ? words[row->stream - 1] : 0, row->stream != 0);
    if (status == DEVICE_OK && queued && row->traits & CALL_WAITS) device_wait_for_stream(runtime->device);
    // A failure leaves nothing running either.
    if (row->traits & CALL_DRAINS || device_known_failure(runtime->device))
        pending_finish(runtime->device, ALL_PENDING);
    return status == DEVICE_OK ? row->handler(runtime, words) : code_of(status);
}

RuntimeReply runtime_serve(CudaRuntime *runtime, const ShimCall *call, SiteId site)
{
    g_assert(call->id < CALL_COUNT);
    runtime->last_error = (cudaError_t)call->last_error;
    device_begin_call(runtime->device, calls[call->id].name, site);
    cudaError_t code = dispatch(runtime, &calls[call->id], call->words);
    device_end_call(runtime->device);
    if (code != cudaSuccess && call->id != CALL_cudaGetLastError) runtime->last_error = code;
    return (RuntimeReply){(int)code, (int)runtime->last_error};
}

CudaRuntime *runtime_create(Device *device, const Host *host)
{
    CudaRuntime *runtime = g_new(CudaRuntime, 1);
    *runtime = (CudaRuntime){device, host, g_ptr_array_new(), device_load_module(device, "", NULL, NULL), cudaSuccess};
    return runtime;
}

void runtime_add_module(CudaRuntime *runtime, const char *path, Blob *ptx, Blob *source)
{
    g_ptr_array_add(runtime->modules, device_load_module(runtime->device, path, ptx, source));
}

void runtime_free(CudaRuntime *runtime)
{
    g_ptr_array_unref(runtime->modules);
    g_free(runtime);
}
