// A launch, from the program's arguments to its results.
#include <stdlib.h>
#include <string.h>

#include "cuda/capture/blame.h"
#include "cuda/capture/findings.h"

enum { HELD_PRINT_BYTES = 1 << 20 };

static bool read_arguments(Session *session, uint64_t pointers, Launch *launch)
{
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        uint64_t pointer;
        if (!child_read(&session->child, pointers + i * sizeof pointer, &pointer, sizeof pointer) ||
            !child_read(&session->child, pointer, launch->arguments + parameter->offset, parameter->size))
            return false;
    }
    return true;
}

static Blob *source_of(Session *session, const Kernel *kernel)
{
    const SourceFile *file = executable_file(session->program, kernel->files[0]);
    return file ? blob_retain(file->source) : NULL;
}

// Launches are values, so one that changed nothing would do just the same again.
static bool repeats_latest(const Session *session, const Launch *launch)
{
    const Launch *latest = session->settled ? &session->journal.latest->launch : NULL;
    if (!latest || latest->kernel != launch->kernel || latest->shared_bytes != launch->shared_bytes ||
        latest->buffer_count != launch->buffer_count || latest->variable_count != launch->variable_count ||
        memcmp(&latest->grid, &launch->grid, sizeof(Dim3)) != 0 ||
        memcmp(&latest->block, &launch->block, sizeof(Dim3)) != 0 ||
        memcmp(latest->arguments, launch->arguments, launch->kernel->parameter_bytes) != 0)
        return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (latest->buffers[i].window != launch->buffers[i].window ||
            latest->buffers[i].contents != launch->buffers[i].contents)
            return false;
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (latest->variables[i].contents != launch->variables[i].contents) return false;
    return true;
}

static void copy_latest(const Session *session, Record *record)
{
    const Record *latest = session->journal.latest;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        record->launch.buffers[i].shape = latest->launch.buffers[i].shape;
    record->program.assumed = latest->program.assumed;
    trace_copy(&record->trace, &latest->trace);
    record->traced = true;
}

static cudaError_t failure_of(const Record *record)
{
    static const cudaError_t stops[STOP_COUNT] = {[STOP_ASSERT] = cudaErrorAssert,
                                                  [STOP_TRAP] = cudaErrorLaunchFailure,
                                                  [STOP_RUNAWAY] = cudaErrorLaunchTimeout,
                                                  [STOP_DEADLOCK] = cudaErrorLaunchTimeout};
    const Tally *tally = &record->trace.tally;
    for (int stop = 0; stop < STOP_COUNT; stop++)
        if (tally->stops[stop].first) return stops[stop];
    for (size_t i = 0; i < COUNT_OF(tally->buffers); i++)
        if (tally->buffers[i].faults[FAULT_MISALIGNED].first) return cudaErrorMisalignedAddress;
    return cudaSuccess;
}

static bool hold_printed(Session *session, const Blob *text)
{
    if (!text || !text->size) return true;
    if (!list_reserve(&session->printed.items, &session->printed.capacity, session->printed.count + text->size, 1))
        return FAIL_NO_MEMORY(session->error);
    memcpy(session->printed.items + session->printed.count, text->data, text->size);
    session->printed.count += text->size;
    if (session->printed.count > HELD_PRINT_BYTES) session_flush_printed(session);
    return true;
}

static bool execute(Session *session, Binding *binding)
{
    Record *record = binding->record;
    if (!binding_gather(session, binding)) return false;
    if (repeats_latest(session, &record->launch))
        copy_latest(session, record);
    else if (!shapes_trace(&session->shapes, record, binding->outlines, session->options, session->error) ||
             !binding_scatter(session, binding))
        return false;
    session->failure = failure_of(record);
    blame_allocations(session, binding);
    return blame_pointers(session, binding) && hold_printed(session, record->trace.printed) &&
           journal_add(&session->journal, record, session->error);
}

static cudaError_t reject(Session *session, const Launch *launch, bool returns_status)
{
    report_rejection(session, launch->kernel);
    if (returns_status) rejection_noticed(session);
    Launch plain = *launch;
    plain.shared_bytes = 0;
    return launch_fits_cuda(&plain, session->error) ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
}

static cudaError_t launch_record(Session *session, const uint64_t *words, Binding *binding)
{
    Record *record = binding->record;
    Launch *launch = &record->launch;
    launch->shared_bytes = words[3];
    launch->step_limit = session->options->step_limit;
    if (!child_read(&session->child, words[4], &launch->grid, sizeof(Dim3)) ||
        !child_read(&session->child, words[5], &launch->block, sizeof(Dim3)) ||
        !read_arguments(session, words[1], launch))
        return cudaErrorInvalidValue;
    if (!launch_fits_cuda(launch, session->error)) return reject(session, launch, words[6]);
    if (session->failure != cudaSuccess) return cudaSuccess; // a GPU drops what is queued behind a failure

    record->made_at = executable_line(session->program, &session->call.site);
    record->source = source_of(session, launch->kernel);
    if (execute(session, binding)) return cudaSuccess;
    error_set(session->error, "cannot trace %s, launched%s: %s", launch->kernel->name,
              phrase_site(session, &session->call.site).text, session->error->text);
    return session_fail(session);
}

// The function, its arguments, the stream, the shared bytes, where the grid and the block are, and whether the
// program sees this call's result, as it does without <<<...>>>.
cudaError_t serve_launch(Session *session, const uint64_t *words)
{
    Symbol function = {0};
    cudaError_t status = symbol_find_function(session, words[0], &function);
    if (!function.kernel) return status;
    Binding binding = {.file = function.file, .record = record_create()};
    binding.record->of_program = true;
    binding.record->launch.kernel = kernel_retain(function.kernel);
    status = launch_record(session, words, &binding);
    journal_let_go(binding.record);
    return status;
}
