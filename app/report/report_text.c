#include <string.h>

#include "app/options/spelling.h"
#include "app/report/report.h"
#include "app/report/terminal.h"
#include "app/scene/lesson.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { LINE_WIDTH = 100, LABEL_WIDTH = 14, SOURCE_WIDTH = 160 };

static const Style severity_styles[SEVERITY_COUNT] = {STYLE_ERROR, STYLE_WARNING, STYLE_NOTE};

// Prose after a label, wrapped between words and indented to `indent`.
static void print_prose(FILE *stream, const char *label, int indent, Span text)
{
    const size_t room = (size_t)(LINE_WIDTH - indent);
    for (const char *at = text.start, *end = span_end(text); at < end; label = "") {
        const char *gap = (size_t)(end - at) > room ? memrchr(at, ' ', room + 1) : NULL;
        int length = (int)((gap ? gap : end) - at);
        terminal_print(stream, *label ? STYLE_STRONG : STYLE_PLAIN, "%-*s", indent, label);
        terminal_print(stream, STYLE_PLAIN, "%.*s\n", length, at);
        at += length + 1;
    }
}

static void print_row(FILE *stream, const char *label, const char *text)
{
    terminal_print(stream, *label ? STYLE_STRONG : STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    terminal_print(stream, STYLE_PLAIN, "%s\n", text);
}

static void print_source_line(FILE *stream, const char *source, uint32_t number)
{
    const char *line = source && number ? past_byte_order_mark(source) : NULL;
    for (uint32_t i = 1; line && i < number; i++) line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    if (!line) return;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    terminal_print(stream, STYLE_FAINT, "%6u | ", number);
    terminal_print(stream, STYLE_PLAIN, "%.*s%s\n", (int)MIN(length, SOURCE_WIDTH), line,
                   length > SOURCE_WIDTH ? "..." : "");
}

void finding_print(FILE *stream, const Finding *finding, const char *file, const char *source)
{
    bool named = finding->cause != CAUSE_UNKNOWN && !finding->symptom;
    terminal_print(stream, STYLE_STRONG, finding->source.line ? "%s:%u: " : "%s: ", file, finding->source.line);
    terminal_print(stream, severity_styles[finding->severity], "%s: ", severity_names[finding->severity]);
    terminal_print(stream, finding->symptom ? STYLE_PLAIN : STYLE_STRONG, "%s%s ", finding->symptom ? "and so " : "",
                   finding->fact);
    terminal_print(stream, STYLE_FAINT, "[%s%s%s]\n", kind_names[finding->kind], named ? ", " : "",
                   named ? cause_names[finding->cause] : "");
    print_source_line(stream, source, finding->source.line);
    print_prose(stream, "", 9, span_of(finding->message));
    if (!finding->symptom) print_prose(stream, "    fix:", 9, span_of(finding->fix));
}

void diagnosis_print(FILE *stream, const Scene *scene, const Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->finding_count; i++) {
        const Finding *finding = &diagnosis->findings[i];
        bool same_line = i && finding->symptom && finding->source.line == finding[-1].source.line;
        if (!finding->symptom) fputc('\n', stream);
        finding_print(stream, finding, scene->record->launch.kernel->files[finding->source.file],
                      same_line ? NULL : scene_source(scene, finding->source.file));
    }
}

DimText dim3_text(Dim3 size)
{
    DimText text;
    snprintf(text.text, sizeof text.text,
             size.z > 1   ? "(%u,%u,%u)"
             : size.y > 1 ? "(%u,%u)"
                          : "%u",
             size.x, size.y, size.z);
    return text;
}

static void print_advice(FILE *stream, const FitAdvice *advice)
{
    terminal_print(stream, STYLE_WARNING, "This launch rests on guesses, and %s with --fit, which means\n",
                   *advice->error ? "the kernel does far better" : "the kernel checks clean");
    terminal_print(stream, STYLE_PLAIN, "    %s\n", advice->options);
    if (*advice->error) terminal_print(stream, STYLE_WARNING, "An error then remains: %s.\n", advice->error);
    terminal_print(stream, STYLE_WARNING,
                   "If your host code launches it like that, add --fit and disregard what follows.\n");
}

static void print_verdict(FILE *stream, const Report *report)
{
    const Launch *launch = &report->scene->record->launch;
    const Shape *shape = &launch->buffers[report->scene->record->output].shape;
    uint32_t counts[SEVERITY_COUNT] = {0};
    for (uint32_t i = 0; i < report->scene->record->diagnosis.finding_count; i++)
        counts[report->scene->record->diagnosis.findings[i].severity]++;
    char verdict[128] = "";
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (counts[severity])
            text_append(verdict, sizeof verdict, "%s%u %s%s", severity ? ", " : "", counts[severity],
                        severity_names[severity], plural(counts[severity]));
    bool failed = counts[SEVERITY_ERROR];
    terminal_print(stream, failed ? STYLE_ERROR : STYLE_GOOD, "%s%s", failed ? "FAILED: " : "OK: no errors", verdict);
    terminal_print(stream, STYLE_PLAIN, " in %s<<<%s, %s>>>", launch->kernel->name, dim3_text(launch->grid).text,
                   dim3_text(launch->block).text);
    if (report->scene->record->output < launch->buffer_count)
        terminal_print(stream, STYLE_PLAIN, " on %ux%u %s", shape->width, shape->height, format_name(shape).text);
    fputc('\n', stream);
    if (report->advice)
        print_advice(stream, report->advice);
    else if (failed && report->scene->partly_assumed && *report->scene->assumptions)
        terminal_print(stream, STYLE_WARNING,
                       "This launch rests on guesses: `Assumed`, below, gives the option that settles each.\n");
}

// A thread's channels that one line writes share a row. Gives how many writers that took.
static size_t print_writer(FILE *stream, const Launch *launch, const Writer *writers, size_t available)
{
    ThreadPlace at = launch_place(launch, writers->thread);
    size_t count = 1;
    while (count < available && writers[count].thread == writers->thread && writers[count].line == writers->line)
        count++;
    fprintf(stream, "  block (%u,%u,%u) thread (%u,%u,%u) warp %u lane %u, line %u, channel%s", at.block.x, at.block.y,
            at.block.z, at.thread.x, at.thread.y, at.thread.z, at.warp, at.lane, writers->line, plural(count));
    for (size_t i = 0; i < count; i++) fprintf(stream, " %u", writers[i].channel);
    fputc('\n', stream);
    return count;
}

static void print_probe(FILE *stream, const Launch *launch, const Probe *probe)
{
    size_t threads = 0;
    for (size_t i = 0; i < probe->writers.count; i++)
        threads += !i || probe->writers.items[i].thread != probe->writers.items[i - 1].thread;
    fputc('\n', stream);
    terminal_print(stream, STYLE_STRONG, "Pixel (%u,%u) is written by %s%s thread%s\n", probe->x, probe->y,
                   probe->truncated ? "at least " : "", threads ? grouped(threads).text : "no",
                   plural(threads ? threads : 1));
    for (size_t i = 0; i < probe->writers.count;)
        i += print_writer(stream, launch, &probe->writers.items[i], probe->writers.count - i);
}

static void print_launch(FILE *stream, const Scene *scene)
{
    if (scene->lesson) print_row(stream, "Lesson", scene->lesson->title);
    if (*scene->options) print_row(stream, "Launch", scene->options);
    if (*scene->own_launch) print_row(stream, "File's own", scene->own_launch);
    for (const char *line = scene->assumptions, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        print_prose(stream, line == scene->assumptions ? "Assumed" : "", LABEL_WIDTH, span_between(line, end));
    }
}

static void print_indexes(FILE *stream, const Kernel *kernel, const Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->index_count; i++) {
        const Instruction *access = &kernel->instructions[diagnosis->indexes[i].instruction];
        char text[256];
        snprintf(text, sizeof text, "line %u %ss %s", access->source.line, access_word(access),
                 diagnosis->indexes[i].text);
        print_row(stream, i ? "" : "Index", text);
    }
}

static void print_traffic(FILE *stream, const char *label, const Traffic *traffic)
{
    char text[256];
    snprintf(text, sizeof text, "%s request%s, %s sector%s (%.2fx the ideal)", grouped(traffic->requests).text,
             plural(traffic->requests), grouped(traffic->sectors).text, plural(traffic->sectors),
             (double)traffic->sectors / (double)MAX(traffic->ideal_sectors, 1));
    if (traffic->requests) print_row(stream, label, text);
}

static void print_counts(FILE *stream, const Report *report)
{
    const Launch *launch = &report->scene->record->launch;
    const Trace *trace = &report->scene->record->trace;
    char text[512];
    snprintf(text, sizeof text, "%s, of which %s store nothing; traced on the %s%s",
             grouped(launch_threads(launch)).text, grouped(launch_threads(launch) - trace->tally.storing_threads).text,
             tracer_device_name(report->tracer),
             trace_is_complete(trace) ? "" : ". The launch was stopped, so all counts are partial");
    print_row(stream, "Threads", text);
    const char *label = "Written";
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        uint64_t elements = shape_elements(&launch->buffers[i].shape);
        uint64_t written = elements - trace->buffers[i].marked[MARK_UNWRITTEN].count;
        if (!written && !launch->buffers[i].must_be_filled) continue;
        snprintf(text, sizeof text, "%s of the %s elements of %s", grouped(written).text, grouped(elements).text,
                 launch->buffers[i].name);
        print_row(stream, label, text);
        label = "";
    }
    print_traffic(stream, "Loads", &trace->tally.loads);
    print_traffic(stream, "Stores", &trace->tally.stores);
}

static void print_coverage(FILE *stream, const Scene *scene)
{
    const Launch *launch = &scene->record->launch;
    bool compared = scene->record->output < launch->buffer_count && launch->buffers[scene->record->output].expected;
    char text[512];
    snprintf(text, sizeof text,
             "this one launch, for bounds, alignment, padding, unwritten and twice-written elements, "
             "races in buffers, runaway loops and traps%s",
             compared ? ", and out against --expect" : "");
    print_prose(stream, "Checked", LABEL_WIDTH, span_of(text));
    snprintf(text, sizeof text, "%s%sother sizes (--awkward), the host code%s",
             compared ? "" : "the values written (--expect), ",
             launch->kernel->shared_bytes || launch->shared_bytes ? "races in shared memory, " : "",
             scene->has_main ? ". The file has a main(): `gridlens run` traces the launches that it really makes" : "");
    print_prose(stream, "Not checked", LABEL_WIDTH, span_of(text));
}

void report_print(FILE *stream, const Report *report)
{
    print_verdict(stream, report);
    diagnosis_print(stream, report->scene, &report->scene->record->diagnosis);
    if (report->probe) print_probe(stream, &report->scene->record->launch, report->probe);
    fputc('\n', stream);
    print_launch(stream, report->scene);
    print_indexes(stream, report->scene->record->launch.kernel, &report->scene->record->diagnosis);
    print_counts(stream, report);
    if (!report->scene->record->of_program)
        print_coverage(stream, report->scene); // a whole program has its own verdict
}
