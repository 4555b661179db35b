#include "cuda/capture/blame.h"

#include <stdio.h>

#include "cuda/base/text.h"
#include "cuda/capture/findings.h"
#include "cuda/checks/detail.h"
#include "cuda/infer/shape_hints.h"

enum { FOLLOWED_ACCESSES = 4096 };
#define FARTHEST_REACH (1ULL << 34) // from a pointer to an address that is taken to come from it

// The parameter that holds the nearest pointer at or below the address, or NULL.
static const Parameter *parameter_behind(const Launch *launch, uint64_t address, uint64_t *nearest)
{
    const Parameter *found = NULL;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        uint64_t pointer;
        for (uint32_t offset = 0; next_pointer(launch, parameter, &offset, &pointer);) {
            if (address - pointer >= FARTHEST_REACH || (!parameter->pointer && !window_of(pointer))) continue;
            if (!found || pointer > *nearest) found = parameter, *nearest = pointer;
        }
    }
    return found;
}

// False where the host is not to blame.
static bool report_stray(Session *session, const Launch *launch, uint64_t address)
{
    uint64_t pointer = address;
    const Parameter *parameter = parameter_behind(launch, address, &pointer);
    char use[160], byte;
    if (parameter)
        SAY(use, "%.60s is given, %s %.60s,", launch->kernel->name, parameter->pointer ? "as" : "within",
            *parameter->name ? parameter->name : "an argument");
    else
        SAY(use, "%.60s finds in device memory", launch->kernel->name);

    Place place = memory_find_window(&session->memory, address);
    if (place_is_freed(place)) {
        bool inside = parameter || (uint64_t)place.offset < place.allocation->size;
        if (inside) report_freed(session, place, use);
        return inside;
    }
    if (session->failure == cudaSuccess) session->failure = cudaErrorIllegalAddress;
    bool is_hosts = child_read(&session->child, pointer, &byte, 1);
    // Otherwise the kernel's own arithmetic is as likely to be at fault, and its diagnosis says so.
    bool never_set = parameter && parameter->pointer && !memory_find(&session->memory, pointer).allocation &&
                     (pointer || address < 1U << SMALL_WINDOW_BITS);
    Finding *finding = is_hosts || never_set ? finding_begin(session, KIND_HOST_POINTER, use) : NULL;
    if (!finding) return is_hosts || never_set;
    SAY(finding->buffer, "%s", parameter ? parameter->name : "");
    SAY(finding->fact, "%s %s", use, is_hosts ? "a host pointer" : "a pointer to nothing");
    explain_host_pointer(session, pointer, finding);
    if (is_hosts && (!parameter || !parameter->pointer))
        SAY(finding->fix, "Copying a struct or an array of pointers does not copy what they point to: give each of "
                          "those its own cudaMalloc and cudaMemcpy.");
    return true;
}

// Overruns of shared, local and constant memory and of __device__ variables are the kernel's alone.
static bool is_stray(const Launch *launch, const Access *access)
{
    Space space = launch->kernel->instructions[access->instruction].space;
    uint32_t window = window_of(access->address);
    bool small = !window && access->address >> SMALL_WINDOW_BITS;
    return access->fault <= FAULT_OOB_STORE && launch_buffer_at(launch, access->address) == NO_BUFFER &&
           (space == SPACE_GLOBAL || (space == SPACE_GENERIC && !small)) &&
           (window < FIRST_GLOBAL_WINDOW || window >= WINDOW_COUNT);
}

static bool follow_thread(Session *session, const Binding *binding, uint32_t thread, const void **blamed, size_t *count)
{
    Record *record = binding->record;
    AccessQuery query = {.first_thread = thread,
                         .thread_count = 1,
                         .requests_per_warp = FOLLOWED_ACCESSES,
                         .cancel = session->options->compile.cancel};
    Details details = {0};
    bool followed = details_collect(&record->launch, &record->trace, &query, &details, session->error);
    for (size_t i = 0; followed && i < details.accesses.count; i++) {
        const Access *access = &details.accesses.items[i];
        if (!is_stray(&record->launch, access)) continue;
        Place place = memory_find_window(&session->memory, access->address);
        if (binding->overflowed && place.allocation && !place.allocation->freed)
            followed = FAIL(session->error, "%s%s uses more than the limit of %d allocations in one launch",
                            record->launch.kernel->name, phrase_site(session, &session->call.site).text, LIMIT_BUFFERS);
        // Each parameter is blamed once, and so is device memory.
        uint64_t pointer = 0;
        const Parameter *parameter = parameter_behind(&record->launch, access->address, &pointer);
        size_t known = 0;
        while (known < *count && blamed[known] != parameter) known++;
        if (known < *count || *count == LIMIT_BUFFERS) continue;
        blamed[(*count)++] = parameter;
        record->program.bad_pointers |= report_stray(session, &record->launch, access->address);
    }
    details_release(&details);
    return followed;
}

bool blame_pointers(Session *session, const Binding *binding)
{
    const Offence *faults = binding->record->trace.tally.buffers[NO_BUFFER].faults;
    const void *blamed[LIMIT_BUFFERS];
    size_t count = 0;
    for (int fault = FAULT_OOB_LOAD; fault <= FAULT_OOB_STORE; fault++)
        if (faults[fault].first &&
            !follow_thread(session, binding, culprit_thread(faults[fault].first), blamed, &count))
            return false;
    return true;
}

static void report_small(Session *session, const Binding *binding, uint32_t index, Shortfall shortfall)
{
    const Launch *launch = &binding->record->launch;
    const Buffer *buffer = &launch->buffers[index];
    Finding *finding = finding_begin(session, KIND_SMALL_ALLOCATION, buffer->name);
    if (!finding) return;
    Allocation *allocation = binding->allocations[index];
    SAY(finding->buffer, "%s", buffer->name);
    SAY(finding->fact, "%s is too small for %s", buffer->name, launch->kernel->name);
    SAY(finding->message, "The launch is for %s elements of %u byte%s, which is %s bytes, but %s has %s.",
        grouped(shortfall.elements).text, shortfall.element_bytes, plural(shortfall.element_bytes),
        grouped(shortfall.elements * shortfall.element_bytes).text, phrase_allocation(session, allocation).text,
        grouped(allocation->size).text);
    if (shortfall.elements == allocation->size)
        SAY(finding->fix, "Allocations and copies count bytes, not elements: multiply by sizeof(*%s).", buffer->name);
    else
        SAY(finding->fix, "Allocate enough for all of them, or pass the size that was allocated.");
}

void blame_allocations(Session *session, const Binding *binding)
{
    Record *record = binding->record;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        const Offence *faults = record->trace.tally.buffers[i].faults;
        if (!faults[FAULT_OOB_LOAD].first && !faults[FAULT_OOB_STORE].first) continue;
        Shortfall shortfall = shape_shortfall(&record->launch, &binding->outlines[i], &record->launch.buffers[i].shape);
        if (!shortfall.elements) continue;
        record->program.too_small |= 1U << i;
        report_small(session, binding, i, shortfall);
    }
}
