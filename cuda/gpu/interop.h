// Sharing a pixel buffer object with CUDA. Call these on the thread whose GL context is current.
#pragma once

#include <stddef.h>

#include "cuda/base/error.h"

typedef struct SharedBuffer SharedBuffer;

// The CUDA device that a GPU tracer uses, for choosing the matching EGL device; -1 where there is none.
int interop_cuda_device(void);

// Whether the current GL context is on that device. If not, or if registering fails, go through host memory.
bool interop_available(void);

// Unregister before resizing or deleting the GL buffer.
SharedBuffer *interop_register(unsigned gl_buffer, Error *error);
void interop_unregister(SharedBuffer *buffer);
int interop_registrations(void); // how many CUDA still holds

// The pointer is for TraceOptions.mapped_trace_buffer, from any thread. GL must leave the buffer alone until it is
// unmapped.
void *interop_map(SharedBuffer *buffer, Error *error);
bool interop_unmap(SharedBuffer *buffer, Error *error);
