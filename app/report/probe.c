#include "app/report/probe.h"

#include "app/report/explanation_text.h"
#include "app/report/terminal.h"
#include "cuda/base/intern.h"
#include "cuda/base/text.h"
#include "cuda/checks/detail.h"

static const PixelWriter *writer_at(const Probe *probe, size_t index)
{
    return &g_array_index(probe->writers, PixelWriter, index);
}

static bool is_listed(const Probe *probe, PixelWriter writer)
{
    for (size_t i = probe->writers->len; i > 0 && writer_at(probe, i - 1)->thread == writer.thread; i--)
        if (writer_at(probe, i - 1)->channel == writer.channel && writer_at(probe, i - 1)->line == writer.line)
            return true;
    return false;
}

static void add_writers(Probe *probe, const Launch *launch, const Shape *shape, const Access *access)
{
    const Instruction *instruction = &launch->kernel->instructions[access->instruction];
    int64_t start = window_offset(access->address);
    for (uint32_t channel = 0; channel < shape->channels; channel++) {
        int64_t element =
            (int64_t)shape_offset(shape, (Position){probe->pixel.x, probe->pixel.y, probe->pixel.z, channel});
        bool covered = start < element + element_size(shape->type) && element < start + instruction->size;
        PixelWriter writer = {access->thread, channel, instruction->source.line,
                              window_address(window_of(access->address)) + (uint64_t)element};
        if (covered && !fault_drops_access(access->fault) && !is_listed(probe, writer))
            g_array_append_val(probe->writers, writer);
    }
}

static Explanation *explain_writer(const Probe *probe, const PixelWriter *writer, bool only_variables, Error *error)
{
    ExplanationQuery query = {writer->thread, writer->address, 1, writer->line, .only_variables = only_variables};
    return explainer_explain(probe->explainer, &query, NULL, error);
}

static bool explain_first_writers(Probe *probe, const Record *record, Error *error)
{
    explainer_set_launch(probe->explainer, &record->launch, &record->trace, record->source);
    if (probe->writers->len) explainer_await_compile(record->launch.kernel, NULL);
    for (size_t i = 0, count = 0; i < probe->writers->len && count < MOST_EXPLAINED; i++) {
        if (i && writer_at(probe, i)->thread == writer_at(probe, i - 1)->thread) continue;
        probe->explanations[count] = explain_writer(probe, writer_at(probe, i), false, error);
        if (!probe->explanations[count++]) return false;
    }
    return true;
}

bool probe_is_inside(const Record *record, Position pixel, Error *error)
{
    const Buffer *out = &record->launch.buffers[record->output];
    return (pixel.x < out->shape.width && pixel.y < out->shape.height && pixel.z < out->shape.depth) ||
           FAIL(error, "--probe %u,%u%s lies outside `%s`, which is %s", pixel.x, pixel.y,
                pixel.z ? intern_printf(",%u", pixel.z) : "", out->name, size_name(&out->shape).text);
}

Probe *probe_collect(const Record *record, Position pixel, Error *error)
{
    const Launch *launch = &record->launch;
    g_assert(record->traced && record->output < launch->buffer_count);
    if (!probe_is_inside(record, pixel, error)) return NULL;
    const Shape *shape = &launch->buffers[record->output].shape;
    Details details = {0};
    if (!details_of_pixel_writers(launch, &record->trace, record->output, pixel, shape->channels,
                                  &(AccessQuery){.limit = LIMIT_WRITERS}, &details, error)) {
        details_release(&details);
        return NULL;
    }
    Probe *probe = g_new(Probe, 1);
    *probe = (Probe){pixel, shape->depth > 1, g_array_new(FALSE, FALSE, sizeof(PixelWriter)), details.truncated,
                     .explainer = explainer_new()};
    for (size_t i = 0; i < details.accesses.count; i++) add_writers(probe, launch, shape, &details.accesses.items[i]);
    details_release(&details);
    if (!explain_first_writers(probe, record, error)) g_clear_pointer(&probe, probe_free);
    return probe;
}

void probe_free(Probe *probe)
{
    if (!probe) return;
    g_array_unref(probe->writers);
    for (size_t i = 0; i < MOST_EXPLAINED; i++) explanation_release(probe->explanations[i]);
    explainer_free(probe->explainer);
    g_free(probe);
}

static void print_explanations(FILE *stream, const Launch *launch, const Probe *probe)
{
    for (size_t i = 0; i < MOST_EXPLAINED && probe->explanations[i]; i++) {
        const Explanation *explanation = probe->explanations[i];
        ThreadPlace at = launch_place(launch, explanation->thread);
        fputc('\n', stream);
        terminal_print(stream, STYLE_STRONG, "What block (%u,%u,%u) thread (%u,%u,%u) does", at.block.x, at.block.y,
                       at.block.z, at.thread.x, at.thread.y, at.thread.z);
        fputs(explanation->detail == DETAIL_VARIABLES ? "  (: values filled in, > result, - skipped)\n" : "\n", stream);
        explanation_print(stream, explanation);
    }
}

static json_t *variable_json(const FocusVariable *variable)
{
    if (variable->kind == VALUE_BOOL) return json_boolean(g_ascii_tolower(*variable->value) == 't');
    if (variable->kind == VALUE_REAL) return json_real(g_ascii_strtod(variable->value, NULL));
    gint64 number;
    bool is_integer = variable->kind == VALUE_INTEGER &&
                      g_ascii_string_to_signed(variable->value, 10, INT64_MIN, INT64_MAX, &number, NULL);
    return is_integer ? json_integer(number) : json_text(variable->value);
}

// Null without debug information, and once following the writers has taken a few seconds.
static json_t *variables_json(const Probe *probe, const PixelWriter *writer)
{
    enum { MOST_WORK = 1 << 26 };
    g_auto(Error) out_of_memory = {0};
    g_autoptr(Explanation) explanation =
        explainer_work(probe->explainer) < MOST_WORK ? explain_writer(probe, writer, true, &out_of_memory) : NULL;
    if (!explanation || explanation->detail != DETAIL_VARIABLES || !explanation->has_focus) return json_null();
    json_t *object = json_object();
    for (uint32_t i = 0; i < explanation->variable_count; i++)
        json_object_set_new(object, explanation->variables[i].name, variable_json(&explanation->variables[i]));
    return object;
}

static json_t *caveat_json(const Probe *probe)
{
    g_autofree char *caveat = probe->explanations[0] ? explanation_caveat(probe->explanations[0]) : NULL;
    return json_text_or_null(caveat);
}

// A thread's channels that one line writes share a row. Gives how many writers that took.
static size_t print_writer(FILE *stream, const Launch *launch, const PixelWriter *writers, size_t available)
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

void probe_print(FILE *stream, const Launch *launch, const Probe *probe)
{
    size_t count = probe->writers->len, threads = 0;
    for (size_t i = 0; i < count; i++) threads += !i || writer_at(probe, i)->thread != writer_at(probe, i - 1)->thread;
    fputc('\n', stream);
    terminal_print(stream, STYLE_STRONG, probe->in_slice ? "Pixel (%u,%u) of slice %u" : "Pixel (%u,%u)",
                   probe->pixel.x, probe->pixel.y, probe->pixel.z);
    terminal_print(stream, STYLE_STRONG, " is written by %s%s thread%s\n", probe->truncated ? "at least " : "",
                   threads ? grouped(threads).text : "no", plural(threads ? threads : 1));
    for (size_t i = 0; i < count;) i += print_writer(stream, launch, writer_at(probe, i), count - i);
    print_explanations(stream, launch, probe);
}

json_t *probe_json(const Launch *launch, const Probe *probe)
{
    json_t *writers = json_array();
    for (size_t i = 0; i < probe->writers->len; i++) {
        const PixelWriter *writer = writer_at(probe, i);
        ThreadPlace place = launch_place(launch, writer->thread);
        json_array_append_new(writers,
                              json_pack("{s:o, s:o, s:o, s:o, s:o}", "block", json_dim3(place.block), "thread",
                                        json_dim3(place.thread), "channel", json_count(writer->channel), "line",
                                        json_count(writer->line), "variables", variables_json(probe, writer)));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:b, s:o}", "x", json_count(probe->pixel.x), "y", json_count(probe->pixel.y),
                     "z", json_count(probe->pixel.z), "writers", writers, "truncated", probe->truncated, "caveat",
                     caveat_json(probe));
}
