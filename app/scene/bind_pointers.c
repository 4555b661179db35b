// Which buffer each of a kernel's pointers gets.
#include <stdio.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/binder.h"
#include "cuda/base/text.h"

static bool can_be_buffer(const Parameter *parameter)
{
    return parameter->pointer && !strstr(parameter->type_name, "**") && !strstr(parameter->type_name, "curand");
}

static bool is_written(const Parameter *pointer)
{
    return pointer->stored || (!pointer->loaded && name_has(pointer->name, OUTPUT_WORDS));
}

// A mask is a second picture unless its size is passed too.
static bool is_filter(const Binder *binder, const Parameter *pointer)
{
    return !pointer->stored && name_has(pointer->name, FILTER_WORDS) &&
           (has(binder, MEANS_FILTER_SIDE) || !name_has(pointer->name, "mask weights"));
}

// The unbound pointer that is most like the main picture among those written, or among the rest.
static int best_pointer(const Binder *binder, bool written)
{
    int best = NONE, best_score = -1;
    for (int i = 0; i < (int)binder->kernel->parameter_count; i++) {
        const Parameter *pointer = &binder->kernel->parameters[i];
        if (!can_be_buffer(pointer) || *binder->values[i] || is_written(pointer) != written) continue;
        int score = 4 * !is_filter(binder, pointer) +
                    2 * name_has(pointer->name, written ? OUTPUT_WORDS : INPUT_WORDS) + (pointer->loaded != written);
        if (score > best_score) best = i, best_score = score;
    }
    return best;
}

// Parts that the person gave for the same buffer win over these.
static bool suppose_buffer(Binder *binder, const char *name, const char *parts, Error *error)
{
    Plan *plan = binder->plan;
    char text[256];
    snprintf(text, sizeof text, "%s%s", name, parts);
    if (!plan_buffer(plan, text, error)) return false;
    text_append_quoted(binder->added, sizeof binder->added, "--buffer");
    text_append_quoted(binder->added, sizeof binder->added, text);
    for (size_t i = 0; i < plan->request.buffers.count; i++)
        if (!plan_buffer(plan, plan->request.buffers.items[i], error)) return false;
    return true;
}

// One channel of the pointer's type, for buffers that are no pictures.
static FormatName table_format(const Parameter *pointer)
{
    Shape shape = {.type = ELEMENT_F32, .depth = 1, .channels = 1};
    element_type_of(pointer->scalar, &shape.type);
    return format_name(&shape);
}

static bool bind_filter(Binder *binder, int index, Error *error)
{
    const Parameter *pointer = &binder->kernel->parameters[index];
    const char *name = binder->values[index];
    char parts[64];
    size_t side = 3 + 2 * plan_dial(binder->plan, DIAL_FILTER, has(binder, MEANS_FILTER_SIDE) ? 1 : 4);
    snprintf(parts, sizeof parts, ":%s:%zux%zu:pitch=none:fill=1", table_format(pointer).text, side, side);
    if (pointer->scalar >= TYPE_F16) text_append(parts, sizeof parts, ".0/%zu", side * side);
    plan_assume(binder->plan,
                "%s is a %zux%zu box filter: --buffer %s:WxH:fill=A,B,... gives it another size and weights", name,
                side, side, name);
    return suppose_buffer(binder, name, parts, error);
}

static bool bind_other_pointer(Binder *binder, int index, Error *error)
{
    const Parameter *pointer = &binder->kernel->parameters[index];
    char *name = binder->values[index];
    bool usable = *pointer->name && strlen(pointer->name) < NAME_CAPACITY && !strchr(pointer->name, '$') &&
                  launch_buffer_named(&binder->plan->scene->record->launch, pointer->name) == NO_BUFFER;
    if (usable)
        snprintf(name, NAME_CAPACITY, "%s", pointer->name);
    else
        snprintf(name, NAME_CAPACITY, "buffer%d", index + 1);
    if (is_filter(binder, pointer)) return bind_filter(binder, index, error);
    if (!is_written(pointer))
        plan_assume(binder->plan, "%s is another copy of the image: --buffer %s:WxH:fill=... changes it", name, name);
    return suppose_buffer(binder, name, is_written(pointer) ? "" : ":fill=image", error);
}

bool bind_pointers(Binder *binder, Error *error)
{
    const Kernel *kernel = binder->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *pointer = &kernel->parameters[i];
        uint32_t declared = launch_buffer_named(&binder->plan->scene->record->launch, pointer->name);
        if (pointer->pointer && declared != NO_BUFFER && declared > BUFFER_OUT)
            snprintf(binder->values[i], NAME_CAPACITY, "%s", pointer->name);
    }
    if ((binder->output = best_pointer(binder, true)) != NONE) snprintf(binder->values[binder->output], 4, "out");
    binder->input = best_pointer(binder, false);
    if (binder->input != NONE && binder->output != NONE && kernel->parameters[binder->output].loaded &&
        is_filter(binder, &kernel->parameters[binder->input]))
        binder->input = NONE; // filtering in place
    if (binder->input != NONE) snprintf(binder->values[binder->input], 3, "in");
    for (int i = 0; i < (int)kernel->parameter_count; i++) {
        if (!can_be_buffer(&kernel->parameters[i])) continue;
        if (!*binder->values[i] && !bind_other_pointer(binder, i, error)) return false;
        if (i != binder->input && is_filter(binder, &kernel->parameters[i])) binder->filter = i;
    }
    bool in_place = binder->input == NONE && binder->output != NONE && kernel->parameters[binder->output].loaded;
    return !in_place || suppose_buffer(binder, "out", ":fill=image", error);
}
