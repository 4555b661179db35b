// A module's handle is its key among the runtime's modules, and a function's stands for its host address.
#include "cuda/capture/api/serve_driver_modules.h"

#include <cuda.h>

#include "cuda/capture/api/serve_kernels.h"
#include "cuda/capture/device/device.h"
#include "cuda/capture/device/images.h"
#include "cuda/capture/device/launches.h"
#include "cuda/capture/device/properties.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/program/fatbin.h"

#define FIRST_HANDLE (1ULL << 62) // no address of the program's
#define ELF_MAGIC 0x464c457fU
#define FATBIN_MAGIC 0xba55ed50U
enum { SMALLEST_PAGE = 4096, EXTRA_END = 0, EXTRA_BUFFER = 1, EXTRA_BUFFER_SIZE = 2, MOST_EXTRAS = 8 };

// NULL where the program has no such text.
static Blob *read_string(const CudaRuntime *runtime, uint64_t address)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(Error) too_large = {0};
    while (text->len <= LIMIT_SOURCE_BYTES) {
        char page[SMALLEST_PAGE];
        size_t size = SMALLEST_PAGE - (address + text->len) % SMALLEST_PAGE;
        if (!host_read(runtime->host, address + text->len, page, size)) return NULL;
        size_t length = strnlen(page, size);
        g_string_append_len(text, page, (gssize)length);
        if (length < size) break;
    }
    return blob_copy_of(text->str, text->len, &too_large);
}

cudaError_t serve_device_name(CudaRuntime *runtime, const uint64_t *words)
{
    if ((int)words[2] != 0) return cudaErrorInvalidDevice;
    if ((int)words[1] <= 0) return cudaErrorInvalidValue;
    g_autofree char *name = device_describe(runtime->device);
    name[MIN(strlen(name), (size_t)(int)words[1] - 1)] = '\0';
    return give(runtime, words[0], name, strlen(name) + 1);
}

static cudaError_t refuse_machine_code(CudaRuntime *runtime)
{
    return code_of(device_give_up(runtime->device,
                                  "it loads machine code (a cubin), and gridlens runs PTX. Kernels that PyCUDA, Numba, "
                                  "CuPy or cuda.core compile from source work, and so does loading PTX"));
}

cudaError_t serve_load_image(CudaRuntime *runtime, const uint64_t *words)
{
    uint32_t magic;
    if (!host_read(runtime->host, words[1], &magic, sizeof magic)) return cudaErrorInvalidValue;
    if (magic == ELF_MAGIC) return refuse_machine_code(runtime);
    FatbinCode code = {0};
    g_auto(Error) malformed = {0};
    if (magic == FATBIN_MAGIC)
        fatbin_read(runtime->host, words[1], device_architecture(runtime->device), &code, &malformed);
    else
        code.ptx = read_string(runtime, words[1]);
    bool has_ptx = code.ptx;
    DeviceModule *module = has_ptx ? device_load_image(runtime->device, code.ptx) : NULL;
    fatbin_code_clear(&code);
    if (!module) return has_ptx ? code_of(DEVICE_ABORTED) : refuse_machine_code(runtime);
    uint64_t handle = FIRST_HANDLE + unique_id();
    g_hash_table_insert(runtime->modules, g_memdup2(&handle, sizeof handle), module);
    return GIVE(runtime, words[0], uint64_t, handle);
}

static cudaError_t find_symbol(CudaRuntime *runtime, uint64_t handle, uint64_t name_address, bool is_variable,
                               DeviceSymbol **symbol)
{
    DeviceModule *module = g_hash_table_lookup(runtime->modules, &handle);
    if (!module || handle < FIRST_HANDLE) return cudaErrorInvalidResourceHandle;
    Blob *name = read_string(runtime, name_address);
    if (!name) return cudaErrorInvalidValue;
    *symbol = device_find_symbol(runtime->device, module, (const char *)name->data);
    blob_release(name);
    return *symbol && (*symbol)->is_variable == is_variable ? cudaSuccess : cudaErrorSymbolNotFound;
}

cudaError_t serve_find_function(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function;
    cudaError_t code = find_symbol(runtime, words[1], words[2], false, &function);
    if (code) return code;
    if (!function->host_address) function->host_address = FIRST_HANDLE + unique_id();
    return GIVE(runtime, words[0], uint64_t, function->host_address);
}

cudaError_t serve_find_variable(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *variable;
    cudaError_t code = find_symbol(runtime, words[2], words[3], true, &variable);
    if (code) return code;
    GIVE(runtime, words[0], uint64_t, device_variable_address(runtime->device, variable)); // either may be null
    GIVE(runtime, words[1], size_t, variable->size);
    return cudaSuccess;
}

cudaError_t serve_function_attribute(CudaRuntime *runtime, const uint64_t *words)
{
    DeviceSymbol *function = function_at(runtime, words[2]);
    if (!function) return cudaErrorInvalidResourceHandle;
    struct cudaFuncAttributes found = function_attributes(runtime, function);
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = found.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)found.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)found.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)found.localSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = found.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = found.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = found.binaryVersion,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = found.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1,
    };
    uint32_t which = (uint32_t)words[1];
    return GIVE(runtime, words[0], int, which < COUNT_OF(values) ? values[which] : 0);
}

cudaError_t serve_parameter_place(CudaRuntime *runtime, const uint64_t *words)
{
    const DeviceSymbol *function = function_at(runtime, words[0]);
    if (!function) return cudaErrorInvalidResourceHandle;
    if (words[1] >= function->kernel->parameter_count) return cudaErrorInvalidValue;
    const Parameter *parameter = &function->kernel->parameters[words[1]];
    GIVE(runtime, words[3], size_t, parameter->size); // it may be null
    return GIVE(runtime, words[2], size_t, parameter->offset);
}

// `extra` lists keys and values, which give the arguments as one run of bytes.
static cudaError_t read_packed_arguments(CudaRuntime *runtime, const Kernel *kernel, uint64_t extra, uint8_t *arguments)
{
    uint64_t buffer = 0, size = 0;
    for (int i = 0; i < MOST_EXTRAS; i++, extra += 2 * sizeof extra) {
        uint64_t key, value;
        if (!host_read(runtime->host, extra, &key, sizeof key)) return cudaErrorInvalidValue;
        if (key == EXTRA_END) break;
        if (!host_read(runtime->host, extra + sizeof key, &value, sizeof value)) return cudaErrorInvalidValue;
        if (key == EXTRA_BUFFER) buffer = value;
        if (key == EXTRA_BUFFER_SIZE && !host_read(runtime->host, value, &size, sizeof size))
            return cudaErrorInvalidValue;
    }
    DeviceStatus status = device_check_argument_bytes(runtime->device, kernel, size);
    if (status != DEVICE_OK) return code_of(status);
    return host_read(runtime->host, buffer, arguments, MIN(size, kernel->parameter_bytes)) ? cudaSuccess
                                                                                           : cudaErrorInvalidValue;
}

// The first six words are serve_launch()'s. Then come `extra`, and where the ScriptArguments are and their bytes.
cudaError_t serve_driver_launch(CudaRuntime *runtime, const uint64_t *words)
{
    uint8_t arguments[LIMIT_ARGUMENT_BYTES];
    size_t count = MIN(words[8] / sizeof(ScriptArgument), MOST_SCRIPT_ARGUMENTS);
    ScriptArgument described[MOST_SCRIPT_ARGUMENTS];
    LaunchRequest request = {.function = function_at(runtime, words[0]),
                             .shared_bytes = words[3],
                             .arguments = arguments,
                             .described = {described, count}};
    if (!request.function) return cudaErrorInvalidResourceHandle;
    const Kernel *kernel = request.function->kernel;
    memset(arguments, 0, kernel->parameter_bytes);
    if (!host_read(runtime->host, words[4], &request.grid, sizeof(Dim3)) ||
        !host_read(runtime->host, words[5], &request.block, sizeof(Dim3)) ||
        (count && !host_read(runtime->host, words[7], described, count * sizeof *described)) ||
        (!words[6] && !read_arguments(runtime->host, kernel, words[1], arguments)))
        return cudaErrorInvalidValue;
    cudaError_t code = words[6] ? read_packed_arguments(runtime, kernel, words[6], arguments) : cudaSuccess;
    if (code) return code;
    DeviceStatus status = device_launch(runtime->device, &request);
    if (status != DEVICE_OK) device_notice_rejections(runtime->device);
    return code_of(status);
}

cudaError_t serve_exception(CudaRuntime *runtime, const uint64_t *words)
{
    (void)words;
    device_note_exception(runtime->device);
    return cudaSuccess;
}
