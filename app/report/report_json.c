#include <stdlib.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/report/report.h"
#include "app/report/terminal.h"
#include "cuda/launch/element.h"

json_t *json_text(const char *text)
{
    static const char replacement[] = "\xef\xbf\xbd";
    size_t length = strlen(text), size = 0;
    char *valid = malloc(3 * length + 1);
    if (!valid) return NULL;
    for (size_t at = 0; at < length;) {
        size_t step = utf8_length(text + at, length - at), copied = step ? step : 3;
        memcpy(valid + size, step ? text + at : replacement, copied);
        size += copied, at += MAX(step, 1);
    }
    json_t *string = json_stringn(valid, size);
    free(valid);
    return string;
}

json_t *json_dim3(Dim3 size)
{
    return json_pack("[I,I,I]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

json_t *json_appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0) return object;
    json_decref(object);
    return NULL;
}

// As ASCII, so that no control character reaches a terminal.
bool json_print(json_t *value, Error *error)
{
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    json_decref(value);
    if (!text) return FAIL_NO_MEMORY(error);
    puts(text);
    free(text);
    return terminal_flush(error);
}

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *text_or_null(const char *text)
{
    return text && *text ? json_text(text) : json_null();
}

json_t *finding_json(const Finding *finding, const char *file)
{
    const Position *pixel = &finding->pixel;
    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o}", "kind", kind_names[finding->kind],
                     "severity", severity_names[finding->severity], "cause", cause_names[finding->cause], "buffer",
                     text_or_null(finding->buffer), "file", text_or_null(file), "line",
                     finding->source.line ? count_json(finding->source.line) : json_null(), "summary",
                     json_text(finding->fact), "message",
                     json_text(*finding->message ? finding->message : finding->fact), "fix", json_text(finding->fix),
                     "symptom", finding->symptom, "pixel",
                     finding->located ? json_pack("[o,o]", count_json(pixel->x), count_json(pixel->y)) : json_null());
}

static json_t *lines_json(const char *text)
{
    json_t *lines = json_array();
    while (*text) {
        char line[1024];
        size_t length = strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        lines = json_appended(lines, json_text(line));
        text += length + (text[length] == '\n');
    }
    return lines;
}

static json_t *launch_json(const Scene *scene, const Trace *trace)
{
    const Launch *launch = &scene->record->launch;
    uint64_t threads = launch_threads(launch);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o}", "kernel", json_text(launch->kernel->name),
                     "grid", json_dim3(launch->grid), "block", json_dim3(launch->block), "threads", count_json(threads),
                     "idle_threads", count_json(threads - trace->tally.storing_threads), "shared_bytes",
                     count_json(launch->shared_bytes), "complete", trace_is_complete(trace), "options",
                     json_text(scene->options), "assumptions", lines_json(scene->assumptions), "own_launch",
                     text_or_null(scene->own_launch));
}

static json_t *buffer_json(const Shape *shape, const BufferSummary *summary, const Offence *faults)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:[o,o], s:s, s:s, s:o}", "elements",
                     count_json(shape_elements(shape)), "unwritten", count_json(summary->marked[MARK_UNWRITTEN].count),
                     "contested", count_json(summary->marked[MARK_CONTESTED].count), "oob_store_threads",
                     count_json(faults[FAULT_OOB_STORE].threads), "oob_load_threads",
                     count_json(faults[FAULT_OOB_LOAD].threads), "padding_store_threads",
                     count_json(faults[FAULT_PADDING_STORE].threads), "size", count_json(shape->width),
                     count_json(shape->height), "format", format_name(shape).text, "layout",
                     layout_names[shape->layout], "pitch", count_json(shape_pitch(shape)));
}

static json_t *buffers_json(const Launch *launch, const Trace *trace)
{
    json_t *buffers = json_object();
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        json_t *name = json_text(launch->buffers[i].name);
        buffers = json_with(buffers, json_string_value(name),
                            buffer_json(&launch->buffers[i].shape, &trace->buffers[i], trace->tally.buffers[i].faults));
        json_decref(name);
    }
    return buffers;
}

static json_t *traffic_json(const Traffic *traffic)
{
    return json_pack("{s:o, s:o, s:o}", "requests", count_json(traffic->requests), "sectors",
                     count_json(traffic->sectors), "ideal_sectors", count_json(traffic->ideal_sectors));
}

json_t *memory_json(const Traffic *loads, const Traffic *stores)
{
    return json_pack("{s:o, s:o}", "load", traffic_json(loads), "store", traffic_json(stores));
}

static json_t *findings_json(const Kernel *kernel, const Diagnosis *diagnosis)
{
    json_t *findings = json_array();
    for (const Finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->finding_count;
         finding++)
        findings = json_appended(findings, finding_json(finding, kernel->files[finding->source.file]));
    return findings;
}

static json_t *indexes_json(const Kernel *kernel, const Diagnosis *diagnosis)
{
    json_t *indexes = json_array();
    for (const ObservedIndex *index = diagnosis->indexes; index < diagnosis->indexes + diagnosis->index_count;
         index++) {
        const Instruction *access = &kernel->instructions[index->instruction];
        indexes = json_appended(indexes, json_pack("{s:s, s:o, s:o}", "access", access_word(access), "line",
                                                   count_json(access->source.line), "index", json_text(index->text)));
    }
    return indexes;
}

static json_t *probe_json(const Launch *launch, const Probe *probe)
{
    json_t *writers = json_array();
    for (const Writer *writer = probe->writers.items; writer && writer < probe->writers.items + probe->writers.count;
         writer++) {
        ThreadPlace place = launch_place(launch, writer->thread);
        writers = json_appended(writers, json_pack("{s:o, s:o, s:o, s:o}", "block", json_dim3(place.block), "thread",
                                                   json_dim3(place.thread), "channel", count_json(writer->channel),
                                                   "line", count_json(writer->line)));
    }
    return json_pack("{s:o, s:o, s:o, s:b}", "x", count_json(probe->x), "y", count_json(probe->y), "writers", writers,
                     "truncated", probe->truncated);
}

json_t *report_json(const Report *report)
{
    const Launch *launch = &report->scene->record->launch;
    const Tally *tally = &report->scene->record->trace.tally;
    json_t *object = json_pack(
        "{s:i, s:s, s:o, s:o, s:o, s:o, s:o}", "schema", 1, "backend", tracer_uses_gpu(report->tracer) ? "gpu" : "cpu",
        "launch", launch_json(report->scene, &report->scene->record->trace), "buffers",
        buffers_json(launch, &report->scene->record->trace), "memory", memory_json(&tally->loads, &tally->stores),
        "findings", findings_json(launch->kernel, &report->scene->record->diagnosis), "indexes",
        indexes_json(launch->kernel, &report->scene->record->diagnosis));
    const FitAdvice *advice = report->advice;
    if (advice)
        object = json_with(object, "advice",
                           json_pack("{s:o, s:b}", "options", json_text(advice->options), "clean", !*advice->error));
    return report->probe ? json_with(object, "probe", probe_json(launch, report->probe)) : object;
}
