#include "app/report/program.h"

#include <string.h>

#include "app/options/spelling.h"
#include "app/report/report.h"
#include "app/report/terminal.h"
#include "app/scene/program.h"
#include "cuda/base/text.h"

enum { LONGEST_NAME = 60 };

static const char *launches_word(uint64_t count)
{
    return count == 1 ? "launch" : "launches";
}

// A library's template arguments can fill a screen.
static int brief_length(const char *name)
{
    return (int)(strlen(name) > LONGEST_NAME ? strcspn(name, "<") : strlen(name));
}

static void describe_launch(Record *record, char *text, size_t capacity)
{
    const Launch *launch = &record->launch;
    snprintf(text, capacity, "%.*s<<<%s, %s>>>", brief_length(launch->kernel->name), launch->kernel->name,
             dim3_text(launch->grid).text, dim3_text(launch->block).text);
    if (record->made_at.line) text_append(text, capacity, " on line %u", record->made_at.line);
    const char *joint = " writes";
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Buffer *buffer = &launch->buffers[i];
        if (!(tally_written(&record->trace.tally) >> i & 1)) continue;
        text_append(text, capacity, "%s %s (%ux%u %s%s)", joint, buffer->name, buffer->shape.width,
                    buffer->shape.height, format_name(&buffer->shape).text,
                    record->program.assumed >> i & 1 ? ", assumed" : "");
        joint = ",";
    }
    const Finding *first = record->diagnosis.findings;
    if (record->diagnosis.finding_count)
        text_append(text, capacity, ": %s, %s", severity_names[first->severity],
                    first->cause == CAUSE_UNKNOWN ? kind_names[first->kind] : cause_names[first->cause]);
    else
        text_append(text, capacity, ": ok");
}

// Launches in a row that read the same share a line.
static void print_launches(FILE *stream, const Recording *recording)
{
    Record *const *records = (Record *const *)recording->records->pdata;
    char text[1024], next_text[sizeof text], label[80];
    uint64_t accounted = 0;
    for (size_t first = 0, end; first < recording->records->len; first = end) {
        describe_launch(records[first], text, sizeof text);
        uint64_t repeats = records[first]->repeats;
        for (end = first + 1; end < recording->records->len && records[end]->number == records[end - 1]->number + 1;
             end++) {
            describe_launch(records[end], next_text, sizeof next_text);
            if (strcmp(text, next_text) != 0) break;
            repeats += records[end]->repeats;
        }
        snprintf(label, sizeof label, "%s %s", launches_word(end - first), grouped(records[first]->number).text);
        if (end - first > 1)
            text_append(label, sizeof label, end - first == 2 ? " and %s" : " to %s",
                        grouped(records[end - 1]->number).text);
        if (repeats) text_append(label, sizeof label, ", and %s later", grouped(repeats).text);
        terminal_print(stream, STYLE_STRONG, "%s: ", label);
        terminal_print(stream, diagnosis_has_error(&records[first]->diagnosis) ? STYLE_ERROR : STYLE_PLAIN, "%s\n",
                       text);
        accounted += end - first + repeats;
    }
    if (accounted < recording->launches)
        terminal_print(stream, STYLE_PLAIN, "and %s more, of too many kinds to list\n",
                       grouped(recording->launches - accounted).text);
}

static bool have_like_findings(const Record *a, const Record *b)
{
    if (a->launch.kernel != b->launch.kernel || a->diagnosis.finding_count != b->diagnosis.finding_count) return false;
    for (uint32_t i = 0; i < a->diagnosis.finding_count; i++) {
        const Finding *x = &a->diagnosis.findings[i], *y = &b->diagnosis.findings[i];
        if (x->kind != y->kind || x->cause != y->cause || x->severity != y->severity ||
            x->source.line != y->source.line || strcmp(x->buffer, y->buffer) != 0)
            return false;
    }
    return true;
}

// How many launches have these findings, or 0 if an earlier one does.
static uint64_t launches_alike(const Recording *recording, size_t index)
{
    uint64_t count = 0;
    for (size_t i = 0; i < recording->records->len; i++) {
        if (!have_like_findings(recording_record(recording, i), recording_record(recording, index))) continue;
        if (i < index) return 0;
        count += 1 + recording_record(recording, i)->repeats;
    }
    return count;
}

static void print_launch_findings(FILE *stream, Record *record, uint64_t alike, const Options *options)
{
    fputc('\n', stream);
    terminal_print(stream, STYLE_STRONG, "In launch %s, of %.*s", grouped(record->number).text,
                   brief_length(record->launch.kernel->name), record->launch.kernel->name);
    if (alike > 1) terminal_print(stream, STYLE_STRONG, ", and %s more like it", grouped(alike - 1).text);
    fputc(':', stream);
    Scene scene;
    record_scene(record, options, &scene);
    diagnosis_print(stream, &scene, &record->diagnosis);
    scene_release(&scene);
}

static const char *path_of(const HostFinding *found, const Options *options)
{
    return found->at.path ? found->at.path : options->programs.items[0];
}

static void print_verdict(FILE *stream, const Recording *recording, const uint64_t *counts)
{
    bool failed = counts[SEVERITY_ERROR];
    fputc('\n', stream);
    terminal_print(stream, failed ? STYLE_ERROR : STYLE_GOOD, "%s", failed ? "FAILED: " : "OK: no errors");
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (counts[severity])
            terminal_print(stream, failed ? STYLE_ERROR : STYLE_GOOD, "%s%s %s%s", severity ? ", " : "",
                           grouped(counts[severity]).text, severity_names[severity], plural(counts[severity]));
    terminal_print(stream, STYLE_PLAIN, " in %s %s.", grouped(recording->launches).text,
                   launches_word(recording->launches));
    if (recording->ending == ENDING_INTERRUPTED)
        terminal_print(stream, STYLE_WARNING, " The program was interrupted, so the rest is unchecked.");
    else if (recording->ending == ENDING_CRASHED)
        terminal_print(stream, STYLE_WARNING, " The program was ended by signal %d.", recording->status);
    else if (recording->status)
        terminal_print(stream, STYLE_WARNING, " The program itself exited with status %d.", recording->status);
    fputc('\n', stream);
}

// The host's come first, since a kernel's faults often follow from them.
static void print_findings(FILE *stream, const Recording *recording, const Options *options, Record *shown)
{
    uint64_t counts[SEVERITY_COUNT] = {0};
    for (size_t i = 0; i < recording->host_findings->len; i++) {
        const HostFinding *found = recording_host_finding(recording, i);
        Finding finding = found->finding;
        if (found->times > 1) text_append(finding.fact, sizeof finding.fact, " (%s times)", grouped(found->times).text);
        fputc('\n', stream);
        finding_print(stream, &finding, path_of(found, options), found->at.source);
        counts[finding.severity]++;
    }
    for (size_t i = 0; i < recording->records->len; i++) {
        Record *record = recording_record(recording, i);
        uint64_t alike = record->diagnosis.finding_count ? launches_alike(recording, i) : 0;
        if (!alike) continue;
        if (record != shown) print_launch_findings(stream, record, alike, options);
        for (uint32_t k = 0; k < record->diagnosis.finding_count; k++) counts[record->diagnosis.findings[k].severity]++;
    }
    print_verdict(stream, recording, counts);
}

void summary_print_findings(FILE *stream, const Recording *recording, const Options *options)
{
    print_findings(stream, recording, options, NULL);
}

// --probe is about the launch that --launch picks, or else the first. Release the scene and the probe either way.
static bool make_report(Record *record, const Options *options, Scene *scene, Probe *probe, Report *report,
                        Error *error)
{
    record_scene(record, options, scene);
    *probe = (Probe){0};
    bool probed = options->has_probe && record->number == MAX(options->launch_number, 1) && record->launch.buffer_count;
    *report = (Report){scene, report->tracer, probed ? probe : NULL, NULL};
    return !probed || probe_collect(record, options->probe_x, options->probe_y, probe, error);
}

static bool print_in_full(FILE *stream, Record *record, const Options *options, const Tracer *tracer, Error *error)
{
    Scene scene;
    Probe probe;
    Report report = {.tracer = tracer};
    bool made = make_report(record, options, &scene, &probe, &report, error);
    fputc('\n', stream);
    if (made) report_print(stream, &report);
    probe_release(&probe);
    scene_release(&scene);
    return made;
}

bool summary_print(FILE *stream, const Recording *recording, const Options *options, const Tracer *tracer, Error *error)
{
    uint64_t number = options->has_probe ? MAX(options->launch_number, 1) : options->launch_number;
    Record *shown = number ? recording_launch(recording, number, error) : NULL;
    if (number && !shown) return false;
    if (recording->launches) fputc('\n', stream);
    print_launches(stream, recording);
    if (shown && !print_in_full(stream, shown, options, tracer, error)) return false;
    print_findings(stream, recording, options, shown);
    return true;
}

static json_t *line_json(HostLine at)
{
    return at.line ? json_pack("{s:o, s:I}", "file", json_text(at.path), "line", (json_int_t)at.line) : json_null();
}

static bool append_launch(json_t **launches, Record *record, const Options *options, const Tracer *tracer, Error *error)
{
    Scene scene;
    Probe probe;
    Report report = {.tracer = tracer};
    bool made = make_report(record, options, &scene, &probe, &report, error);
    if (made) {
        json_t *object = json_with(report_json(&report), "number", json_integer((json_int_t)record->number));
        object = json_with(object, "repeats", json_integer((json_int_t)record->repeats));
        *launches = json_appended(*launches, json_with(object, "made_at", line_json(record->made_at)));
    }
    probe_release(&probe);
    scene_release(&scene);
    return made;
}

bool summary_print_json(const Recording *recording, const Options *options, const Tracer *tracer, Error *error)
{
    static const char *const endings[] = {
        [ENDING_EXITED] = "exited", [ENDING_CRASHED] = "crashed", [ENDING_INTERRUPTED] = "interrupted"};
    if (options->launch_number && !recording_launch(recording, options->launch_number, error)) return false;
    json_t *launches = json_array();
    for (size_t i = 0; i < recording->records->len; i++) {
        if (append_launch(&launches, recording_record(recording, i), options, tracer, error)) continue;
        json_decref(launches);
        return false;
    }
    json_t *findings = json_array();
    for (size_t i = 0; i < recording->host_findings->len; i++) {
        const HostFinding *found = recording_host_finding(recording, i);
        findings = json_appended(findings, json_with(finding_json(&found->finding, path_of(found, options)), "times",
                                                     json_integer((json_int_t)found->times)));
    }
    return json_print(json_pack("{s:i, s:o, s:o, s:I, s:{s:s, s:i}}", "schema", 1, "launches", launches, "findings",
                                findings, "launch_count", (json_int_t)recording->launches, "program", "ending",
                                endings[recording->ending], recording->ending == ENDING_EXITED ? "status" : "signal",
                                recording->status),
                      error);
}
