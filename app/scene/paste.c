// A plan as options that give the same launch again. Expressions stay as they were, so they follow a changed --size.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/lesson.h"
#include "app/scene/plan.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

__attribute__((format(printf, 3, 4))) static void add(Scene *scene, const char *option, const char *format, ...)
{
    char value[sizeof scene->options];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    text_append_quoted(scene->options, sizeof scene->options, option);
    text_append_quoted(scene->options, sizeof scene->options, value);
}

static void add_path(Scene *scene, const char *path)
{
    if (path) text_append_quoted(scene->files, sizeof scene->files, path_beside(*path == '-' ? "./" : "", path).text);
}

typedef struct {
    char text[32];
} Spelt;

static Spelt spell_pitch(uint64_t pitch)
{
    Spelt spelt;
    snprintf(spelt.text, sizeof spelt.text,
             pitch == PITCH_AUTO     ? "auto"
             : pitch == PITCH_PACKED ? "none"
                                     : "%" PRIu64,
             pitch);
    return spelt;
}

// With the fewest digits that read back the same.
static Spelt spell_real(double real, bool single)
{
    Spelt spelt;
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(spelt.text, sizeof spelt.text, "%.*g", digits, real);
        if ((single ? strtof(spelt.text, NULL) : strtod(spelt.text, NULL)) == real) break;
    }
    return spelt;
}

static void add_kernel(const Plan *plan)
{
    Scene *scene = plan->scene;
    const Request *request = &plan->request;
    const BuiltinChoice *choice = &scene->choice;
    if (scene->lesson) add(scene, "--lesson", "%s", scene->lesson->name);
    if (scene->lesson && request->lesson_fixed) text_append_quoted(scene->options, sizeof scene->options, "--fixed");
    if (!scene->builtin) {
        if (plan->entry_count > 1) add(scene, "--entry", "%s", request->entry);
        for (size_t i = 0; i < request->include_folders.count; i++)
            add(scene, "-I", "%s", request->include_folders.items[i]);
        for (size_t i = 0; i < request->definitions.count; i++) add(scene, "-D", "%s", request->definitions.items[i]);
        return;
    }
    add(scene, "--kernel", "%s", scene->builtin->name);
    if (choice->mapping) add(scene, "--mapping", "%s", mapping_names[choice->mapping]);
    if (choice->unguarded) add(scene, "--guard", "off");
    if (choice->stride) add(scene, "--stride", "%s", stride_names[choice->stride]);
    if (choice->seconds > 0) add(scene, "--time", "%s", spell_real(choice->seconds, true).text);
}

static bool said_by_file(const Plan *plan, const char *name)
{
    const Words *buffers = &plan->directives.request.buffers;
    for (size_t i = 0; i < buffers->count; i++)
        if (strcspn(buffers->items[i], ":") == strlen(name) && strncmp(buffers->items[i], name, strlen(name)) == 0)
            return true;
    return false;
}

static void add_buffer(const Plan *plan, uint32_t index)
{
    const BufferSpec *spec = &plan->specs[index];
    const Shape *shape = &plan->scene->record->launch.buffers[index].shape;
    char parts[sizeof *spec + 64] = "";
    bool own_format = shape->type != plan->base.type || shape->channels != plan->base.channels;
    if (own_format || (spec->channels && (said_by_file(plan, spec->name) || fill_names_file(spec->fill))))
        text_append(parts, sizeof parts, ":%s", format_name(shape).text);
    if (spec->size[strspn(spec->size, "0123456789,")])
        text_append(parts, sizeof parts, ":size=%s", spec->size);
    else if (*spec->size)
        text_append(parts, sizeof parts, ":%ux%u", shape->width, shape->height);
    if (spec->has_layout) text_append(parts, sizeof parts, ":%s", layout_names[spec->layout]);
    if (spec->pitch) text_append(parts, sizeof parts, ":pitch=%s", spell_pitch(spec->pitch).text);
    if (*spec->fill) text_append(parts, sizeof parts, ":fill=%s", spec->fill);
    if (*parts || index > BUFFER_OUT) add(plan->scene, "--buffer", "%s%s", spec->name, parts);
}

static void add_data(const Plan *plan)
{
    Scene *scene = plan->scene;
    const Request *request = &plan->request;
    const Shape *base = &plan->base;
    add(scene, "--size", "%ux%u", base->width, base->height);
    add(scene, "--format", "%s", format_name(base).text);
    if (base->layout || request->has_layout) add(scene, "--layout", "%s", layout_names[base->layout]);
    if (request->pitch) add(scene, "--pitch", "%s", spell_pitch(request->pitch).text);
    for (uint32_t i = 0; i < scene->record->launch.buffer_count; i++) add_buffer(plan, i);
    for (size_t i = 0; i < request->constants.count; i++) {
        Constant constant = plan_constant(plan, request->constants.items[i]);
        add(scene, "--constant", "%s=%s%s%s", constant.name, constant.type, *constant.type ? ":" : "", constant.fill);
    }
    if (request->expect_path)
        add(scene, "--expect", "%s", plan_path(plan, request->expect_path, request->expect_path).text);
    if (request->tolerance > 0 || request->has_tolerance)
        add(scene, "--tolerance", "%s", spell_real(request->tolerance, false).text);
}

void write_paste(Plan *plan)
{
    Scene *scene = plan->scene;
    const Request *request = &plan->request;
    Dim3 block = scene->record->launch.block;
    add_path(scene, request->image_path);
    add_path(scene, request->kernel_path);
    add_kernel(plan);
    add_data(plan);
    add(scene, "--block", block.z > 1 ? "%u,%u,%u" : block.y > 1 ? "%u,%u" : "%u", block.x, block.y, block.z);
    if (request->grid) add(scene, "--grid", "%s", request->grid);
    if (!scene->builtin) add(scene, "--args", "%s", request->arguments);
    if (request->shared) add(scene, "--shared", "%s", request->shared);
    if (request->step_limit) add(scene, "--max-steps", "%" PRIu64, request->step_limit);
}
