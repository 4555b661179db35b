// CUDA's runtime API, as the stand-in (cuda/capture/shim) forwards it, served by the device model.
#pragma once

#include "cuda/capture/device/host.h"
#include "cuda/capture/device/types.h"
#include "cuda/capture/shim/protocol.h"

typedef struct CudaRuntime CudaRuntime;

// `host` is the device's. Both must outlive the runtime.
CudaRuntime *runtime_create(Device *device, const Host *host);
void runtime_free(CudaRuntime *runtime);

// For each of the program's .cu files, in the order that they were linked in, before any call is served.
void runtime_add_module(CudaRuntime *runtime, const char *path, Blob *ptx, Blob *source);

// Two cudaError_t: the call's result, and the calling thread's last error from now on.
typedef struct {
    int status, last_error;
} RuntimeReply;

// call->id is below CALL_COUNT. The reply means nothing if the device has aborted.
RuntimeReply runtime_serve(CudaRuntime *runtime, const ShimCall *call, SiteId site);
