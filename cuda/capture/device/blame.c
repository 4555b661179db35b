#include "cuda/capture/device/blame.h"

#include "cuda/capture/device/findings.h"
#include "cuda/capture/device/state.h"
#include "cuda/checks/detail.h"
#include "cuda/infer/shortfall.h"

enum { FOLLOWED_ACCESSES = 4096 };
#define FARTHEST_REACH (1ULL << 34) // from a pointer to an address that is taken to come from it

// The parameter that holds the nearest pointer at or below the address, or NULL.
static const Parameter *parameter_behind(const Launch *launch, uint64_t address, uint64_t *nearest)
{
    const Parameter *found = NULL;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        uint64_t pointer;
        for (uint32_t offset = 0; binding_next_pointer(launch, parameter, &offset, &pointer);) {
            if (address - pointer >= FARTHEST_REACH || (!parameter->pointer && !window_of(pointer))) continue;
            if (found && pointer <= *nearest) continue;
            found = parameter;
            *nearest = pointer;
        }
    }
    return found;
}

// `parameter` is NULL for a pointer that the kernel loaded.
static Finding *begin_use(Device *device, FindingKind kind, const Kernel *kernel, const Parameter *parameter)
{
    Finding *finding =
        host_finding_begin(device, kind, (FindingSubject){kernel->name, parameter ? parameter->name : NULL});
    if (finding && parameter)
        finding_set(finding, PART_SUMMARY, "host-use-as-argument", fact_name("kernel", kernel->name),
                    fact_name("parameter", parameter->name), fact_number("within", !parameter->pointer));
    else if (finding)
        finding_set(finding, PART_SUMMARY, "host-use-by-load", fact_name("kernel", kernel->name));
    return finding;
}

// False where the host is not to blame.
static bool blame_address(Device *device, const Launch *launch, uint64_t address)
{
    uint64_t pointer = address;
    const Parameter *parameter = parameter_behind(launch, address, &pointer);
    MemoryPlace place = memory_find_window(&device->memory, address);
    if (place_is_freed(place)) {
        if (!parameter && (uint64_t)place.offset >= place.allocation->size) return false;
        Finding *finding = begin_use(device, KIND_FREED_POINTER, launch->kernel, parameter);
        if (finding) host_finding_explain_freed(device, finding, place.allocation);
        return true;
    }
    if (device->failure == DEVICE_OK) device->failure = DEVICE_ILLEGAL_ADDRESS;
    bool is_hosts = host_owns(&device->host, pointer), is_argument = parameter && parameter->pointer;
    bool never_set = is_argument && !memory_find(&device->memory, pointer).allocation &&
                     (pointer || address < 1U << SMALL_WINDOW_BITS);
    // Otherwise the kernel's own arithmetic is as likely to be at fault, and its diagnosis says so.
    if (!is_hosts && !never_set) return false;
    Finding *finding = begin_use(device, KIND_HOST_POINTER, launch->kernel, parameter);
    if (!finding) return true;
    if (parameter) host_finding_set_buffer(finding, parameter->name);
    finding_add(finding, PART_SUMMARY, "host-not-a-device-pointer", fact_number("hosts", is_hosts));
    host_finding_explain_pointer(device, finding, pointer);
    if (is_hosts && !is_argument) finding_set(finding, PART_FIX, "host-shallow-copy");
    return true;
}

// Overruns of shared, local and constant memory and of __device__ variables are the kernel's alone.
static bool is_outside_buffers(const Launch *launch, const Access *access)
{
    Space space = launch->kernel->instructions[access->instruction].space;
    uint32_t window = window_of(access->address);
    bool small = !window && access->address >> SMALL_WINDOW_BITS;
    return access->fault <= FAULT_OOB_STORE && launch_buffer_at(launch, access->address) == NO_BUFFER &&
           (space == SPACE_GLOBAL || (space == SPACE_GENERIC && !small)) &&
           (window < FIRST_GLOBAL_WINDOW || window >= WINDOW_COUNT);
}

static bool follow_thread(Device *device, const MemoryBinding *binding, uint32_t thread, const Parameter **blamed,
                          size_t *count)
{
    Record *record = binding->record;
    AccessQuery query = {.first_thread = thread,
                         .thread_count = 1,
                         .requests_per_warp = FOLLOWED_ACCESSES,
                         .cancel = device->options.cancel};
    Details details = {0};
    bool followed = details_collect(&record->launch, &record->trace, &query, &details, device->error);
    for (size_t i = 0; followed && i < details.accesses.count; i++) {
        const Access *access = &details.accesses.items[i];
        if (!is_outside_buffers(&record->launch, access)) continue;
        MemoryPlace place = memory_find_window(&device->memory, access->address);
        if (binding->overflowed && place.allocation && !place.allocation->freed)
            followed = FAIL(device->error, "%s%s uses more than the limit of %d allocations in one launch",
                            record->launch.kernel->name, device_on_line(device).text, LIMIT_BUFFERS);
        // Each parameter is blamed once, and so is device memory.
        uint64_t pointer = 0;
        const Parameter *parameter = parameter_behind(&record->launch, access->address, &pointer);
        size_t known = 0;
        while (known < *count && blamed[known] != parameter) known++;
        if (known < *count || *count == LIMIT_BUFFERS) continue;
        blamed[(*count)++] = parameter;
        record->program.bad_pointers |= blame_address(device, &record->launch, access->address);
    }
    details_release(&details);
    return followed;
}

bool blame_pointers(Device *device, const MemoryBinding *binding)
{
    const Offence *faults = binding->record->trace.tally.buffers[NO_BUFFER].faults;
    const Parameter *blamed[LIMIT_BUFFERS];
    size_t count = 0;
    for (int fault = FAULT_OOB_LOAD; fault <= FAULT_OOB_STORE; fault++)
        if (faults[fault].first && !follow_thread(device, binding, culprit_thread(faults[fault].first), blamed, &count))
            return false;
    return true;
}

static void report_small(Device *device, const MemoryBinding *binding, uint32_t index, Shortfall shortfall)
{
    const Launch *launch = &binding->record->launch;
    const char *name = launch->buffers[index].name;
    Finding *finding = host_finding_begin(device, KIND_SMALL_ALLOCATION, (FindingSubject){name, NULL});
    if (!finding) return;
    const DeviceAllocation *allocation = binding->allocations[index];
    host_finding_set_buffer(finding, name);
    finding_set(finding, PART_ALL, "host-small-allocation", FACTS_ALLOCATION(device, allocation),
                fact_name("buffer", name), fact_name("kernel", launch->kernel->name),
                fact_count("elements", shortfall.elements), fact_number("element_bytes", shortfall.element_bytes),
                fact_count("needed", shortfall.elements * shortfall.element_bytes),
                fact_count("size", allocation->size),
                fact_number("counted_elements", shortfall.elements == allocation->size));
}

void blame_allocations(Device *device, const MemoryBinding *binding)
{
    Record *record = binding->record;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        const Offence *faults = record->trace.tally.buffers[i].faults;
        if (!faults[FAULT_OOB_LOAD].first && !faults[FAULT_OOB_STORE].first) continue;
        Shortfall shortfall = shape_shortfall(&record->launch, &binding->outlines[i], &record->launch.buffers[i].shape);
        if (!shortfall.elements) continue;
        record->program.too_small |= 1U << i;
        report_small(device, binding, i, shortfall);
    }
}
