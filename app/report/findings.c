#include "app/report/findings.h"

#include <string.h>

#include "app/report/patch.h"
#include "app/report/terminal.h"
#include "app/report/wording.h"
#include "app/scene/course.h"
#include "cuda/base/limits.h"
#include "cuda/base/source_file.h"
#include "cuda/base/text.h"
#include "cuda/compile/paths.h"

enum { SOURCE_WIDTH = 160 };

Span finding_quoted_line(const char *source, uint32_t number)
{
    const char *line = source && number ? past_byte_order_mark(source) : NULL;
    for (uint32_t i = 1; line && i < number; i++) line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    if (!line) return (Span){0};
    line += strspn(line, " \t");
    return (Span){line, strcspn(line, "\r\n")};
}

static void print_source_line(FILE *stream, const char *source, uint32_t number)
{
    Span line = finding_quoted_line(source, number);
    if (!line.start) return;
    terminal_print(stream, STYLE_FAINT, "%6u | ", number);
    terminal_print(stream, STYLE_PLAIN, "%.*s%s\n", (int)MIN(line.length, SOURCE_WIDTH), line.start,
                   line.length > SOURCE_WIDTH ? "..." : "");
}

void finding_print(FILE *stream, const Finding *finding, uint64_t times, const char *file, const char *source)
{
    static const Style severity_styles[SEVERITY_COUNT] = {STYLE_ERROR, STYLE_WARNING, STYLE_NOTE};
    g_autofree char *summary = finding_summary(finding);
    g_autofree char *message = finding_message(finding);
    g_autofree char *fix = finding_fix(finding);
    g_autofree char *repeats = times > 1 ? g_strdup_printf("(%s times) ", grouped(times).text) : g_strdup("");
    bool named = finding->cause != CAUSE_UNKNOWN && !finding->symptom;
    terminal_print(stream, STYLE_STRONG, finding->source.line ? "%s:%u: " : "%s: ", file, finding->source.line);
    terminal_print(stream, severity_styles[finding->severity], "%s: ", severity_names[finding->severity]);
    terminal_print(stream, finding->symptom ? STYLE_PLAIN : STYLE_STRONG, "%s%s %s", finding->symptom ? "and so " : "",
                   summary, repeats);
    terminal_print(stream, STYLE_FAINT, "[%s%s%s]\n", kind_names[finding->kind], named ? ", " : "",
                   named ? cause_names[finding->cause] : "");
    uint32_t line = finding->source.line, other = finding->other.file == finding->source.file ? finding->other.line : 0;
    if (other < line) print_source_line(stream, source, other);
    print_source_line(stream, source, line);
    if (other > line) print_source_line(stream, source, other);
    terminal_prose(stream, "", FINDING_INDENT, message);
    if (!finding->symptom) terminal_prose(stream, "    fix:", FINDING_INDENT, fix);
    const Lesson *lesson = finding->symptom ? NULL : course_lesson_on(finding);
    if (lesson)
        terminal_print(stream, STYLE_FAINT, "%-*sgridlens --lesson %s\n", FINDING_INDENT, "    see:", lesson->name);
}

// One in a library's kernel stands at the user's line that led to the launch.
static HostLine place_of(const Record *record, const Finding *finding)
{
    const Kernel *kernel = record->launch.kernel;
    if (kernel->of_library && record->made_at.line) return record->made_at;
    return (HostLine){.path = kernel->files[finding->source.file], .line = finding->source.line};
}

char *finding_shown_path(const char *path, const char *typed)
{
    return g_path_is_absolute(typed) ? g_strdup(path) : shortest_path(path);
}

// A scene holds only the text of the kernel's main file. NULL for one that cannot be read.
static Blob *read_header(const Scene *scene, const char *path)
{
    g_auto(Error) unreadable = {0};
    bool is_file = scene->record->source && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return is_file ? source_file_read(path, LIMIT_SOURCE_BYTES, &unreadable) : NULL;
}

void findings_print(FILE *stream, const Scene *scene)
{
    const Diagnosis *diagnosis = &scene->record->diagnosis;
    for (uint32_t i = 0; i < diagnosis->finding_count; i++) {
        const Finding *finding = &diagnosis->findings[i];
        bool same_line = i && finding->symptom && finding->source.line == finding[-1].source.line;
        if (!finding->symptom) fputc('\n', stream);
        HostLine at = place_of(scene->record, finding);
        Finding placed = *finding;
        placed.source.line = at.line;
        for (const Finding *earlier = diagnosis->findings; earlier < finding && !finding->symptom; earlier++)
            if (findings_tell_one_symptom(earlier, finding)) finding_set(&placed, PART_SUMMARY, "second-mistake");
        if (!at.source) at.source = scene_source(scene, finding->source.file);
        Blob *header = at.source ? NULL : read_header(scene, at.path);
        if (header) at.source = (const char *)header->data;
        g_autofree char *path = finding_shown_path(at.path, scene->record->launch.kernel->files[0]);
        finding_print(stream, &placed, 1, path, same_line ? NULL : at.source);
        blob_release(header);
        if (!patch_follows_finding(diagnosis, i)) continue;
        fputc('\n', stream);
        patch_print(stream, &finding->patch, scene->record->launch.kernel->files[0]);
    }
}

// Byte for byte, or not at all.
static json_t *patch_json(const Patch *patch)
{
    return patch->diff && g_utf8_validate(patch->diff, -1, NULL) ? json_string(patch->diff) : json_null();
}

json_t *finding_json(const Finding *finding, const char *file)
{
    g_autofree char *summary = finding_summary(finding);
    g_autofree char *message = finding_message(finding);
    json_t *line = finding->source.line ? json_count(finding->source.line) : json_null();
    json_t *pixel =
        finding->located ? json_pack("[o,o]", json_count(finding->pixel.x), json_count(finding->pixel.y)) : json_null();
    json_t *other_line = finding->other.line ? json_count(finding->other.line) : json_null();
    const Lesson *lesson = course_lesson_on(finding);
    const char *space = finding->space == SPACE_SHARED ? "shared" : finding->space == SPACE_LOCAL ? "local" : "global";
    return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:s, s:o, s:o, s:o}", "kind",
                     kind_names[finding->kind], "severity", severity_names[finding->severity], "cause",
                     cause_names[finding->cause], "buffer", json_text_or_null(finding->buffer), "file",
                     json_text_or_null(file), "line", line, "summary", json_text(summary), "message",
                     json_text(*message ? message : summary), "fix", json_text_taken(finding_fix(finding)), "symptom",
                     finding->symptom, "pixel", pixel, "space", space, "other_line", other_line, "lesson",
                     json_text_or_null(lesson ? lesson->name : NULL), "patch", patch_json(&finding->patch));
}

json_t *findings_json(const Record *record)
{
    json_t *findings = json_array();
    for (uint32_t i = 0; i < record->diagnosis.finding_count; i++) {
        const Finding *finding = &record->diagnosis.findings[i];
        HostLine at = place_of(record, finding);
        json_t *object = finding_json(finding, at.path);
        if (at.line) json_object_set_new(object, "line", json_count(at.line));
        uint32_t buffer = finding_global_buffer(&record->launch, finding);
        json_object_set_new(object, "patch_folder", json_text_or_null(finding->patch.folder));
        json_object_set_new(object, "slice", finding->located ? json_count(finding->pixel.z) : json_null());
        json_object_set_new(object, "buffer_label", json_text_or_null(finding->buffer));
        if (buffer != NO_BUFFER)
            json_object_set_new(object, "buffer", json_text(buffer_key(&record->launch.buffers[buffer])));
        json_array_append_new(findings, object);
    }
    return findings;
}
