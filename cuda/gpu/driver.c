#include "cuda/gpu/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/gpu/ptx_header.h"

enum { OLDEST_CAPABILITY = GRIDLENS_PTX_ARCH };

// Looked up at run time, so that the program starts on a machine with no driver.
static struct {
    __typeof__(&cuModuleLoadDataEx) load;
    __typeof__(&cuModuleUnload) unload;
    __typeof__(&cuModuleGetFunction) find_function;
    __typeof__(&cuModuleGetGlobal_v2) find_variable;
    __typeof__(&cuFuncSetAttribute) set_attribute;
    __typeof__(&cuOccupancyMaxActiveBlocksPerMultiprocessor) count_resident;
    __typeof__(&cuLaunchKernel) launch;
    __typeof__(&cuGetErrorString) describe;
} driver;

static GpuDevice opened;
static Error why_not; // no text where the device is usable
static bool is_absent;

bool cuda_succeeded(cudaError_t status, const char *doing, Error *error)
{
    if (status == cudaSuccess) return true;
    cudaGetLastError();
    if (status == cudaErrorMemoryAllocation) return FAIL(error, "out of GPU memory while %s", doing);
    return FAIL(error, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}

static bool driver_succeeded(CUresult status, const char *doing, Error *error)
{
    if (status == CUDA_SUCCESS) return true;
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return cuda_succeeded(cudaErrorMemoryAllocation, doing, error);
    const char *text = "unknown error";
    driver.describe(status, &text);
    return FAIL(error, "CUDA failed while %s: %s", doing, text);
}

static bool find_driver_calls(Error *error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    const struct {
        void *call;
        const char *name;
    } calls[] = {{&driver.load, "cuModuleLoadDataEx"},
                 {&driver.unload, "cuModuleUnload"},
                 {&driver.find_function, "cuModuleGetFunction"},
                 {&driver.find_variable, "cuModuleGetGlobal_v2"},
                 {&driver.set_attribute, "cuFuncSetAttribute"},
                 {&driver.launch, "cuLaunchKernel"},
                 {&driver.describe, "cuGetErrorString"},
                 {&driver.count_resident, "cuOccupancyMaxActiveBlocksPerMultiprocessor"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        void *found = library ? dlsym(library, calls[i].name) : NULL;
        if (!found) return FAIL(error, "the NVIDIA driver lacks %s: reinstall it", calls[i].name);
        memcpy(calls[i].call, &found, sizeof found);
    }
    return true;
}

// A driver runs programs from a later toolkit of its own major release, but does not read their PTX version.
static uint32_t newest_ptx_of(int driver_version)
{
    int major = driver_version / 1000, minor = driver_version % 1000 / 10;
    if (major > 13) return UINT32_MAX;
    return (uint32_t)((major - 4) * 10 + minor - (major == 12 && minor >= 6));
}

// The driver's usual eight work queues are a sixth of the time that opening a GPU takes, and only two are used: one for
// the work and one to cancel it. The environment may be changed only before there are threads.
__attribute__((constructor)) static void ask_for_two_queues(void)
{
    g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", FALSE);
}

static bool describe_device(Error *error)
{
    int version = 0, count = 0, watchdog = 0;
    cudaDriverGetVersion(&version);
    cudaError_t status = version ? cudaGetDeviceCount(&count) : cudaErrorNoDevice;
    is_absent = status == cudaErrorNoDevice;
    if (version == 0) return FAIL(error, "there is no NVIDIA driver: install one (for WSL2, in Windows)");
    if (status == cudaErrorInsufficientDriver)
        return FAIL(error,
                    "the NVIDIA driver supports CUDA %d.%d, and gridlens was built with CUDA %d: update the driver",
                    version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
    if (status == cudaErrorNoDevice)
        return FAIL(error, "CUDA sees no device: check nvidia-smi and CUDA_VISIBLE_DEVICES");
    struct cudaDeviceProp properties;
    if (!cuda_succeeded(status, "starting", error) ||
        !cuda_succeeded(cudaGetDeviceProperties(&properties, GPU_DEVICE), "starting", error))
        return false;
    cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, GPU_DEVICE);
    opened = (GpuDevice){.name = intern_text(properties.name),
                         .capability = (uint32_t)(properties.major * 10 + properties.minor),
                         .newest_ptx = newest_ptx_of(version),
                         .multiprocessors = (uint32_t)properties.multiProcessorCount,
                         .cache_bytes = (size_t)properties.l2CacheSize,
                         .block_shared_bytes = (uint32_t)properties.sharedMemPerBlockOptin,
                         .has_watchdog = watchdog != 0};
    if (opened.capability < OLDEST_CAPABILITY)
        return FAIL(error, "%s has compute capability %d.%d, but tracing needs %d.%d: use a newer GPU", opened.name,
                    properties.major, properties.minor, OLDEST_CAPABILITY / 10, OLDEST_CAPABILITY % 10);
    return find_driver_calls(error);
}

static void open_once(void)
{
    describe_device(&why_not);
}

// Driver calls need the runtime's context to be current on the calling thread.
static bool enter_context(Error *error)
{
    static _Thread_local bool entered;
    entered = entered || (cuda_succeeded(cudaSetDevice(GPU_DEVICE), "starting", error) &&
                          cuda_succeeded(cudaFree(NULL), "starting", error));
    return entered;
}

const GpuDevice *gpu_device_open(Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    if (!why_not.text) return enter_context(error) ? &opened : NULL;
    error_copy(error, &why_not);
    return NULL;
}

bool gpu_device_is_absent(void)
{
    return is_absent;
}

void *gpu_allocate(size_t size, Error *error)
{
    void *memory = NULL;
    return cuda_succeeded(cudaMalloc(&memory, MAX(size, 1)), "allocating a buffer", error) ? memory : NULL;
}

static char *ptx_for_device(const GpuDevice *device, const char *ptx, Error *error)
{
    PtxHeader header;
    if (!ptx_header_read(ptx, &header)) {
        error_set(error, "the PTX has no .version and .target");
        return NULL;
    }
    char *lowered = ptx_header_text(MIN(header.version, device->newest_ptx), MIN(header.target, device->capability));
    char *text = g_strconcat(lowered, header.rest, NULL);
    g_free(lowered);
    return text;
}

// What did not load under a lowered header most likely uses something newer.
static void blame_age(const GpuDevice *device, const char *ptx, Error *error)
{
    PtxHeader header;
    if (!ptx_header_read(ptx, &header)) return;
    if (header.target > device->capability)
        error_set(error, "the kernel needs compute capability %u.%u, but %s has %u.%u", header.target / 10,
                  header.target % 10, device->name, device->capability / 10, device->capability % 10);
    else if (header.version > device->newest_ptx)
        error_set(error,
                  "the kernel's PTX is of version %u.%u, but the NVIDIA driver reads only %u.%u: update the driver",
                  header.version / 10, header.version % 10, device->newest_ptx / 10, device->newest_ptx % 10);
}

bool driver_load(const GpuDevice *device, const char *ptx, CUmodule *module, Error *error)
{
    char log[LIMIT_COMPILER_MESSAGE_BYTES + 1] = ""; // the driver takes only a buffer of a fixed size
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr): CUDA passes sizes this way
    *module = NULL;
    char *text = enter_context(error) ? ptx_for_device(device, ptx, error) : NULL;
    if (!text) return false;
    CUresult status = driver.load(module, text, COUNT_OF(options), options, values);
    g_free(text);
    if (driver_succeeded(status, "loading the kernel", error)) return true;
    if (status != CUDA_ERROR_OUT_OF_MEMORY) blame_age(device, ptx, error);
    return FAIL(error, "%s%s%s", error->text, log[0] ? "\n" : "", log);
}

void driver_unload(CUmodule module)
{
    g_auto(Error) unused = {0};
    if (module && enter_context(&unused)) driver.unload(module);
}

bool driver_find_function(CUmodule module, const char *name, CUfunction *function, Error *error)
{
    return driver_succeeded(driver.find_function(function, module, name), "looking for the kernel", error);
}

bool driver_find_variable(CUmodule module, const char *name, void **address, Error *error)
{
    CUdeviceptr found = 0;
    bool done = driver_succeeded(driver.find_variable(&found, NULL, module, name), "looking for a variable", error);
    memcpy(address, &found, sizeof found);
    return done;
}

// More than CUDA's usual limit must be asked for.
static bool allow_shared_bytes(CUfunction function, uint32_t shared_bytes, Error *error)
{
    if (shared_bytes > opened.block_shared_bytes)
        return FAIL(error, "with tracing, a block needs %u bytes of shared memory, but %s has %u", shared_bytes,
                    opened.name, opened.block_shared_bytes);
    return shared_bytes <= LIMIT_SHARED_BYTES ||
           driver_succeeded(
               driver.set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared_bytes),
               "reserving shared memory", error);
}

bool driver_count_resident_blocks(CUfunction function, Dim3 block, uint32_t shared_bytes, uint32_t *count, Error *error)
{
    int found = 0;
    bool done = enter_context(error) && allow_shared_bytes(function, shared_bytes, error) &&
                driver_succeeded(driver.count_resident(&found, function, (int)dim3_volume(block), shared_bytes),
                                 "planning the launch", error);
    *count = (uint32_t)MAX(found, 1);
    return done;
}

bool driver_launch(CUfunction function, Dim3 grid, Dim3 block, uint32_t shared_bytes, void **parameters, Error *error)
{
    if (!enter_context(error) || !allow_shared_bytes(function, shared_bytes, error)) return false;
    return driver_succeeded(driver.launch(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes,
                                          NULL, parameters, NULL),
                            "launching the kernel", error);
}
