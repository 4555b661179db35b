#include "cuda/checks/backend_memory.h"

void backend_memory_release(const Backend *backend, BackendMemory *held)
{
    if (held->memory) backend->release(held->memory, held->size);
    *held = (BackendMemory){0};
}

bool backend_memory_reserve(const Backend *backend, BackendMemory *held, size_t size, Error *error)
{
    if (held->memory && size <= held->size && held->size <= 2 * size + (1 << 20)) return true;
    backend_memory_release(backend, held);
    *held = (BackendMemory){.memory = backend->allocate(size, error), .size = size, .fresh = true};
    return held->memory;
}

bool backend_memory_reserve_zeros(const Backend *backend, BackendMemory *held, size_t size, Error *error)
{
    if (!backend_memory_reserve(backend, held, size, error)) return false;
    bool fresh = held->fresh;
    held->fresh = false;
    return fresh || backend->clear(held->memory, size, error);
}
