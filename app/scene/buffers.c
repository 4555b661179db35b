// Which buffers a launch has, and their shapes.
#include <stdio.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/plan.h"

bool plan_buffer(Plan *plan, const char *text, Error *error)
{
    Launch *launch = &plan->scene->record->launch;
    BufferSpec said = {0};
    if (!buffer_spec_parse(text, &said, error)) return false;
    uint32_t index = launch_buffer_named(launch, said.name);
    if (index == NO_BUFFER) {
        if (launch->buffer_count == LIMIT_BUFFERS)
            return FAIL(error, "the buffers are past the limit of %d", LIMIT_BUFFERS);
        index = launch->buffer_count++;
        launch->buffers[index] = (Buffer){.window = FIRST_BUFFER_WINDOW + index, .must_be_filled = index == BUFFER_OUT};
        memcpy(launch->buffers[index].name, said.name, sizeof said.name);
    }
    BufferSpec *spec = &plan->specs[index];
    if (!buffer_spec_parse(text, spec, error)) return false;
    if (fill_names_file(said.fill))
        snprintf(spec->fill, sizeof spec->fill, "%s", plan_path(plan, text, said.fill).text);
    return true;
}

bool declare_buffers(Plan *plan, Error *error)
{
    const Builtin *builtin = plan->scene->builtin;
    // The embedded picture would be nearly black beside one of 16 bits.
    const char *other = plan->base.type == ELEMENT_U16 ? "other:fill=image" : "other:fill=sample";
    if (!plan_buffer(plan, "in", error) || !plan_buffer(plan, "out", error) ||
        (builtin && builtin->two_inputs && !plan_buffer(plan, other, error)))
        return false;
    for (size_t i = 0; i < plan->request.buffers.count; i++)
        if (!plan_buffer(plan, plan->request.buffers.items[i], error)) return false;
    return true;
}

// The format that a pointer names, with 0 channels where it is to single numbers. False for void or a struct.
static bool format_of_pointer(const Parameter *pointer, ElementType *type, uint32_t *channels)
{
    if (!pointer || pointer->scalar == TYPE_NONE) return false;
    uint32_t size = ptx_types[pointer->scalar].size;
    if (!element_type_of(pointer->scalar, type))
        *type = pointer->scalar == TYPE_F16X2 ? ELEMENT_F16 : size > 2 ? ELEMENT_U32 : ELEMENT_U16;
    uint32_t elements = pointer->count * size / element_size(*type);
    *channels = elements > 1 ? MIN(elements, 4) : 0;
    return true;
}

bool pointer_tells_channels(const Parameter *pointer)
{
    ElementType type;
    uint32_t channels;
    return format_of_pointer(pointer, &type, &channels) && channels;
}

const Parameter *plan_pointer_to(const Plan *plan, uint32_t buffer)
{
    const Kernel *kernel = plan->scene->record->launch.kernel;
    for (uint32_t i = 0; kernel && i < kernel->parameter_count; i++)
        if (kernel->parameters[i].pointer && strcmp(*plan_argument(plan, i), plan->specs[buffer].name) == 0)
            return &kernel->parameters[i];
    return NULL;
}

// For a pointer that does not tell them. Setting 0 keeps the image's; the rest pair what is read with what is written.
static uint32_t channels_behind(Plan *plan, const Parameter *pointer, uint32_t of_image, bool beside_vectors)
{
    static const uint32_t counts[] = {1, 3, 4};
    const size_t choices = COUNT_OF(counts), setting = plan_dial(plan, DIAL_CHANNELS, 1 + choices * choices);
    if (!setting) return beside_vectors || (plan_fits(plan) && plan->traits.of_numbers) ? 1 : of_image;
    if (pointer->stored) return counts[(setting - 1) % choices];
    return plan->traits.follows_image ? of_image : counts[(setting - 1) / choices];
}

// Where no option gives a buffer's format, its pointer gives the type. A kernel that has uchar4* for one picture would
// not have unsigned char* for another of four channels, so there a plain pointer means one.
static void take_formats_from_pointers(Plan *plan)
{
    Scene *scene = plan->scene;
    const Parameter *pointers[LIMIT_BUFFERS] = {0};
    for (uint32_t i = 0; i < scene->record->launch.buffer_count; i++) pointers[i] = plan_pointer_to(plan, i);
    bool has_vectors = pointer_tells_channels(pointers[BUFFER_IN]) || pointer_tells_channels(pointers[BUFFER_OUT]);
    const Shape image = plan->base;
    for (uint32_t i = 0; i < scene->record->launch.buffer_count; i++) {
        if (!pointers[i]) continue;
        Shape shape = image;
        bool typed = format_of_pointer(pointers[i], &shape.type, &shape.channels), plain = !typed || !shape.channels;
        if (!typed && plan_dial(plan, DIAL_TYPE, 2)) shape.type = ELEMENT_F32;
        if (plain) shape.channels = channels_behind(plan, pointers[i], image.channels, typed && has_vectors);
        if (i == (pointers[BUFFER_IN] ? BUFFER_IN : BUFFER_OUT)) plan->base = shape;
        BufferSpec *spec = &plan->specs[i];
        if (spec->channels) continue;
        spec->type = shape.type, spec->channels = shape.channels;
        scene->assumed_channels |= i <= BUFFER_OUT && plain;
    }
}

// Under --fit, an added buffer that is filled from an array is that array: resizing would change its numbers.
static bool take_shape_from_array(Plan *plan, BufferSpec *spec, Error *error)
{
    if (!fill_names_file(spec->fill) || *spec->size || !plan_fits(plan)) return true;
    const Image *array = cache_image(plan->cache, spec->fill, error);
    if (!array || !array->is_array) return array;
    snprintf(spec->size, sizeof spec->size, "%u,%u", array->shape.width, array->shape.height);
    if (spec->channels) return true;
    uint32_t named;
    if (!format_of_pointer(plan_pointer_to(plan, (uint32_t)(spec - plan->specs)), &spec->type, &named))
        spec->type = array->shape.type;
    spec->channels = array->shape.channels;
    return true;
}

// On demand, since one buffer's size may be given by another's.
static bool shape_buffer(Plan *plan, uint32_t index, Error *error)
{
    if (plan->states[index] == SHAPE_KNOWN) return true;
    if (plan->states[index] == SHAPE_PENDING) return FAIL(error, "it depends on itself");
    plan->states[index] = SHAPE_PENDING;
    Shape *shape = &plan->scene->record->launch.buffers[index].shape;
    Scope scope = plan_scope(plan);
    *shape = plan->base;
    if (!buffer_spec_apply(&plan->specs[index], plan->request.pitch, &scope, shape, error)) return false;
    plan->states[index] = SHAPE_KNOWN;
    return true;
}

bool shape_buffers(Plan *plan, Error *error)
{
    const Request *request = &plan->request;
    uint32_t count = plan->scene->record->launch.buffer_count;
    if (request->width) plan->base.width = request->width, plan->base.height = request->height;
    if (request->has_layout) plan->base.layout = request->layout;
    for (uint32_t i = BUFFER_OUT + 1; i < count; i++)
        if (!take_shape_from_array(plan, &plan->specs[i], error)) return false;
    if (request->has_format)
        plan->base.type = request->type, plan->base.channels = request->channels;
    else
        take_formats_from_pointers(plan);
    for (uint32_t i = 0; i < count; i++)
        if (!shape_buffer(plan, i, error)) return false;
    return true;
}

static bool look_up_member(Plan *plan, const char *name, const char *dot, int64_t *value, Error *error)
{
    static const char *const members[] = {"w", "h", "c", "pitch"};
    char owner[NAME_CAPACITY];
    snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
    uint32_t buffer = find_buffer(&plan->scene->record->launch, owner, error);
    size_t member;
    if (buffer == NO_BUFFER || !shape_buffer(plan, buffer, error) ||
        !parse_name(dot + 1, "member", NAMES(members, COUNT_OF(members)), &member, error))
        return false;
    const Shape *shape = &plan->scene->record->launch.buffers[buffer].shape;
    const int64_t values[] = {shape->width, shape->height, shape->channels, (int64_t)shape_pitch(shape)};
    *value = values[member];
    return true;
}

static bool look_up(void *context, const char *name, int64_t *value, Error *error)
{
    Plan *plan = context;
    const Shape *base = &plan->base;
    Dim3 block = plan->scene->record->launch.block;
    // The longer names are those of host code, from which expressions get pasted.
    const struct {
        const char *names[3];
        uint32_t value;
    } known[] = {
        {{"w", "width", "cols"}, base->width},      {{"h", "height", "rows"}, base->height},
        {{"c", "channels", "c"}, base->channels},   {{"bx", "blockDim.x", "block.x"}, block.x},
        {{"by", "blockDim.y", "block.y"}, block.y}, {{"bz", "blockDim.z", "block.z"}, block.z},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (size_t j = 0; j < COUNT_OF(known[i].names); j++)
            if (strcasecmp(name, known[i].names[j]) == 0) {
                *value = known[i].value;
                return true;
            }
    const char *dot = strchr(name, '.');
    if (dot) return look_up_member(plan, name, dot, value, error);
    if (launch_buffer_named(&plan->scene->record->launch, name) != NO_BUFFER)
        return FAIL(error, "%s is a buffer, and a number is needed", name);
    return FAIL(error,
                "'%s' has no value. Put a number there, or use w h c bx by bz, or a buffer's NAME.w, .h, .c or "
                ".pitch",
                name);
}

Scope plan_scope(Plan *plan)
{
    return (Scope){look_up, plan};
}
