#include "app/scene/program.h"

#include <stdio.h>
#include <stdlib.h>

#include "app/options/spelling.h"
#include "cuda/base/text.h"

static void add_options(Scene *scene, const char *flag, const Words *values)
{
    for (size_t i = 0; i < values->count; i++) {
        text_append_quoted(scene->options, sizeof scene->options, flag);
        text_append_quoted(scene->options, sizeof scene->options, values->items[i]);
    }
}

static void spell_command(const Record *record, const Options *options, Scene *scene)
{
    for (size_t i = 0; i < options->programs.count; i++)
        text_append_quoted(scene->files, sizeof scene->files, options->programs.items[i]);
    snprintf(scene->options, sizeof scene->options, "--launch %llu", (unsigned long long)record->number);
    add_options(scene, "-I", &options->request.include_folders);
    add_options(scene, "-D", &options->request.definitions);
    add_options(scene, "-L", &options->library_folders);
    add_options(scene, "-l", &options->libraries);
    add_options(scene, "--buffer", &options->request.buffers);
}

void record_scene(Record *record, const Options *options, Scene *scene)
{
    *scene = (Scene){.record = record_retain(record)};
    spell_command(record, options, scene);
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        const Buffer *buffer = &record->launch.buffers[i];
        if (record->program.assumed >> i & 1)
            text_append(scene->assumptions, sizeof scene->assumptions, "%s%s is %ux%u %s",
                        *scene->assumptions ? ", " : "", buffer->name, buffer->shape.width, buffer->shape.height,
                        format_name(&buffer->shape).text);
    }
    if (*scene->assumptions)
        text_append(scene->assumptions, sizeof scene->assumptions, " (--buffer NAME:WxH settles it)");
}

Record *recording_launch(const Recording *recording, uint64_t number, Error *error)
{
    for (size_t i = 0; i < recording->records->len; i++)
        if (recording_record(recording, i)->number == number) return recording_record(recording, i);
    error_set(error, "--launch %llu: the program made %s launch%s", (unsigned long long)number,
              grouped(recording->launches).text, recording->launches == 1 ? "" : "es");
    return NULL;
}

bool record_can_be_shown(const Record *record)
{
    return record->viewable && record->launch.buffer_count;
}

static bool check_showable(const Recording *recording, uint64_t wanted, size_t count, Error *error)
{
    const Record *record = wanted ? recording_launch(recording, wanted, error) : NULL;
    if (wanted && !record) return false;
    if (record && !record_can_be_shown(record))
        return FAIL(error, "that launch, of %s, uses no buffer to show", record->launch.kernel->name);
    return count || FAIL(error, "there is nothing to show: %s. `gridlens run --check` reports all the same",
                         recording->launches ? "no launch uses a buffer on the device" : "the program made no launch");
}

bool recording_first_shown(const Recording *recording, uint64_t wanted, size_t *index, Error *error)
{
    size_t count = 0;
    bool chosen = false;
    for (size_t i = 0; i < recording->records->len; i++) {
        const Record *record = recording_record(recording, i);
        if (!record_can_be_shown(record)) continue;
        bool suits = wanted ? record->number == wanted : diagnosis_has_error(&record->diagnosis);
        if (!count++ || (suits && !chosen)) *index = i;
        chosen |= suits;
    }
    return check_showable(recording, wanted, count, error);
}
