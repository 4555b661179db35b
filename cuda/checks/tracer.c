#include "cuda/checks/tracer.h"

#include <string.h>

#include "cuda/base/pages.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/checks/heap_memory.h"
#include "cuda/checks/passes.h"
#include "cuda/cpu/cpu.h"

static TraceOn trace_on;

Tracer *tracer_create(BackendChoice choice, Error *error)
{
    Dispatcher *dispatcher = dispatcher_create(choice, gpu_backend_create, trace_on, error);
    if (!dispatcher) return NULL;
    Tracer *tracer = g_new0(Tracer, 1);
    tracer->dispatcher = dispatcher;
    tracer->offered = enrolled_checks;
    tracer->writing_apart = g_hash_table_new(NULL, NULL);
    tracer->store.backend = choice == BACKEND_GPU ? dispatcher_gpu(dispatcher) : cpu_backend();
    return tracer;
}

static void release_memory(Tracer *tracer)
{
    store_release(&tracer->store);
    for (CheckStage stage = 0; stage < CHECK_STAGE_COUNT; stage++) active_checks_release(&tracer->checks[stage]);
    backend_memory_release(tracer->store.backend, &tracer->courses);
}

void tracer_destroy(Tracer *tracer)
{
    if (!tracer) return;
    release_memory(tracer);
    result_pool_release(&tracer->results);
    course_plan_free(tracer->course);
    dispatcher_destroy(tracer->dispatcher);
    kernel_release(tracer->kernel);
    pages_free(tracer->prints, PRINTS_SIZE);
    g_hash_table_unref(tracer->writing_apart);
    g_free(tracer);
}

bool tracer_uses_gpu(const Tracer *tracer)
{
    return tracer->store.backend->has_own_memory;
}

Dispatcher *tracer_dispatcher(const Tracer *tracer)
{
    return tracer->dispatcher;
}

void tracer_set_checks(Tracer *tracer, const Check *const *checks)
{
    tracer->offered = checks;
}

static bool trace_on(Tracer *tracer, Backend *backend, const Launch *launch, const TraceOptions *options, Trace *trace,
                     Error *error)
{
    Tracer *own = tracer ? NULL : tracer_create(BACKEND_CPU, error);
    if (own) tracer = own;
    if (!tracer) return false;
    if (tracer->store.backend != backend) release_memory(tracer);
    tracer->store.backend = backend;
    bool done = passes_run(tracer, launch, options, trace, error);
    tracer_destroy(own);
    return done;
}

bool tracer_run(Tracer *tracer, const Launch *launch, const TraceOptions *options, Trace *trace, Error *error)
{
    memset(trace, 0, sizeof *trace);
    return launch_validate(launch, error) && dispatcher_run(tracer->dispatcher, tracer, launch, options, trace, error);
}

ByteSpan tracer_changed_span(const Tracer *tracer, uint32_t buffer)
{
    g_assert(tracer->has_owners);
    return tracer->store.buffers[buffer].owners ? tracer->store.stored[buffer] : (ByteSpan){0};
}

bool tracer_read_span(Tracer *tracer, uint32_t buffer, ByteSpan span, void *bytes, Error *error)
{
    return tracer->store.backend->copy(bytes, tracer->store.buffers[buffer].data + span.start, byte_span_size(span),
                                       error);
}

bool tracer_read_buffer(Tracer *tracer, uint32_t buffer, void *bytes, Error *error)
{
    return tracer_read_span(tracer, buffer, (ByteSpan){0, tracer->store.buffers[buffer].bytes}, bytes, error);
}

Blob *tracer_keep_buffer(Tracer *tracer, uint32_t buffer)
{
    const BufferStore *stored = &tracer->store.buffers[buffer];
    const Backend *backend = tracer->store.backend;
    return backend->has_own_memory ? result_pool_copy(&tracer->results, backend, stored->data, stored->bytes) : NULL;
}

bool tracer_read_variable(Tracer *tracer, uint32_t variable, void *bytes, Error *error)
{
    return tracer->store.backend->copy(bytes, store_variable(&tracer->store, tracer->kernel, variable),
                                       tracer->kernel->variables[variable].size, error);
}

bool tracer_read_heap(Tracer *tracer, Blob **heap, Error *error)
{
    return heap_memory_read(tracer->store.backend, &tracer->store.heap, heap, error);
}

bool tracer_read_trace_buffer(Tracer *tracer, void *bytes, Error *error)
{
    const BufferStore *shown = &tracer->store.buffers[tracer->shown];
    return tracer->store.backend->copy(bytes, shown->data, shown->layout.size, error);
}

bool tracer_send_trace_buffer(Tracer *tracer, void *mapped, Error *error)
{
    const BufferStore *shown = &tracer->store.buffers[tracer->shown];
    return shown->data == mapped ||
           dispatcher_gpu(tracer->dispatcher)->copy(mapped, shown->data, shown->layout.size, error);
}

Blob *tracer_read_owners_in(Tracer *tracer, uint32_t buffer, ByteSpan *span, uint32_t *cell_shift, Error *error)
{
    const BufferStore *stored = &tracer->store.buffers[buffer];
    g_assert(tracer->has_owners);
    uint32_t shift = *cell_shift = stored->layout.cell_shift;
    uint64_t first = span->start >> shift, end = MIN(divide_up(span->end, 1U << shift), stored->bytes >> shift);
    *span = (ByteSpan){first << shift, end << shift};
    Blob *owners = blob_create((end - first) * sizeof(uint32_t), error);
    if (!owners || !stored->owners ||
        tracer->store.backend->copy(owners->data, stored->owners + first, owners->size, error))
        return owners;
    blob_release(owners);
    return NULL;
}

Blob *tracer_read_owners(Tracer *tracer, uint32_t buffer, uint32_t *cell_shift, Error *error)
{
    return tracer_read_owners_in(tracer, buffer, &(ByteSpan){0, tracer->store.buffers[buffer].bytes}, cell_shift,
                                 error);
}
