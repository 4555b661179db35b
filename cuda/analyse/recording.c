#include "cuda/analyse/recording.h"

Record *record_create(void)
{
    Record *record = g_new0(Record, 1);
    record->references = 1;
    return record;
}

Record *record_retain(Record *record)
{
    if (record) atomic_fetch_add(&record->references, 1);
    return record;
}

void record_release(Record *record)
{
    if (!record || atomic_fetch_sub(&record->references, 1) != 1) return;
    launch_release(&record->launch);
    trace_release(&record->trace);
    blob_release(record->source);
    record_release(record->reference.record);
    record_release(record->unoptimised);
    g_free(record);
}

Record *record_replay(const Record *record)
{
    Record *replay = record_create();
    launch_copy(&replay->launch, &record->launch);
    replay->source = blob_retain(record->source);
    replay->output = record->output;
    replay->of_program = record->of_program;
    replay->program = record->program;
    replay->alone = record->alone;
    replay->diagnosed = record->diagnosed;
    if (record->diagnosed) replay->diagnosis = record->diagnosis;
    replay->number = record->number;
    replay->made_at = record->made_at;
    return replay;
}

uint32_t finding_global_buffer(const Launch *launch, const Finding *finding)
{
    bool of_variable = finding->space == SPACE_SHARED || finding->space == SPACE_LOCAL;
    return of_variable || !finding->buffer ? NO_BUFFER : launch_buffer_named(launch, finding->buffer);
}

uint64_t record_elements_meant(const Record *record, uint32_t buffer)
{
    const Shape *shape = &record->launch.buffers[buffer].shape;
    const PixelBox *region = &record->program.regions[buffer].box;
    return region->width ? pixel_box_count(region) * shape->channels : shape_elements(shape);
}

uint32_t record_troubles(const Record *record, uint32_t buffer)
{
    uint32_t bits = 0;
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        bits = bits << 1 | (record->trace.tally.buffers[buffer].faults[fault].first != 0);
    if (buffer == NO_BUFFER) {
        for (int stop = 0; stop < STOP_COUNT; stop++) bits = bits << 1 | (record->trace.tally.stops[stop].first != 0);
        return bits;
    }
    const Region *marked = record->trace.buffers[buffer].marked;
    return bits << 2 | (uint32_t)(marked[MARK_CONTESTED].count != 0) << 1 | (marked[MARK_RACED].count != 0);
}

bool record_is_faulty(const Record *record)
{
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        if (record_troubles(record, i)) return true;
    for (size_t i = 0; i < record_raised_count(record); i++)
        if (record_raised(record, i)->severity == SEVERITY_ERROR && record_raised(record, i)->kind != KIND_MISMATCH)
            return true;
    return record_troubles(record, NO_BUFFER) || record->unoptimised;
}

Recording *recording_create(void)
{
    Recording *recording = g_atomic_rc_box_new0(Recording);
    recording->records = g_ptr_array_new_with_free_func((GDestroyNotify)record_release);
    recording->host_findings = g_array_new(FALSE, FALSE, sizeof(HostFinding));
    recording->sources = g_ptr_array_new_with_free_func((GDestroyNotify)blob_release);
    return recording;
}

Recording *recording_retain(const Recording *recording)
{
    return recording ? g_atomic_rc_box_acquire((Recording *)recording) : NULL;
}

static void clear_recording(void *data)
{
    Recording *recording = data;
    g_ptr_array_unref(recording->records);
    g_array_unref(recording->host_findings);
    g_ptr_array_unref(recording->sources);
}

void recording_free(Recording *recording)
{
    if (recording) g_atomic_rc_box_release_full(recording, clear_recording);
}

bool recording_has_error(const Recording *recording)
{
    for (size_t i = 0; i < recording->host_findings->len; i++)
        if (recording_host_finding(recording, i)->finding.severity == SEVERITY_ERROR) return true;
    for (size_t i = 0; i < recording->records->len; i++)
        if (diagnosis_has_error(&recording_record(recording, i)->diagnosis)) return true;
    return false;
}
