#include "cuda/capture/device/rejections.h"

#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/capture/device/state.h"
#include "cuda/compile/registers.h"
#include "cuda/trace/digest.h"

// The launches of one kernel that one line has had refused.
typedef struct {
    size_t finding; // among the host's
    const Kernel *kernel;
    HostLine at;
    bool noticed;
    bool outstanding;   // nothing has stood in for the latest of them
    bool used;          // the program has read what it should have written
    const char *buffer; // interned; where it has
    HostLine use;
} Rejection;

static Rejection *rejection_at(const Device *device, size_t index)
{
    return &g_array_index(device->rejections, Rejection, index);
}

static size_t rejection_count(const Device *device)
{
    return device->rejections ? device->rejections->len : 0;
}

static Finding *finding_of(const Device *device, const Rejection *rejection)
{
    return &recording_host_finding(device->recording, rejection->finding)->finding;
}

// NULL where this line has had the kernel refused before.
static Finding *begin_rejection(Device *device, const Kernel *kernel)
{
    Finding *finding = host_finding_begin(device, KIND_REJECTED_LAUNCH, (FindingSubject){kernel->symbol, kernel->name});
    if (!finding) return NULL;
    finding_set(finding, PART_SUMMARY, "host-rejected-launch", fact_name("kernel", kernel->name));
    if (!device->rejections) device->rejections = g_array_new(FALSE, FALSE, sizeof(Rejection));
    Rejection rejection = {
        .finding = device->recording->host_findings->len - 1, .kernel = kernel, .at = device_call_line(device)};
    g_array_append_val(device->rejections, rejection);
    return finding;
}

static DeviceStatus reject(Device *device, const Launch *launch, Error *reason)
{
    Finding *finding = begin_rejection(device, launch->kernel);
    if (finding) finding_add(finding, PART_EXPLANATION, "host-rejection-reason", fact_name("reason", reason->text));
    uint64_t shared = launch_shared_bytes(launch);
    Launch without_shared = *launch; // borrows its references
    without_shared.shared_bytes = 0;
    if (!launch_fits_cuda(&without_shared, reason)) return DEVICE_INVALID_CONFIGURATION;
    uint32_t architecture = device_architecture(device), most = architecture_of(architecture)->block_shared_bytes;
    if (finding)
        finding_set(finding, PART_FIX, "host-shared-opt-in", fact_number("possible", shared <= most),
                    fact_number("architecture", architecture), fact_count("most", most));
    return DEVICE_INVALID_VALUE;
}

static bool has_registers_for(Device *device, DeviceSymbol *function, uint64_t threads)
{
    if (!registers_may_run_short(function->kernel, threads)) return true;
    uint32_t registers = device_function_registers(device, function), most = registers_most_threads(registers);
    if (threads <= most) return true;
    Finding *finding = begin_rejection(device, function->kernel);
    if (finding)
        finding_add(finding, PART_EXPLANATION, "too-many-registers", fact_count("registers", registers),
                    fact_number("target", function->kernel->target), fact_number("threads", (int64_t)threads),
                    fact_number("most", most));
    return false;
}

// An empty grid for a count of zero, as for an empty list.
static bool has_nothing_to_do(const Launch *launch)
{
    static const uint8_t zeros[sizeof(uint64_t)];
    const Kernel *kernel = launch->kernel;
    for (const Parameter *field = kernel->fields; field < kernel->fields + kernel->field_count; field++)
        if (!field->pointer && field->scalar >= TYPE_B8 && field->scalar <= TYPE_S64 && field->size <= sizeof zeros &&
            memcmp(launch->arguments + field->offset, zeros, field->size) == 0)
            return !dim3_volume(launch->grid);
    return false;
}

static uint64_t digest_of_call(const Launch *launch)
{
    uint64_t digest = launch->kernel->id;
    for (uint32_t i = 0; i < launch->kernel->parameter_bytes; i++) digest = digest_add(digest, launch->arguments[i]);
    return digest;
}

// As in a search for the best block, where a smaller one has given the results: on the same line, or just now.
static bool holds_results(const Device *device, const HeldResults *held, const Launch *launch, HostLine at)
{
    const Record *latest = device->journal.latest;
    if (!latest || held->call != digest_of_call(launch)) return false;
    return (held->at.line == at.line && held->at.path == at.path) ||
           (!held->in_place && held->call == digest_of_call(&latest->launch));
}

// NULL unless the kernel has code that stores through the parameter.
static DeviceAllocation *output_of(const Device *device, const Launch *launch, const Parameter *parameter)
{
    uint64_t pointer;
    if (!parameter->stored || !binding_next_pointer(launch, parameter, &(uint32_t){0}, &pointer)) return NULL;
    DeviceAllocation *allocation = memory_find(&device->memory, pointer).allocation;
    return allocation && !allocation->pool && !allocation->freed ? allocation : NULL;
}

static void owe_results(Device *device, const Launch *launch)
{
    const Kernel *kernel = launch->kernel;
    HostLine at = device_call_line(device);
    size_t number = rejection_count(device);
    for (; number; number--) {
        const Rejection *known = rejection_at(device, number - 1);
        if (known->kernel == kernel && known->at.line == at.line && known->at.path == at.path) break;
    }
    if (!number || has_nothing_to_do(launch)) return;
    bool is_repeated = false, is_owed = false;
    for (const Parameter *each = kernel->parameters; each < kernel->parameters + kernel->parameter_count; each++) {
        DeviceAllocation *allocation = output_of(device, launch, each);
        bool holds = allocation && holds_results(device, &allocation->held, launch, at);
        is_repeated |= holds;
        if (!allocation || holds) continue;
        if (!allocation_fetch(allocation, &device->host, device->error)) device_abort(device);
        allocation->host_wrote = false;
        allocation->owed = (OwedResults){number, intern_text(each->name)};
        is_owed = true;
    }
    rejection_at(device, number - 1)->outstanding |= is_owed || !is_repeated;
}

DeviceStatus rejections_screen(Device *device, DeviceSymbol *function, const Launch *launch)
{
    g_auto(Error) reason = {0};
    DeviceStatus status = DEVICE_OK;
    if (!launch_fits_cuda(launch, &reason))
        status = reject(device, launch, &reason);
    else if (!has_registers_for(device, function, dim3_volume(launch->block)))
        status = DEVICE_OUT_OF_RESOURCES;
    if (status != DEVICE_OK) owe_results(device, launch);
    return status;
}

void device_notice_rejections(Device *device)
{
    for (size_t i = 0; i < rejection_count(device); i++) {
        rejection_at(device, i)->noticed = true;
        host_finding_soften(finding_of(device, rejection_at(device, i)), SEVERITY_NOTE);
    }
}

void device_note_exception(Device *device)
{
    device->recording->raised = true;
}

void rejections_note_use(Device *device, DeviceAllocation *allocation)
{
    if (allocation->owed.rejection && allocation->host_wrote) rejections_note_write(device, allocation);
    Rejection *rejection = allocation->owed.rejection ? rejection_at(device, allocation->owed.rejection - 1) : NULL;
    if (!rejection || rejection->used) return;
    rejection->used = true;
    rejection->buffer = allocation->owed.name;
    if (allocation->kind != MEMORY_MANAGED) rejection->use = device_call_line(device);
}

void rejections_note_write(Device *device, DeviceAllocation *allocation)
{
    if (allocation->owed.rejection) rejection_at(device, allocation->owed.rejection - 1)->outstanding = false;
    allocation->owed = (OwedResults){0};
    allocation->held = (HeldResults){0};
}

void rejections_note_launch(Device *device, const MemoryBinding *binding)
{
    const Tally *tally = &binding->record->trace.tally;
    const Launch *launch = &binding->record->launch;
    const Kernel *kernel = launch->kernel;
    uint32_t outputs = tally_written(tally);
    HeldResults held = {digest_of_call(launch), binding->record->made_at, tally->touched[ACCESS_LOAD] & outputs};
    for (const Parameter *each = kernel->parameters; each < kernel->parameters + kernel->parameter_count; each++) {
        const DeviceAllocation *allocation = output_of(device, launch, each);
        for (uint32_t i = 0; allocation && i < launch->buffer_count; i++)
            if (binding->allocations[i] == allocation) outputs |= 1U << i;
    }
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if (outputs >> i & 1) {
            rejections_note_write(device, binding->allocations[i]);
            binding->allocations[i]->held = held;
        }
        if (tally->touched[ACCESS_LOAD] >> i & 1) rejections_note_use(device, binding->allocations[i]);
    }
}

void rejections_conclude(Device *device)
{
    const Recording *recording = device->recording;
    bool allowed = allowances_cover(&device->options.allowed, KIND_REJECTED_LAUNCH, "", NULL);
    for (size_t i = 0; i < rejection_count(device); i++) {
        const Rejection *rejection = rejection_at(device, i);
        Finding *finding = finding_of(device, rejection);
        bool gave_up = recording->raised || (rejection->outstanding && recording_ends_in_failure(recording));
        if (!rejection->noticed)
            finding_add(finding, PART_SUMMARY | PART_FIX, "host-rejection-unnoticed");
        else if (rejection->used)
            finding_add(finding, PART_SUMMARY | PART_MESSAGE, "host-rejection-ignored",
                        fact_name("buffer", rejection->buffer),
                        fact_number("line", rejection->use.path == rejection->at.path ? rejection->use.line : 0));
        if (!allowed && (rejection->used || gave_up)) finding->severity = SEVERITY_ERROR;
    }
}
