// Nothing is decided here. What was inferred is spelt as the options that a person would type for it, so that it takes
// the same road as theirs, and the line to paste gives the same launch.
#include "app/scene/inference.h"
#include "app/scene/constants.h"
#include "cuda/ir/kernel_info.h"

#include <string.h>

#include "app/scene/arguments.h"
#include "app/scene/buffers.h"
#include "app/scene/given.h"
#include "cuda/base/intern.h"

// With commas between them, and without the 1s at the end past the first `least`. NULL if there are none.
static const char *spell_sides(const Formula *const sides[AXIS_COUNT], uint32_t least)
{
    if (!sides[0]) return NULL;
    uint32_t count = AXIS_COUNT;
    while (count > least && (!sides[count - 1] || sides[count - 1] == formula_integer(1))) count--;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", sides[i] ? formula_text(sides[i]) : "1");
    return intern_text(text->str);
}

static const char *spell_fill(const InferredBuffer *buffer)
{
    switch (buffer->fill) {
    case INFERRED_IMAGE: return "image";
    case INFERRED_ZEROS: return "zero";
    case INFERRED_FLAGS: return "index%2";
    case INFERRED_ONES: return "1";
    case INFERRED_AVERAGE: return intern_printf("1.0/%u", buffer->taps);
    case INFERRED_NO_FILL: break;
    }
    return NULL;
}

// NULL where it is not known.
static const char *spell_field(const Kernel *kernel, const InferredLaunch *inferred, uint32_t field)
{
    if (!kernel->fields[field].pointer) return formula_text(inferred->numbers[field]);
    return inferred->passed[field] == NO_BUFFER ? NULL : inferred->buffers[inferred->passed[field]].name;
}

static const char *name_of_field(const Kernel *kernel, uint32_t field)
{
    const Parameter *own = &kernel->fields[field];
    return *own->name ? own->name : intern_printf("argument%u", own->parameter + 1);
}

// An unknown one stands as its name in capitals.
static const char *spell_arguments(const Kernel *kernel, const InferredLaunch *inferred)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        const Parameter *field = &kernel->fields[i], *parameter = &kernel->parameters[field->parameter];
        bool is_first = !i || field[-1].parameter != field->parameter;
        bool is_last = i + 1 == kernel->field_count || field[1].parameter != field->parameter;
        bool has_braces = !is_first || !is_last || (!parameter->pointer && parameter->scalar == TYPE_NONE);
        const char *value = spell_field(kernel, inferred, i);
        char *capitals = g_ascii_strup(name_of_field(kernel, i), -1);
        g_string_append_printf(text, "%s%s%s%s", i ? "," : "", has_braces && is_first ? "{" : "",
                               value ? value : capitals, has_braces && is_last ? "}" : "");
        g_free(capitals);
    }
    return intern_text(text->str);
}

static bool arguments_are_known(const Plan *plan, const InferredLaunch *inferred, Error *error)
{
    const Kernel *kernel = plan->launch->kernel;
    g_autoptr(GString) unknown = g_string_new(NULL);
    for (uint32_t i = 0; i < kernel->field_count; i++)
        if (!spell_field(kernel, inferred, i))
            g_string_append_printf(unknown, "%s%s", unknown->len ? ", " : "", name_of_field(kernel, i));
    if (!unknown->len) return true;
    error_set(error, "cannot tell what to pass for %s in\n    ", unknown->str);
    error_append_signature(error, kernel);
    if (*plan->own_launch) error_append(error, "\nThe file launches it as\n    %s", plan->own_launch);
    error_append(error, "\nAdd this to the command, with values in place of the words in capitals:\n    ");
    for (uint32_t i = BUFFER_OUT + 1; i < inferred->buffer_count; i++)
        error_append(error, "--buffer %s ", inferred->buffers[i].name);
    error_append(error, "--args '%s'", spell_arguments(kernel, inferred));
    return false;
}

bool plan_infer(Plan *plan, const TrialMaker *trials, Error *error)
{
    Request *request = &plan->request;
    if (!plan_is_stated(plan) && !plan_take_array_shapes(plan, error)) return false;
    if (!plan_gather_given(plan, &plan->given, error)) return false;
    Blob *kept = plan->scene->inferred = blob_create(sizeof(InferredLaunch), error);
    if (!kept) return false;
    InferredLaunch *inferred = (void *)kept->data;
    plan->inferred = inferred;
    if (request->inferred && request->inferred->kernel_id == plan->launch->kernel->id) {
        *inferred = *request->inferred;
        return true;
    }
    g_autoptr(GArray) assumptions = g_array_new(FALSE, FALSE, sizeof(Assumption));
    if (!infer_launch(&plan->given, trials, assumptions, inferred, error)) return false;
    g_array_prepend_vals(plan->assumptions, assumptions->data, assumptions->len);
    return request->arguments || arguments_are_known(plan, inferred, error);
}

static void complete_buffer(const Plan *plan, BufferOption *option, const InferredBuffer *buffer)
{
    const Request *request = &plan->request;
    if (!option->channels && !request->has_format && buffer->pointer != NO_FIELD) {
        option->type = buffer->format.type;
        option->channels = buffer->format.channels;
    }
    const char *size = spell_sides(buffer->size, 2), *usual = request->depth > 1 ? "w,h,d" : "w,h";
    if (!option->size && size && strcmp(size, usual) != 0 && buffer->pointer != NO_FIELD) option->size = size;
    Layout layout = buffer->has_planes ? LAYOUT_PLANES : LAYOUT_ROWS;
    if (!option->has_layout && !request->has_layout && size && layout != plan->base.layout &&
        plan->base.layout != LAYOUT_COLS) {
        option->has_layout = true;
        option->layout = layout;
    }
    if (buffer->trial_pitch) option->pitch = buffer->trial_pitch;
    if (!option->pitch && !request->pitch && buffer->is_padded) option->pitch = PITCH_AUTO;
    if (!option->pitch && request->pitch && buffer->is_table) option->pitch = PITCH_PACKED;
    if (!option->fill) option->fill = spell_fill(buffer);
    if (buffer->is_normalised && !option->sampling.choices[SAMPLING_COORDINATES])
        sampling_option_read("normalised", &option->sampling);
}

// NAME=VALUE overrides an argument that the file's lines give.
static bool override_arguments(Plan *plan, Error *error)
{
    const Kernel *kernel = plan->launch->kernel;
    Request *request = &plan->request;
    if (!request->named_arguments.count) return true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < request->named_arguments.count; i++) {
        const char *name = request->named_arguments.items[i].name;
        if (!plan_set_field_argument(plan, named_number_field(kernel, name, error),
                                     request->named_arguments.items[i].value))
            return FAIL(error,
                        "--args: %s cannot be changed alone, since the list does not give each member of its struct: "
                        "give the whole list",
                        name);
    }
    for (size_t i = 0; i < plan->arguments.count; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", plan->arguments.items[i]);
    request->arguments = intern_text(text->str);
    return true;
}

// Zeros would switch off every read that a mask guards, and make a weighted mean 0 / 0. Integers may be offsets.
static void fill_constant_tables(Plan *plan)
{
    const Kernel *kernel = plan->launch->kernel;
    Words *constants = &plan->request.constants;
    for (uint32_t i = 0; i < kernel->variable_count && constants->count < LIMIT_REPEATS; i++) {
        const Variable *table = &kernel->variables[i];
        if (table->space != SPACE_CONST || table->initial_size || !table->typed || !kernel_names(kernel, table))
            continue;
        uint64_t count = table->size / element_size(table->element_type);
        bool is_mask = table->element_type == ELEMENT_U8, is_given = false;
        for (size_t k = 0; k < constants->count; k++)
            is_given |= strcmp(plan_constant(plan, constants->items[k]).name, table->name) == 0;
        if (is_given || count < 2 ||
            !(is_mask || table->element_type == ELEMENT_F32 || table->element_type == ELEMENT_F64))
            continue;
        constants->items[constants->count++] = intern_printf("%s=%.4g", table->name, is_mask ? 1 : 1 / (double)count);
        assumptions_add(plan->assumptions, (Assumption){ASSUMED_EVEN_CONSTANT, .variable = i});
    }
}

bool plan_apply_inference(Plan *plan, Error *error)
{
    Request *request = &plan->request;
    const InferredLaunch *inferred = plan->inferred;
    if (inferred->size.x && (!request->width || request->is_trial)) {
        request->width = inferred->size.x;
        request->height = inferred->size.y;
    }
    if (!request->depth || request->is_trial) request->depth = inferred->size.x ? inferred->size.z : request->depth;
    plan->base.type = inferred->format.type;
    plan->base.channels = inferred->format.channels;
    for (uint32_t i = 0; i < inferred->buffer_count; i++) {
        if (i == plan->launch->buffer_count) plan_add_buffer(plan, inferred->buffers[i].name);
        complete_buffer(plan, &plan->buffers[i], &inferred->buffers[i]);
    }
    plan->launch->buffers[BUFFER_OUT].must_be_filled = !inferred->has_no_output;
    if (inferred->size.x) fill_constant_tables(plan);
    if (!request->block.x) request->block = inferred->block;
    if (!request->grid) request->grid = spell_sides(inferred->grid, 1);
    if (!request->shared) request->shared = formula_text(inferred->shared);
    if (request->arguments) return override_arguments(plan, error);
    request->arguments = spell_arguments(plan->launch->kernel, inferred);
    return plan_split_arguments(plan, error);
}
