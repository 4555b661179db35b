// The little that differs between the GPU and the CPU. The tracer does the rest, once.
#pragma once

#include "cuda/trace/pass.h"
#include "cuda/trace/summary.h"

typedef struct Backend Backend;

struct Backend {
    const char *name;
    bool has_own_memory;                          // if not, a kernel can read a Blob where it lies
    void *(*allocate)(size_t size, Error *error); // zeroed
    void (*release)(void *memory, size_t size);
    bool (*clear)(void *memory, size_t size, Error *error);
    bool (*copy)(void *to, const void *from, size_t size, Error *error); // either side may be the host's
    bool (*load)(Backend *backend, const Pass *pass, Error *error);      // the slow start of execute(); may be NULL
    bool (*execute)(Backend *backend, const Pass *pass, Error *error);
    bool (*summarise)(Backend *backend, const SummaryJob *job, Summary *summary, Error *error);
    void (*destroy)(Backend *backend);
    bool digests_filling; // it heeds Pass.filling
};

Backend *cpu_backend(void);
Backend *gpu_backend_create(bool *absent, Error *error); // a failure is because there is no GPU, or it is unfit
