#include "cuda/capture/device/launches.h"

#include <string.h>

#include "cuda/capture/device/blame.h"
#include "cuda/capture/device/graphics.h"
#include "cuda/capture/device/heaps.h"
#include "cuda/capture/device/readback.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/device/scatter.h"
#include "cuda/capture/device/state.h"
#include "cuda/capture/device/view_checks.h"
#include "cuda/infer/region_of_interest.h"

enum { HELD_PRINT_BYTES = 1 << 20 };

static bool outlines_equal(const Outline *a, const Outline *b)
{
    return a->size == b->size && a->rows.pitch == b->rows.pitch && a->rows.width == b->rows.width &&
           a->rows.allocated == b->rows.allocated && a->pool == b->pool && a->scalar == b->scalar &&
           a->count == b->count && shapes_equal(&a->shape, &b->shape);
}

// Launches are values, so one that changed nothing would do just the same again. The outlines count too, as a copy to
// the host changes no byte on the device but may tell of rows.
static bool repeats_latest(const Device *device, const MemoryBinding *binding)
{
    if (!device->settled) return false;
    const Launch *launch = &binding->record->launch, *latest = &device->journal.latest->launch;
    if (latest->kernel != launch->kernel || latest->shared_bytes != launch->shared_bytes ||
        latest->buffer_count != launch->buffer_count || latest->variable_count != launch->variable_count ||
        !size_equals(latest->grid, launch->grid) || !size_equals(latest->block, launch->block) ||
        memcmp(latest->arguments, launch->arguments, launch->kernel->parameter_bytes) != 0)
        return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (latest->buffers[i].window != launch->buffers[i].window ||
            latest->buffers[i].contents != launch->buffers[i].contents ||
            latest->buffers[i].unset != launch->buffers[i].unset ||
            latest->buffers[i].parts != launch->buffers[i].parts ||
            !outlines_equal(&device->latest_outlines[i], &binding->outlines[i]))
            return false;
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (latest->variables[i].variable != launch->variables[i].variable ||
            latest->variables[i].contents != launch->variables[i].contents)
            return false;
    return true;
}

static void copy_latest(const Device *device, Record *record)
{
    const Record *latest = device->journal.latest;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        record->launch.buffers[i].shape = latest->launch.buffers[i].shape;
    record->program.assumed = latest->program.assumed;
    trace_copy(&record->trace, &latest->trace);
    record->traced = true;
}

static DeviceStatus failure_of(const Record *record)
{
    static const DeviceStatus stops[STOP_COUNT] = {[STOP_ASSERT] = DEVICE_FAILED_ASSERT,
                                                   [STOP_TRAP] = DEVICE_TRAP,
                                                   [STOP_RUNAWAY] = DEVICE_TIMEOUT,
                                                   [STOP_DEADLOCK] = DEVICE_TIMEOUT};
    const Tally *tally = &record->trace.tally;
    for (int stop = 0; stop < STOP_COUNT; stop++)
        if (tally->stops[stop].first) return stops[stop];
    for (size_t i = 0; i < COUNT_OF(tally->buffers); i++)
        if (tally->buffers[i].faults[FAULT_MISALIGNED].first) return DEVICE_MISALIGNED_ADDRESS;
    return DEVICE_OK;
}

void device_flush_printed(Device *device)
{
    if (device->printed->len) device->host.print(device->host.context, device->printed->str, device->printed->len);
    g_string_truncate(device->printed, 0);
}

static void hold_printed(Device *device, const Blob *text)
{
    if (text) g_string_append_len(device->printed, (const char *)text->data, (gssize)text->size);
    if (device->printed->len > HELD_PRINT_BYTES) device_flush_printed(device);
}

static bool execute(Device *device, MemoryBinding *binding)
{
    Record *record = binding->record;
    if (!binding_gather(device, binding)) return false;
    if (device_is_cancelled(device)) return FAIL(device->error, "cancelled"); // the program's memory may be gone
    bool repeats = repeats_latest(device, binding);
    if (repeats)
        copy_latest(device, record);
    else if (!shape_cache_trace(&device->shapes, record, binding->outlines, &device->options, device->error))
        return false;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        record->program.regions[i] = region_of_interest_find(record, i, &binding->outlines[i]);
    binding_take_regions(binding);
    rejections_note_launch(device, binding);
    if (!readback_judge_launch(device, binding) || (!repeats && !binding_scatter(device, binding))) return false;
    if (!repeats && !view_checks_judge_launch(device, binding)) return false;
    binding_queue_accesses(device, binding);
    memcpy(device->latest_outlines, binding->outlines, record->launch.buffer_count * sizeof(Outline));
    device->failure = failure_of(record);
    blame_allocations(device, binding);
    graphics_judge_launch(device, binding);
    if (!blame_pointers(device, binding) || !heaps_judge_launch(device, binding)) return false;
    hold_printed(device, record->trace.printed);
    return journal_add(&device->journal, record, device->error);
}

DeviceStatus device_check_argument_bytes(Device *device, const Kernel *kernel, uint64_t size)
{
    bool more = size > round_up(kernel->parameter_bytes, sizeof(uint64_t));
    if (!more && size >= kernel->parameter_bytes) return DEVICE_OK;
    Finding *finding = host_finding_begin(device, KIND_BAD_ARGUMENT, (FindingSubject){kernel->symbol, kernel->name});
    if (finding)
        finding_set(finding, PART_ALL, "script-argument-bytes", fact_name("kernel", kernel->name),
                    fact_count("given", size), fact_count("wanted", kernel->parameter_bytes),
                    fact_number("more", more));
    return more ? DEVICE_OUT_OF_RESOURCES : DEVICE_OK;
}

static DeviceStatus launch_record(Device *device, DeviceSymbol *function, MemoryBinding *binding)
{
    Record *record = binding->record;
    const Kernel *kernel = record->launch.kernel;
    DeviceStatus status = rejections_screen(device, function, &record->launch);
    if (status != DEVICE_OK) return status;
    if (device->failure != DEVICE_OK) return DEVICE_OK; // a GPU drops what is queued behind a failure

    record->made_at = device_call_line(device);
    record->source = blob_retain(device->host.source_of(device->host.context, kernel->files[0]));
    if (!record->source && *kernel->files[0] == '<') // a script has made the text up
        record->source = blob_retain(device_module_source(function->module));
    if (execute(device, binding)) return DEVICE_OK;
    error_set(device->error, "cannot trace %s, launched%s: %s", kernel->name, device_on_line(device).text,
              device->error->text);
    return device_abort(device);
}

DeviceStatus device_launch(Device *device, const LaunchRequest *request)
{
    Kernel *kernel = device_function_kernel(device, request->function);
    if (!kernel) return DEVICE_ABORTED;
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(ArrayView));
    MemoryBinding binding = {.module = request->function->module,
                             .record = record_create(),
                             .described = request->described,
                             .views = views};
    binding.record->of_program = true;
    Launch *launch = &binding.record->launch;
    launch->kernel = kernel_retain(kernel);
    launch->grid = request->grid;
    launch->block = request->block;
    launch->shared_bytes = request->shared_bytes;
    launch->shared_limit = request->function->shared_limit;
    launch->step_limit = device->options.step_limit;
    memcpy(launch->arguments, request->arguments, kernel->parameter_bytes);
    DeviceStatus status = launch_record(device, request->function, &binding);
    journal_let_go(binding.record);
    return status;
}
