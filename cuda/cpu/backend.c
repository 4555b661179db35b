#include <string.h>

#include "cuda/base/pages.h"
#include "cuda/cpu/cpu.h"
#include "cuda/trace/backend.h"

enum { BYTES_A_TASK = 2 << 20, CELLS_A_TASK = 4096, CELLS_WORTH_SHARING = 1 << 17 };

static void *allocate(size_t size, Error *error)
{
    void *memory = pages_allocate(size);
    if (!memory) (void)FAIL_NO_MEMORY(error);
    return memory;
}

// Zeros where `from` is NULL.
static bool copy(void *to, const void *from, size_t size, Error *error)
{
    (void)error;
#pragma omp parallel for if (size > BYTES_A_TASK)
    for (size_t at = 0; at < size; at += BYTES_A_TASK) {
        size_t length = MIN(size - at, BYTES_A_TASK);
        if (from)
            memcpy((uint8_t *)to + at, (const uint8_t *)from + at, length);
        else
            memset((uint8_t *)to + at, 0, length);
    }
    return true;
}

static bool clear(void *memory, size_t size, Error *error)
{
    return copy(memory, NULL, size, error);
}

static bool execute(Backend *backend, const Pass *pass, Error *error)
{
    (void)backend;
    return cpu_execute(pass, error);
}

static bool all_sound(const uint32_t *owners, uint64_t count)
{
    uint32_t flags = 0, missing = 0;
    for (uint64_t i = 0; i < count; i++) {
        flags |= owners[i];
        missing |= !owner_exists(owners[i]);
    }
    return !missing && !(flags & (OWNER_SEVERAL | OWNER_RACED));
}

static void summarise_cells(const SummaryJob *job, Summary *summary, uint64_t first, uint64_t count)
{
    uint64_t from = first << job->cell_shift, to = (first + count) << job->cell_shift;
    if (!job->padding_written && all_sound(job->owners + first, count))
        summary_add_written(job, summary, first, first + count - 1, count);
    else
        summarise_bytes(job, summary, from, to, false);
    if (summary_reads_values(job)) summarise_bytes(job, summary, from, to, true);
}

static bool summarise(Backend *backend, const SummaryJob *job, Summary *summary, Error *error)
{
    (void)backend;
    (void)error;
    uint64_t cells = shape_bytes(&job->shape) >> job->cell_shift;
    *summary = (Summary){.peaks[PEAK_ALPHA] = job->wants_alpha && alpha_shows(job, 0, 1)};
#pragma omp parallel if (cells > CELLS_WORTH_SHARING)
    {
        Summary part = {0};
#pragma omp for schedule(dynamic, 16) nowait
        for (uint64_t first = 0; first < cells; first += CELLS_A_TASK)
            summarise_cells(job, &part, first, MIN(cells - first, CELLS_A_TASK));
        summary_merge(summary, &part);
    }
    return true;
}

Backend *cpu_backend(void)
{
    static Backend backend = {"CPU", false, allocate, pages_free, clear, copy, NULL, execute, summarise, NULL};
    return &backend;
}
