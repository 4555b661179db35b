#include "cuda/capture/device/device.h"

#include "cuda/capture/device/allocate.h"
#include "cuda/capture/device/crashes.h"
#include "cuda/capture/device/launches.h"
#include "cuda/capture/device/modules.h"
#include "cuda/capture/device/readback.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/device/state.h"

Device *device_create(const DeviceOptions *options, const Host *host, Error *error)
{
    Device *device = g_new0(Device, 1);
    device->options = *options;
    device->host = *host;
    device->recording = recording_create();
    device->error = error;
    device->finding_subjects = g_array_new(FALSE, FALSE, sizeof(FindingSubject));
    device->printed = g_string_new(NULL);
    memory_init(&device->memory, &device->host);
    journal_init(&device->journal, &device->options, device->recording);
    device_init_modules(device);
    device_reset_limits(device);
    return device;
}

void device_destroy(Device *device)
{
    memory_release(&device->memory);
    journal_release(&device->journal);
    blob_release(device->heap);
    device_release_modules(device);
    pending_finish(device, ALL_PENDING);
    page_guards_release(&device->pending.guards);
    for (size_t i = 0; i < COUNT_OF(device->latest_writes); i++) blob_release(device->latest_writes[i].cells);
    g_clear_pointer(&device->streams.handles, g_array_unref);
    g_clear_pointer(&device->heap_ranges, g_array_unref);
    g_clear_pointer(&device->graphics, g_array_unref);
    g_clear_pointer(&device->rejections, g_array_unref);
    g_clear_pointer(&device->unset_copies, g_array_unref);
    g_clear_pointer(&device->short_trials, g_hash_table_unref);
    g_clear_pointer(&device->textures, g_hash_table_unref);
    shape_cache_release(&device->shapes);
    g_array_unref(device->finding_subjects);
    g_string_free(device->printed, TRUE);
    recording_free(device->recording);
    g_free(device);
}

void device_begin_call(Device *device, const char *name, SiteId site)
{
    device->call_name = name;
    device->site = site;
    device->crash_site = 0; // it has lived through any earlier signal
    device->crash_signal = 0;
}

void device_end_call(Device *device)
{
    pending_set_guards(device);
}

void device_wait(Device *device)
{
    device_flush_printed(device);
    device->failure_known = device->failure != DEVICE_OK;
}

DeviceStatus device_known_failure(const Device *device)
{
    return device->failure_known ? device->failure : DEVICE_OK;
}

void device_reset(Device *device)
{
    device_free_all(device);
    device_reset_variables(device);
    g_clear_pointer(&device->heap, blob_release);
    device->heap_is_sized = false;
    device_reset_limits(device);
    device_destroy_all_handles(device);
    device->settled = false;
}

uint64_t device_launch_count(const Device *device)
{
    return device->recording->launches;
}

void device_note_script(Device *device)
{
    device->memory.keeps_apart = device->recording->of_script = true;
}

DeviceStatus device_refuse(Device *device, const char *feature)
{
    error_set(device->error, "the program uses %s%s, which `run` does not provide%s", feature,
              device_on_line(device).text,
              device->recording->of_script ? "" : ". Check its kernels alone instead: `gridlens check FILE.cu`");
    return device_abort(device);
}

DeviceStatus device_give_up(Device *device, const char *reason)
{
    error_set(device->error, "cannot follow the call%s: %s", device_on_line(device).text, reason);
    return device_abort(device);
}

bool device_has_aborted(const Device *device)
{
    return device->aborted;
}

static void judge_live_memory(Device *device)
{
    for (size_t i = 0; i < device->memory.live->len; i++) {
        DeviceAllocation *allocation = g_ptr_array_index(device->memory.live, i);
        for (size_t k = 0; k < allocation->pieces->len; k++)
            readback_judge_managed(device, allocation, allocation_piece(allocation, k));
    }
}

void device_end_process(Device *device)
{
    if (device->crash_signal) device_report_death(device, device->crash_signal);
    device_reset(device);
    GPtrArray *live = device->memory.live;
    while (live->len) device_free_allocation(device, live->pdata[0]); // its managed variables
    device_retire_modules(device);
    pending_finish(device, ALL_PENDING);
    page_guards_release(&device->pending.guards);
    g_string_truncate(device->printed, 0);
    device->failure = DEVICE_OK;
    device->failure_known = device->crash_explained = false;
    device->crash_signal = 0;
}

// A finding learns its buffer only after it has begun.
static void allow_by_buffer(Device *device)
{
    for (size_t i = 0; i < device->recording->host_findings->len; i++) {
        Finding *finding = &recording_host_finding(device->recording, i)->finding;
        if (allowances_cover(&device->options.allowed, finding->kind, finding->buffer, NULL))
            host_finding_soften(finding, SEVERITY_NOTE);
    }
}

Recording *device_finish(Device *device, Ending ending, int status)
{
    // A launch that was cut short is simply not recorded.
    if (device_is_cancelled(device)) device->aborted = false;
    if (device->aborted) return NULL;
    device->recording->ending = ending;
    device->recording->status = status;
    // A script that has started the program lives through its crash.
    if (ending == ENDING_CRASHED || (ending == ENDING_EXITED && device->crash_signal))
        device_report_death(device, ending == ENDING_CRASHED ? status : device->crash_signal);
    if (ending == ENDING_EXITED) judge_live_memory(device);
    rejections_conclude(device);
    allow_by_buffer(device);
    if (device->aborted || !journal_close(&device->journal, device->error)) return NULL;
    return g_steal_pointer(&device->recording);
}
