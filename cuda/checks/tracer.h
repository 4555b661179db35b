// Runs launches and keeps their memory from one to the next. One thread at a time may use a tracer.
#pragma once

#include "cuda/trace/layout.h"
#include "cuda/trace/trace.h"

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_CPU } BackendChoice;

typedef struct Tracer Tracer;
typedef struct Dispatcher Dispatcher;
struct Check;

// BACKEND_GPU fails, saying what to do, where there is no usable GPU.
Tracer *tracer_create(BackendChoice choice, Error *error);
void tracer_destroy(Tracer *tracer);
Dispatcher *tracer_dispatcher(const Tracer *tracer); // which chooses its back end (dispatcher.h)
bool tracer_uses_gpu(const Tracer *tracer);          // for its last run, or for every one

// Which checks later runs make. The list ends with NULL and must last; a new tracer has enrolled_checks.
void tracer_set_checks(Tracer *tracer, const struct Check *const *checks);

// A zeroed one asks for the counts and the findings, but no picture.
typedef struct {
    bool with_trace_buffer;
    uint32_t shown; // the buffer that the trace buffer is of
    void
        *mapped_trace_buffer; // a mapped PBO of trace_buffer_layout().size bytes, which only the GPU fills; may be NULL
    const atomic_bool *cancel; // once set, the run soon fails; may be NULL
    const uint32_t *blocks;    // ascending: only these are run, which a tracer on the CPU can do. NULL for all
    size_t block_count;
    bool no_owners;   // tracer_read_owners() will not be called, which can spare the GPU their writing
    bool counts_only; // leaves out the checks that cannot change a BufferSummary's marks
    bool no_flaws;    // checks say what is wrong, but need not find out how far it reaches
    // One of a program's launches, which each start from what the last ones left. It then costs by what it touches.
    bool in_series;
    struct WorkMeter *meter; // the dispatcher's
} TraceOptions;

static inline bool trace_options_show(const TraceOptions *options, uint32_t buffer)
{
    return options->with_trace_buffer && options->shown == buffer;
}

// Validates the launch and runs it from its buffers' starting contents. A kernel's first run on the GPU also loads it,
// which takes a moment. Faults in the kernel are not failures: they are in the trace.
bool tracer_run(Tracer *tracer, const Launch *launch, const TraceOptions *options, Trace *trace, Error *error);

// What the last run left. With `mapped_trace_buffer`, the shown buffer can be read only while the PBO is still mapped.
bool tracer_read_buffer(Tracer *tracer, uint32_t buffer, void *bytes, Error *error);     // shape_bytes()
bool tracer_read_variable(Tracer *tracer, uint32_t variable, void *bytes, Error *error); // a __device__ one, whole
bool tracer_read_heap(Tracer *tracer, Blob **heap, Error *error);                        // as a Launch.heap
bool tracer_read_trace_buffer(Tracer *tracer, void *bytes, Error *error);
bool tracer_send_trace_buffer(Tracer *tracer, void *mapped, Error *error); // to a mapped PBO

// The owner words of a buffer, one for each cell of 1 << *cell_shift bytes, padding included.
Blob *tracer_read_owners(Tracer *tracer, uint32_t buffer, uint32_t *cell_shift, Error *error);

// The rest serve a series. No byte of a buffer outside this span was changed by the last run.
ByteSpan tracer_changed_span(const Tracer *tracer, uint32_t buffer);

// As above, for part of a buffer. The span of owners is widened to whole cells.
bool tracer_read_span(Tracer *tracer, uint32_t buffer, ByteSpan span, void *bytes, Error *error);
Blob *tracer_read_owners_in(Tracer *tracer, uint32_t buffer, ByteSpan *span, uint32_t *cell_shift, Error *error);

// What the last run left in a buffer, as a blob that stays on the GPU (cuda/base/revisions.h). NULL where it cannot.
Blob *tracer_keep_buffer(Tracer *tracer, uint32_t buffer);
