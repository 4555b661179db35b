#include "app/report/program.h"

#include <string.h>

#include "app/report/coverage.h"
#include "app/report/findings.h"
#include "app/report/launch_json.h"
#include "app/report/launch_text.h"
#include "app/report/terminal.h"
#include "app/scene/program.h"
#include "cuda/analyse/program_premises.h"
#include "cuda/base/text.h"

static const char *launches_word(uint64_t count)
{
    return count == 1 ? "launch" : "launches";
}

// Whether the record at `index` comes straight after the one before it, and reads the same.
static bool shares_line(const Recording *recording, size_t index, const char *text)
{
    const Record *record = recording_record(recording, index);
    if (record->number != recording_record(recording, index - 1)->number + 1) return false;
    g_autofree char *own = launch_summary_text(record);
    return strcmp(own, text) == 0;
}

static void print_launches(FILE *stream, const Recording *recording)
{
    uint64_t accounted = 0;
    for (size_t first = 0, end; first < recording->records->len; first = end) {
        const Record *record = recording_record(recording, first);
        g_autofree char *text = launch_summary_text(record);
        uint64_t repeats = record->repeats;
        for (end = first + 1; end < recording->records->len && shares_line(recording, end, text); end++)
            repeats += recording_record(recording, end)->repeats;

        g_autoptr(GString) label = g_string_new(launches_word(end - first));
        g_string_append_printf(label, " %s", grouped(record->number).text);
        if (end - first > 1)
            g_string_append_printf(label, end - first == 2 ? " and %s" : " to %s",
                                   grouped(recording_record(recording, end - 1)->number).text);
        if (repeats) g_string_append_printf(label, ", and %s later", grouped(repeats).text);
        terminal_print(stream, STYLE_STRONG, "%s: ", label->str);
        terminal_print(stream, diagnosis_has_error(&record->diagnosis) ? STYLE_ERROR : STYLE_PLAIN, "%s\n", text);
        accounted += end - first + repeats;
    }
    if (accounted < recording->launches)
        terminal_print(stream, STYLE_PLAIN, "and %s more, of too many kinds to list\n",
                       grouped(recording->launches - accounted).text);
}

static void print_launch_findings(FILE *stream, Record *record, uint64_t alike, const Options *options)
{
    fputc('\n', stream);
    terminal_print(stream, STYLE_STRONG, "In launch %s, of %.*s", grouped(record->number).text,
                   kernel_brief_length(record->launch.kernel), record->launch.kernel->name);
    if (alike > 1) terminal_print(stream, STYLE_STRONG, ", and %s more like it", grouped(alike - 1).text);
    fputc(':', stream);
    Scene scene;
    record_scene(record, options, &scene);
    findings_print(stream, &scene);
    scene_release(&scene);
}

static const char *path_of(const HostFinding *found, const Options *options)
{
    return found->at.path ? found->at.path : options->programs.items[0];
}

static void print_coverage(FILE *stream, const Recording *recording)
{
    g_autofree char *usual = coverage_not_checked(NULL), *untried = coverage_untried(&recording->untried);
    const char *heap = "", *libraries = "";
    for (size_t i = 0; i < recording->records->len; i++) {
        const char *own = coverage_of_heap(recording_record(recording, i));
        if (strlen(own) > strlen(heap)) heap = own;
        if (recording_record(recording, i)->launch.kernel->of_library)
            libraries = ", all but the bounds of a library's own kernels";
    }
    g_autofree char *all = g_strconcat(
        heap, untried, usual, libraries,
        recording->waits_unchecked ? ", whether the host waits for the device (this system cannot show that)" : "",
        recording->registers_unchecked ? ", the limit on registers (ptxas could not be run)" : "", NULL);
    terminal_prose(stream, "Not checked", (int)sizeof "Not checked" + 1, all);
}

static bool has_finding_without_source(const Recording *recording)
{
    for (size_t i = 0; i < recording->records->len; i++) {
        const Record *record = recording_record(recording, i);
        if (record->diagnosis.finding_count && !record->source && !kernel_is_of_library(record->launch.kernel))
            return true;
    }
    return false;
}

static void print_ending(FILE *stream, const Recording *recording)
{
    fputc('\n', stream);
    if (has_finding_without_source(recording))
        terminal_prose(stream, "Note", (int)sizeof "Not checked" + 1,
                       "a kernel's source was not found, so its lines above may be those of its PTX: compile it with "
                       "-lineinfo, which --build adds");
    if (recording->launches) print_coverage(stream, recording);
    verdict_print(stream, verdict_of(recording));
    terminal_print(stream, STYLE_PLAIN, " in %s %s.", grouped(recording->launches).text,
                   launches_word(recording->launches));
    if (!recording->launches) terminal_print(stream, STYLE_WARNING, " No launch ran, so no kernel was checked.");
    if (recording->ending == ENDING_INTERRUPTED)
        terminal_print(stream, STYLE_WARNING, " The program was interrupted, so the rest is unchecked.");
    else if (recording->ending == ENDING_CRASHED)
        terminal_print(stream, STYLE_WARNING, " The program was ended by signal %d.", recording->status);
    else if (recording->raised)
        terminal_print(stream, STYLE_WARNING, " An exception ended the script, so the rest is unchecked.");
    else if (recording->stopped)
        terminal_print(stream, STYLE_PLAIN, " The program was stopped there (--stop-after).");
    else if (recording->status)
        terminal_print(stream, STYLE_WARNING, " The program itself exited with status %d%s.", recording->status,
                       recording_has_error(recording) ? "" : ", so it may have stopped early or found a wrong result");
    fputc('\n', stream);
}

// The host's come first, since a kernel's faults often follow from them. Those of `shown` have been printed already.
static void print_findings(FILE *stream, const Recording *recording, const Options *options, const Record *shown)
{
    for (size_t i = 0; i < recording->host_findings->len; i++) {
        const HostFinding *found = recording_host_finding(recording, i);
        fputc('\n', stream);
        g_autofree char *path = finding_shown_path(path_of(found, options), options->programs.items[0]);
        finding_print(stream, &found->finding, found->times, path, found->at.source);
    }
    for (size_t i = 0; i < recording->records->len; i++) {
        Record *record = recording_record(recording, i);
        uint64_t alike = record->diagnosis.finding_count ? verdict_launches_alike(recording, i) : 0;
        if (alike && record != shown) print_launch_findings(stream, record, alike, options);
    }
    print_ending(stream, recording);
}

void summary_print_findings(FILE *stream, const Recording *recording, const Options *options)
{
    print_findings(stream, recording, options, NULL);
}

// --probe is about the launch that --launch picks, or else the first. Any other gets NULL.
static bool probe_launch(const Record *record, const Options *options, Probe **probe, Error *error)
{
    bool probed = options->has_probe && record->number == MAX(options->launch_number, 1) && record->launch.buffer_count;
    *probe = probed ? probe_collect(record, options->probe, error) : NULL;
    return *probe || !probed;
}

static bool print_in_full(FILE *stream, Record *record, const Options *options, Error *error)
{
    g_autoptr(Probe) probe = NULL;
    fputc('\n', stream);
    if (!probe_launch(record, options, &probe, error)) return false;
    Scene scene;
    record_scene(record, options, &scene);
    report_print(stream, verdict_of_launch(record), &(Report){.scene = &scene, .probe = probe});
    scene_release(&scene);
    return true;
}

bool summary_print(FILE *stream, const Recording *recording, const Options *options, Error *error)
{
    uint64_t number = options->has_probe ? MAX(options->launch_number, 1) : options->launch_number;
    Record *shown = number ? recording_launch(recording, number, error) : NULL;
    if (number && !shown) return false;
    if (recording->launches) fputc('\n', stream);
    print_launches(stream, recording);
    if (shown && !print_in_full(stream, shown, options, error)) return false;
    print_findings(stream, recording, options, shown);
    return true;
}

static json_t *line_json(HostLine at)
{
    return at.line ? json_pack("{s:o, s:o}", "file", json_text(at.path), "line", json_count(at.line)) : json_null();
}

static json_t *record_json(Record *record, const Options *options, Error *error)
{
    g_autoptr(Probe) probe = NULL;
    if (!probe_launch(record, options, &probe, error)) return NULL;
    Scene scene;
    record_scene(record, options, &scene);
    json_t *object = report_json(&(Report){.scene = &scene, .probe = probe});
    scene_release(&scene);
    json_object_set_new(object, "number", json_count(record->number));
    json_object_set_new(object, "repeats", json_count(record->repeats));
    json_object_set_new(object, "made_at", line_json(record->made_at));
    return object;
}

static json_t *host_findings_json(const Recording *recording, const Options *options)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < recording->host_findings->len; i++) {
        const HostFinding *found = recording_host_finding(recording, i);
        json_t *object = finding_json(&found->finding, path_of(found, options));
        json_object_set_new(object, "times", json_count(found->times));
        json_array_append_new(findings, object);
    }
    return findings;
}

bool summary_print_json(const Recording *recording, const Options *options, Error *error)
{
    static const char *const endings[] = {
        [ENDING_EXITED] = "exited", [ENDING_CRASHED] = "crashed", [ENDING_INTERRUPTED] = "interrupted"};
    if (options->launch_number && !recording_launch(recording, options->launch_number, error)) return false;
    json_auto_t *launches = json_array();
    for (size_t i = 0; i < recording->records->len; i++) {
        json_t *launch = record_json(recording_record(recording, i), options, error);
        if (!launch) return false;
        json_array_append_new(launches, launch);
    }
    return json_print(json_pack("{s:i, s:O, s:o, s:o, s:{s:s, s:i, s:b, s:b}, s:o}", "schema", 1, "launches", launches,
                                "findings", host_findings_json(recording, options), "launch_count",
                                json_count(recording->launches), "program", "ending", endings[recording->ending],
                                recording->ending == ENDING_EXITED ? "status" : "signal", recording->status, "stopped",
                                recording->stopped, "exception", recording->raised, "other_architecture",
                                untried_json(&recording->untried)),
                      error);
}
