// The GPU back end: runs probed kernels and the summary.
#include "cuda/trace/backend.h"

#include <string.h>
#include <unistd.h>

#include "cuda/base/clock.h"
#include "cuda/base/embedded.h"
#include "cuda/gpu/modules.h"
#include "cuda/gpu/setup.h"
#include "cuda/gpu/summary_work.h"

// A display's watchdog kills a kernel after two seconds under WSL2, and the process's CUDA context with it.
static const double WATCHDOG_SECONDS = 1, BUSY_WAIT_SECONDS = 0.005;

enum { SUMMARY_BLOCKS_A_MULTIPROCESSOR = 4 };

static const char *const summary_kernels[] = {"sound_owners", "doubtful_owners", "values"};

typedef struct {
    Counters counters;
    Culprit faults_by_instruction[LIMIT_INSTRUCTIONS];
    _Alignas(16) ProbeTables tables;
    SummaryWork summary;
} DeviceExchange;

// Pinned, so that the device can write it.
typedef struct {
    CollectedCounters collected;
    Culprit faults_by_instruction[LIMIT_INSTRUCTIONS];
    _Alignas(16) ProbeTables tables;
    ProbeSetup setup;
    SummaryWork summary;
} HostExchange;

typedef struct {
    Backend backend;
    const GpuDevice *device;
    ModuleCache modules;
    CUmodule summary_module, collect_module;
    CUfunction summary_functions[COUNT_OF(summary_kernels)], collect;
    HostExchange *host;
    DeviceExchange *on_device;
    PrintRecord *prints;
    uint8_t *pool; // see StatePool
    size_t pool_size;
    cudaStream_t cancel_stream;
} Gpu;

static bool clear(void *memory, size_t size, Error *error)
{
    return cuda_succeeded(cudaMemsetAsync(memory, 0, size, NULL), "clearing a buffer", error);
}

static void *allocate(size_t size, Error *error)
{
    void *memory = gpu_allocate(size, error);
    if (!memory || clear(memory, size, error)) return memory;
    cudaFree(memory);
    return NULL;
}

static void release(void *memory, size_t size)
{
    (void)size;
    cudaFree(memory);
}

static bool copy(void *to, const void *from, size_t size, Error *error)
{
    return cuda_succeeded(cudaMemcpy(to, from, size, cudaMemcpyDefault), "copying a buffer", error);
}

static bool queue_copy(void *to, const void *from, size_t size, Error *error)
{
    return !size || cuda_succeeded(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, NULL), "copying", error);
}

// `mirror` is the host's copy of what the device already holds.
static bool upload_if_changed(void *to, void *mirror, const void *from, size_t size, Error *error)
{
    if (memcmp(mirror, from, size) == 0) return true;
    memcpy(mirror, from, size);
    return queue_copy(to, mirror, size, error);
}

static bool upload_setup_part(const Gpu *gpu, const ProbedModule *probed, size_t start, size_t size, Error *error)
{
    return upload_if_changed((uint8_t *)probed->setup + start, (uint8_t *)probed->uploaded + start,
                             (const uint8_t *)&gpu->host->setup + start, size, error);
}

static uint32_t shared_bytes_of(const Gpu *gpu, const ProbedModule *probed)
{
    return gpu->host->setup.shared_bytes + probed->spliced.block_state_bytes;
}

static bool prepare_pool(Gpu *gpu, const Pass *pass, const ProbedModule *probed, StatePool *pool, Error *error)
{
    if (block_state_is_shared(pass)) return true;
    uint32_t resident;
    if (!driver_count_resident_blocks(probed->function, pass->launch->block, shared_bytes_of(gpu, probed), &resident,
                                      error))
        return false;
    uint32_t blocks = (uint32_t)dim3_volume(pass->launch->grid);
    pool->slot_bytes = pass->block_state_bytes;
    pool->slot_count = MIN(blocks, resident * gpu->device->multiprocessors);
    pool->slots_a_multiprocessor = pool->slot_count < blocks ? resident : 0;
    size_t slots_size = pool->slot_count * pool->slot_bytes, taken_size = pool->slot_count * sizeof *pool->taken;
    if (gpu->pool_size < slots_size + taken_size) {
        cudaFree(gpu->pool);
        gpu->pool = gpu_allocate(slots_size + taken_size, error);
        gpu->pool_size = gpu->pool ? slots_size + taken_size : 0;
        if (!gpu->pool) return false;
    }
    pool->slots = gpu->pool;
    pool->taken = (uint32_t *)(gpu->pool + slots_size);
    return clear(pool->taken, taken_size, error);
}

static bool upload_setup(Gpu *gpu, const Pass *pass, const ProbedModule *probed, Error *error)
{
    const Kernel *kernel = pass->launch->kernel;
    ProbeSetup *setup = &gpu->host->setup;
    ProbeTables *tables = &gpu->on_device->tables, *mirror = &gpu->host->tables;
    size_t size = setup_fill(setup, pass, &probed->spliced);
    setup->variables = tables->variables;
    setup->constants = tables->constants;
    setup->arguments = tables->arguments;
    setup->counters = &gpu->on_device->counters;
    if (pass->prints && !gpu->prints) gpu->prints = gpu_allocate(LIMIT_PRINTS * sizeof(PrintRecord), error);
    setup->prints = pass->prints ? gpu->prints : NULL;
    return (!pass->prints || gpu->prints) && prepare_pool(gpu, pass, probed, &setup->pool, error) &&
           upload_setup_part(gpu, probed, 0, size, error) &&
           upload_setup_part(gpu, probed, offsetof(ProbeSetup, listeners),
                             pass->listener_count * sizeof *setup->listeners, error) &&
           upload_setup_part(gpu, probed, offsetof(ProbeSetup, textures), setup->texture_count * sizeof(Texture),
                             error) &&
           upload_if_changed(tables->variables, mirror->variables, pass->windows + FIRST_GLOBAL_WINDOW,
                             setup->variable_count * sizeof(Window), error) &&
           upload_if_changed(tables->constants, mirror->constants, pass->constants, kernel->constant_bytes, error) &&
           upload_if_changed(tables->arguments, mirror->arguments, pass->launch->arguments, kernel->parameter_bytes,
                             error);
}

static bool wait_for_kernel(Gpu *gpu, const Pass *pass, Error *error)
{
    double began = clock_seconds();
    bool cancelled = false, too_long = false;
    cudaError_t status;
    while ((status = cudaStreamQuery(NULL)) == cudaErrorNotReady) {
        double waited = clock_seconds() - began;
        too_long |= gpu->device->has_watchdog && waited > WATCHDOG_SECONDS;
        if (!cancelled && (too_long || (pass->cancel && atomic_load(pass->cancel)))) {
            static const uint64_t yes = 1;
            cancelled = cudaMemcpyAsync(&gpu->on_device->counters.cancelled, &yes, sizeof yes, cudaMemcpyHostToDevice,
                                        gpu->cancel_stream) == cudaSuccess;
        }
        if (waited > BUSY_WAIT_SECONDS) usleep(200);
    }
    if (cancelled) { // or it would cancel the next pass
        cudaStreamSynchronize(gpu->cancel_stream);
        cudaMemsetAsync(&gpu->on_device->counters.cancelled, 0, sizeof(uint64_t), NULL);
    }
    if (!cuda_succeeded(status, "running the kernel", error)) return false;
    return !too_long ||
           FAIL(error,
                "the kernel ran for over a second on the GPU that drives the display, which would soon reset it");
}

static bool load(Backend *backend, const Pass *pass, Error *error)
{
    Gpu *gpu = (Gpu *)backend;
    return modules_get(&gpu->modules, gpu->device, pass, error);
}

static bool queue_collection(Gpu *gpu, const Kernel *kernel, Error *error)
{
    Counters *counters = &gpu->on_device->counters;
    CollectedCounters *collected = &gpu->host->collected;
    uint32_t words = (uint32_t)(sizeof(Tally) / sizeof(uint64_t)) + kernel->instruction_count;
    Dim3 grid = {(uint32_t)divide_up(words, COLLECT_THREADS), 1, 1}, block = {COLLECT_THREADS, 1, 1};
    return driver_launch(gpu->collect, grid, block, 0, (void *[]){&counters, &collected, &words}, error);
}

static bool execute(Backend *backend, const Pass *pass, Error *error)
{
    Gpu *gpu = (Gpu *)backend;
    const Launch *launch = pass->launch;
    const ProbedModule *probed = modules_get(&gpu->modules, gpu->device, pass, error);
    if (!probed || !upload_setup(gpu, pass, probed, error) ||
        !driver_launch(probed->function, launch->grid, launch->block, shared_bytes_of(gpu, probed),
                       (void *[]){(void *)launch->arguments}, error) ||
        !queue_collection(gpu, launch->kernel, error))
        return false;
    bool ended = wait_for_kernel(gpu, pass, error);
    setup_collect(&gpu->host->collected, pass);
    if (!ended) return false;
    uint64_t prints = pass->prints ? MIN(pass->tally->prints, LIMIT_PRINTS) : 0;
    return !prints || copy(pass->prints, gpu->prints, prints * sizeof(PrintRecord), error);
}

static bool summarise(Backend *backend, const SummaryJob *job, Summary *summary, Error *error)
{
    Gpu *gpu = (Gpu *)backend;
    SummaryWork *whole = &gpu->on_device->summary;
    void *parameters[] = {(void *)job, &whole};
    Dim3 grid = {gpu->device->multiprocessors * SUMMARY_BLOCKS_A_MULTIPROCESSOR, 1, 1}, block = {SUMMARY_THREADS, 1, 1};
    const bool wanted[] = {job->owners || job->wants_alpha, job->owners, summary_reads_values(job)};
    *summary = (Summary){0};
    if (wanted[0] || wanted[2]) {
        if (!clear(whole, sizeof *whole, error)) return false;
        for (size_t i = 0; i < COUNT_OF(summary_kernels); i++)
            if (wanted[i] && !driver_launch(gpu->summary_functions[i], grid, block, 0, parameters, error)) return false;
        if (!copy(&gpu->host->summary, whole, sizeof *whole, error)) return false;
        *summary = gpu->host->summary.summary;
    }
    return true;
}

static void destroy(Backend *backend)
{
    Gpu *gpu = (Gpu *)backend;
    modules_release(&gpu->modules);
    driver_unload(gpu->summary_module);
    driver_unload(gpu->collect_module);
    if (gpu->cancel_stream) cudaStreamDestroy(gpu->cancel_stream);
    cudaFree(gpu->prints);
    cudaFree(gpu->pool);
    cudaFree(gpu->on_device);
    cudaFreeHost(gpu->host);
    g_free(gpu);
}

static bool start(Gpu *gpu, Error *error)
{
    gpu->on_device = allocate(sizeof(DeviceExchange), error);
    if (!gpu->on_device ||
        !cuda_succeeded(cudaMallocHost((void **)&gpu->host, sizeof(HostExchange)), "starting", error) ||
        !cuda_succeeded(cudaStreamCreateWithFlags(&gpu->cancel_stream, cudaStreamNonBlocking), "starting", error) ||
        !driver_load(gpu->device, embedded_file("gpu/summary.ptx")->data, &gpu->summary_module, error) ||
        !driver_load(gpu->device, embedded_file("gpu/collect.ptx")->data, &gpu->collect_module, error) ||
        !driver_find_function(gpu->collect_module, "collect", &gpu->collect, error))
        return false;
    memset(gpu->host, 0, sizeof *gpu->host);
    for (size_t i = 0; i < COUNT_OF(summary_kernels); i++)
        if (!driver_find_function(gpu->summary_module, summary_kernels[i], &gpu->summary_functions[i], error))
            return false;
    return true;
}

Backend *gpu_backend_create(bool *absent, Error *error)
{
    const GpuDevice *device = gpu_device_open(error);
    *absent = gpu_device_is_absent();
    if (!device) return NULL;
    Gpu *gpu = g_new0(Gpu, 1);
    gpu->backend =
        (Backend){device->name, true, allocate, release, clear, copy, load, execute, summarise, destroy, true};
    gpu->device = device;
    if (start(gpu, error)) return &gpu->backend;
    destroy(&gpu->backend);
    return NULL;
}
