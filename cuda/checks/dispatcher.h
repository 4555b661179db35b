// Chooses the back end for each launch. Opening a GPU and loading a kernel with its probes take longer than the CPU
// needs for most launches, so work starts on the CPU, and moves if enough of it is left once the GPU is ready.
// A program's launches move after a count of work instead, so that its values are the same in every run.
// Whatever the GPU fails at goes to the CPU, with the reason in the trace.
#pragma once

#include "cuda/checks/tracer.h"
#include "cuda/trace/backend.h"

// As gpu_backend_create().
typedef Backend *GpuOpener(bool *absent, Error *error);

// Traces on one back end: with the given tracer, or with a new one that is then thrown away where that is NULL.
typedef bool TraceOn(Tracer *tracer, Backend *backend, const Launch *launch, const TraceOptions *options, Trace *trace,
                     Error *error);

// For BACKEND_GPU it opens the GPU at once, and fails if it cannot.
Dispatcher *dispatcher_create(BackendChoice choice, GpuOpener *open, TraceOn *trace_on, Error *error);

// The driver cannot be interrupted, and this does not wait for it. A process in which any dispatcher is still loading
// must end by _exit(), since exit() would take CUDA down under that thread.
void dispatcher_destroy(Dispatcher *dispatcher);
bool dispatchers_are_loading(void);
bool dispatchers_have_started_gpu(void); // one is loading, or has opened a GPU that nobody had asked for by name
BackendChoice dispatcher_choice(const Dispatcher *dispatcher);

bool dispatcher_run(Dispatcher *dispatcher, Tracer *tracer, const Launch *launch, const TraceOptions *options,
                    Trace *trace, Error *error);

// The back ends may round floats differently, so runs whose values are compared must not be placed by timing.
typedef enum {
    DISPATCH_SOONEST,   // the default; but a launch with expected values is always DISPATCH_GPU_FIRST
    DISPATCH_GPU_FIRST, // waits for the GPU
    DISPATCH_AS_LAST,   // where the last run was
} DispatchPolicy;
DispatchPolicy dispatcher_set_policy(Dispatcher *dispatcher, DispatchPolicy policy); // gives the one before

// Both open the GPU, for a command that will need it anyway. The first returns at once. The second waits, and gives
// NULL where there is no usable one or the CPU was asked for. Any thread may call them.
void dispatcher_start_gpu(Dispatcher *dispatcher);
Backend *dispatcher_gpu(Dispatcher *dispatcher);

// Loads a launch's kernel on the GPU in the background. Ask again once dispatcher_is_loading() is over.
typedef enum {
    PRELOAD_NO_GPU,
    PRELOAD_WAIT,
    PRELOAD_DONE, // the next run is on the GPU, or says why it is not
} Preload;
Preload dispatcher_preload(Dispatcher *dispatcher, const Launch *launch, const TraceOptions *options);
bool dispatcher_is_loading(Dispatcher *dispatcher); // from any thread
