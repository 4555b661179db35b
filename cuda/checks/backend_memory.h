// A piece of a back end's memory that is kept from one launch to the next, for as long as its size suits.
#pragma once

#include "cuda/trace/backend.h"

// A zeroed one holds nothing.
typedef struct {
    uint8_t *memory;
    size_t size;
    uint64_t holds; // the id of the Blob uploaded to it, or 0
    bool fresh;     // still all zeros
} BackendMemory;

// Both leave room for at least `size` bytes. The first leaves them as they happen to be.
bool backend_memory_reserve(const Backend *backend, BackendMemory *held, size_t size, Error *error);
bool backend_memory_reserve_zeros(const Backend *backend, BackendMemory *held, size_t size, Error *error);

void backend_memory_release(const Backend *backend, BackendMemory *held);
