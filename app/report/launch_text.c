#include "app/report/launch_text.h"

#include <string.h>

#include "app/report/coverage.h"
#include "app/report/findings.h"
#include "app/report/sizes.h"
#include "app/report/terminal.h"
#include "app/report/wording.h"
#include "app/scene/lesson.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { LABEL_WIDTH = 14, LONGEST_NAME = 60, LEADING_ASSUMPTIONS = 3 };

G_GNUC_PRINTF(3, 4) static void print_row(FILE *stream, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(stream, *label ? STYLE_STRONG : STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    terminal_print(stream, STYLE_PLAIN, "%s\n", text);
}

static char *dim3_text(const char *type, Dim3 size)
{
    if (size.z > 1) return g_strdup_printf("%s(%u, %u, %u)", type, size.x, size.y, size.z);
    return size.y > 1 ? g_strdup_printf("%s(%u, %u)", type, size.x, size.y) : g_strdup_printf("%u", size.x);
}

// As C++ has it: "<<<dim3(38, 24), dim3(16, 16)>>>", or "<<<4, 256>>>". Free it.
static char *launch_extents_text(const Launch *launch)
{
    bool is_python = launch->kernel->language == LANGUAGE_PYTHON;
    g_autofree char *grid = dim3_text(is_python ? "" : "dim3", launch->grid);
    g_autofree char *block = dim3_text(is_python ? "" : "dim3", launch->block);
    return g_strdup_printf(is_python ? "[%s, %s]" : "<<<%s, %s>>>", grid, block);
}

int kernel_brief_length(const Kernel *kernel)
{
    return (int)(strlen(kernel->name) > LONGEST_NAME ? strcspn(kernel->name, "<") : strlen(kernel->name));
}

char *launch_summary_text(const Record *record)
{
    const Launch *launch = &record->launch;
    g_autofree char *extents = launch_extents_text(launch);
    GString *text = g_string_new_len(launch->kernel->name, kernel_brief_length(launch->kernel));
    g_string_append(text, extents);
    if (record->made_at.line) g_string_append_printf(text, " on line %u", record->made_at.line);
    const char *joint = " writes";
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Buffer *buffer = &launch->buffers[i];
        if (!(tally_written(&record->trace.tally) >> i & 1)) continue;
        g_string_append_printf(text, "%s %s (%s %s%s)", joint, buffer->name, size_name(&buffer->shape).text,
                               format_name(&buffer->shape).text,
                               record->program.assumed >> i & 1 ? ", shape assumed" : "");
        joint = ",";
    }
    const Finding *first = record->diagnosis.findings;
    if (record->diagnosis.finding_count)
        g_string_append_printf(text, ": %s, %s", severity_names[first->severity],
                               first->cause == CAUSE_UNKNOWN ? kind_names[first->kind] : cause_names[first->cause]);
    else
        g_string_append(text, ": ok");
    if (record->trace.fallback) g_string_append_printf(text, " (traced on the CPU: %s)", record->trace.fallback);
    return g_string_free(text, FALSE);
}

static const Buffer *output_of(const Record *record)
{
    return record->output < record->launch.buffer_count ? &record->launch.buffers[record->output] : NULL;
}

static void print_advice(FILE *stream, const FitAdvice *advice)
{
    if (!advice->is_clean) return;
    g_autofree char *extents = launch_extents_text(&advice->fitted.record->launch);
    const Buffer *output = output_of(advice->fitted.record);
    g_autofree char *size = output ? g_strconcat(" on ", size_name(&output->shape).text, NULL) : g_strdup("");
    g_autofree char *text = g_strdup_printf(
        "the mistake may be in the file's launch: the kernel has no error with the one that --fit finds, %s%s", extents,
        size);
    terminal_prose(stream, "Note", LABEL_WIDTH, text);
}

// The weightiest come first, and are shown with the verdict. The others stand beside the launch.
static void print_assumptions(FILE *stream, const Scene *scene, bool leading)
{
    g_auto(GStrv) lines = g_strsplit(scene->assumptions, "\n", 0);
    for (size_t i = 0; lines[i]; i++)
        if ((i < LEADING_ASSUMPTIONS) == leading)
            terminal_prose(stream, leading ? "Assumed" : "Also assumed", LABEL_WIDTH, lines[i]);
}

static void print_surer_way(FILE *stream, const Scene *scene)
{
    if (!scene->suits_run) return;
    terminal_prose(stream, "Note", LABEL_WIDTH,
                   "the file has a main(), which was not run: `gridlens run` checks the launches that it really makes");
}

static void print_heading(FILE *stream, Verdict verdict, const Report *report)
{
    const Scene *scene = report->scene;
    const Buffer *output = output_of(scene->record);
    g_autofree char *extents = launch_extents_text(&scene->record->launch);
    g_autofree char *condition = size_condition_text(scene->record);
    verdict_print(stream, verdict);
    terminal_print(stream, STYLE_PLAIN, " in %s%s", scene->record->launch.kernel->name, extents);
    if (output)
        terminal_print(stream, STYLE_PLAIN, " on %s %s", size_name(&output->shape).text,
                       format_name(&output->shape).text);
    fputc('\n', stream);
    if (condition) {
        g_autofree char *sentence = g_strconcat("the kernel is free of errors ", condition, NULL);
        terminal_prose(stream, "Condition", LABEL_WIDTH, sentence);
    }
    print_assumptions(stream, scene, true);
    if (report->advice) print_advice(stream, report->advice);
    if (!report->is_one_of_several) print_surer_way(stream, scene);
}

static void print_launch(FILE *stream, const Scene *scene)
{
    if (scene->lesson) print_row(stream, "Lesson", "%s", scene->lesson->title);
    if (*scene->options) print_row(stream, "Launch", "%s", scene->options);
    if (*scene->own_launch) print_row(stream, "File's own", "%s", scene->own_launch);
    print_assumptions(stream, scene, false);
}

static void print_indexes(FILE *stream, const Record *record)
{
    for (uint32_t i = 0; i < record->diagnosis.index_count; i++) {
        const ObservedIndex *index = &record->diagnosis.indexes[i];
        const Instruction *access = &record->launch.kernel->instructions[index->instruction];
        g_autofree char *text = observed_index_text(index);
        print_row(stream, i ? "" : "Index", "line %u %ss %s", access->source.line, access_word(access), text);
    }
}

static void print_traffic(FILE *stream, const char *label, const Traffic *traffic)
{
    if (!traffic->requests) return;
    print_row(stream, label, "%s request%s, %s sector%s (%.2fx the ideal)", grouped(traffic->requests).text,
              plural(traffic->requests), grouped(traffic->sectors).text, plural(traffic->sectors),
              (double)traffic->sectors / (double)MAX(traffic->ideal_sectors, 1));
}

static void print_shared_traffic(FILE *stream, const char *label, const SharedTraffic *traffic)
{
    if (!traffic->requests) return;
    print_row(stream, label, "%s request%s, %s wavefront%s (%.2fx the ideal)", grouped(traffic->requests).text,
              plural(traffic->requests), grouped(traffic->wavefronts).text, plural(traffic->wavefronts),
              (double)traffic->wavefronts / (double)traffic->ideal_wavefronts);
}

static void print_counts(FILE *stream, const Record *record)
{
    const Launch *launch = &record->launch;
    const Trace *trace = &record->trace;
    print_row(stream, "Threads", "%s, of which %s store nothing; traced on the %s%s",
              grouped(launch_threads(launch)).text, grouped(launch_threads(launch) - trace->tally.storing_threads).text,
              trace->gpu ? trace->gpu : "CPU",
              trace_is_complete(trace) ? "" : ". The launch was stopped, so all counts are partial");
    if (trace->fallback) terminal_prose(stream, "GPU not used", LABEL_WIDTH, trace->fallback);
    const char *label = "Written";
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        uint64_t elements = shape_elements(&launch->buffers[i].shape);
        uint64_t written = trace->buffers[i].written.count;
        if (!written && !launch->buffers[i].must_be_filled) continue;
        print_row(stream, label, "%s of the %s elements of `%s`", grouped(written).text, grouped(elements).text,
                  launch->buffers[i].name);
        label = "";
    }
    print_traffic(stream, "Loads", &trace->tally.loads);
    print_traffic(stream, "Stores", &trace->tally.stores);
    print_shared_traffic(stream, "Shared loads", &trace->shared_loads);
    print_shared_traffic(stream, "Shared stores", &trace->shared_stores);
}

static void print_coverage(FILE *stream, const Scene *scene)
{
    g_autofree char *checked = coverage_checked(scene->record);
    g_autofree char *unchecked = coverage_not_checked(scene->record);
    terminal_prose(stream, "Checked", LABEL_WIDTH, checked);
    terminal_prose(stream, "Not checked", LABEL_WIDTH, unchecked);
}

void report_print_for_file(FILE *stream, const Scene *scene)
{
    g_autofree char *unchecked = coverage_not_checked(scene->record);
    g_autofree char *all = g_strconcat(unchecked, ", and how the kernels work together", NULL);
    terminal_prose(stream, "Not checked", LABEL_WIDTH, all);
    print_surer_way(stream, scene);
    terminal_prose(stream, "More", LABEL_WIDTH,
                   "--entry NAME reports on one kernel in full, with its launch and all that was assumed");
}

void report_print(FILE *stream, Verdict verdict, const Report *report)
{
    const Record *record = report->scene->record;
    print_heading(stream, verdict, report);
    if (report->before_findings && fflush(stream) == 0) report->before_findings(report->context);
    findings_print(stream, report->scene);
    if (report->probe) probe_print(stream, &record->launch, report->probe);
    fputc('\n', stream);
    print_launch(stream, report->scene);
    print_indexes(stream, record);
    print_counts(stream, record);
    g_autofree char *sizes = sizes_tried_text(record);
    if (sizes) terminal_prose(stream, "Sizes", LABEL_WIDTH, sizes);
    // A whole program, or a file of several kernels, says this once.
    if (!record->of_program && !report->is_one_of_several) print_coverage(stream, report->scene);
}
