#include "app/view/model/launch_numbers.h"

#include <float.h>
#include <inttypes.h>

#include "app/options/spelling.h"
#include "cuda/base/half.h"
#include "cuda/base/intern.h"
#include "cuda/base/text.h"
#include "cuda/launch/expression.h"
#include "cuda/launch/pointer_fields.h"

enum { AXES = 3, MOST_BLOCK_THREADS = 1024 };

static const struct {
    const char *names[AXES];
    uint32_t most[AXES];
} sides[LAUNCH_ARGUMENT] = {
    {{"gridDim.x", "gridDim.y", "gridDim.z"}, {INT32_MAX, UINT16_MAX, UINT16_MAX}},
    {{"blockDim.x", "blockDim.y", "blockDim.z"}, {1024, 1024, 64}},
    {{"size.w", "size.h", "size.d"}, {LIMIT_SIDE, LIMIT_SIDE, LIMIT_SIDE}},
};

static Dim3 present_sides(const Scene *scene, LaunchNumberKind kind)
{
    const Record *record = scene->record;
    if (kind != LAUNCH_SIZE) return kind == LAUNCH_GRID ? record->launch.grid : record->launch.block;
    if (scene->settled.width) return (Dim3){scene->settled.width, scene->settled.height, MAX(scene->settled.depth, 1)};
    const Shape *shape = &record->launch.buffers[record->output].shape;
    return (Dim3){shape->width, shape_picture_height(shape), shape->depth};
}

static void add_sides(GArray *numbers, const Scene *scene, LaunchNumberKind kind, bool with_third)
{
    Dim3 size = present_sides(scene, kind);
    for (uint32_t axis = 0; axis < (with_third || size.z > 1 ? AXES : 2); axis++) {
        LaunchNumber number = {
            kind, axis, sides[kind].names[axis], dim3_side(size, axis), 1, .most = sides[kind].most[axis]};
        if (kind == LAUNCH_BLOCK)
            number.most = fmin(number.most, floor(MOST_BLOCK_THREADS * number.value / (double)dim3_volume(size)));
        g_snprintf(number.text, sizeof number.text, "%u", dim3_side(size, axis));
        g_array_append_val(numbers, number);
    }
}

static double real_argument(PtxType type, uint64_t bits)
{
    union {
        uint64_t bits;
        double f64;
        float f32;
    } value = {type == TYPE_BF16 ? bits << 16 : bits};
    return type == TYPE_F64 ? value.f64 : type == TYPE_F16 ? half_value((uint16_t)bits) : value.f32;
}

static void add_argument(GArray *numbers, const Launch *launch, uint32_t index)
{
    const Parameter *field = &launch->kernel->fields[index];
    PtxType type = field->scalar;
    if (field->pointer || type == TYPE_NONE || !*field->name || field->size != ptx_types[type].size) return;
    bool is_of_array = launch->kernel->language == LANGUAGE_PYTHON &&
                       (g_str_has_suffix(field->name, ".size") || strstr(field->name, ".itemsize") ||
                        strstr(field->name, ".shape[") || strstr(field->name, ".strides["));
    if (is_of_array) return; // Numba passes these, and the user does not
    uint64_t bits = launch_field_bits(launch, field);
    LaunchNumber number = {LAUNCH_ARGUMENT, index, field->name, .is_real = type_is_float(type)};
    if (number.is_real) {
        number.value = real_argument(type, bits);
        number.most = type == TYPE_F64 ? DBL_MAX : type == TYPE_F16 ? 65504 : FLT_MAX;
        number.least = -number.most;
        g_strlcpy(number.text, shortest_real(number.value, type != TYPE_F64).text, sizeof number.text);
    } else if (type_is_signed(type)) {
        int64_t value = (int64_t)type_extend(bits, type);
        number.value = (double)value;
        number.least = -ldexp(1, (int)type_bits(type) - 1);
        number.most = -number.least - 1;
        g_snprintf(number.text, sizeof number.text, "%" PRId64, value);
    } else {
        number.value = (double)bits;
        number.most = ldexp(1, (int)type_bits(type)) - 1;
        g_snprintf(number.text, sizeof number.text, "%" PRIu64, bits);
    }
    if (strstr(field->type_name, "bool")) {
        number.least = 0;
        number.most = 1;
    }
    g_array_append_val(numbers, number);
}

GArray *launch_numbers(const Scene *scene)
{
    const Launch *launch = &scene->record->launch;
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(LaunchNumber));
    bool has_depth = present_sides(scene, LAUNCH_SIZE).z > 1;
    for (LaunchNumberKind kind = 0; kind < LAUNCH_ARGUMENT; kind++) add_sides(numbers, scene, kind, has_depth);
    for (uint32_t i = 0; i < launch->kernel->field_count && !scene->builtin; i++) add_argument(numbers, launch, i);
    return numbers;
}

void launch_number_step(const LaunchNumber *number, int steps, char text[NUMBER_TEXT_BYTES])
{
    double from = isfinite(number->value) ? number->value : 0;
    double step = !number->is_real ? 1 : from == 0 ? 0.1 : pow(10, floor(log10(fabs(from)) + 1e-6) - 1);
    double value = clamp((round(from / step) + steps) * step, number->least, number->most);
    g_snprintf(text, NUMBER_TEXT_BYTES, number->is_real ? "%.6g" : "%.0f", value + 0.0);
    if (!steps) g_strlcpy(text, number->text, NUMBER_TEXT_BYTES);
}

// Only a constant can be checked here. An expression such as w / 2 is left to the build, which knows its names.
static bool check_value(const LaunchNumber *number, const char *text, bool must_be_constant, double *value,
                        Error *error)
{
    Number read;
    g_auto(Error) unknown = {0};
    if (!expression_evaluate(text, NULL, &read, &unknown))
        return !must_be_constant || FAIL(error, "%s takes a whole number, and '%s' is not one", number->name, text);
    *value = read.real;
    if (!number->is_real && read.real != floor(read.real))
        return FAIL(error, "%s takes a whole number, and %s is not one", number->name, text);
    if (read.real >= number->least && read.real <= number->most) return true;
    return FAIL(error,
                number->is_real ? "%s must be from %g to %g, and %s is not"
                                : "%s must be from %.0f to %.0f, and %s is not",
                number->name, number->least, number->most, text);
}

// Gives the sides as numbers, and as texts for the grid, which takes expressions too.
static bool read_sides(const LaunchNumber *first, const char *text, Dim3 *size, GString *spelt, Error *error)
{
    Dim3 typed;
    g_auto(Error) other_form = {0};
    g_autofree char *listed = g_strdup(text);
    if (parse_dim3(text, &typed, &other_form)) g_strdelimit(listed, "xX", ',');
    g_autofree ExpressionList *list = g_new(ExpressionList, 1);
    if (!expression_split_vector(listed, list, error)) return false;
    if (first->index + list->count > AXES)
        return FAIL(error, "there are only three sides, and '%s' goes past them", text);

    LaunchNumberKind kind = first->kind;
    uint32_t *values[AXES] = {&size->x, &size->y, &size->z};
    for (uint32_t axis = 0; axis < AXES; axis++) {
        bool is_typed = axis >= first->index && axis - first->index < list->count;
        const char *item = is_typed ? list->items[axis - first->index] : NULL;
        LaunchNumber side = {.name = sides[kind].names[axis], .least = 1, .most = sides[kind].most[axis]};
        double value = *values[axis];
        if (item && !check_value(&side, item, kind != LAUNCH_GRID, &value, error)) return false;
        *values[axis] = (uint32_t)value;
        if (item)
            g_string_append_printf(spelt, "%s%s", axis ? "," : "", item);
        else if (axis < 2 || size->z > 1)
            g_string_append_printf(spelt, "%s%u", axis ? "," : "", *values[axis]);
    }
    return true;
}

static bool block_fits(const Scene *scene, Dim3 block, Error *error)
{
    g_autofree Launch *launch = g_memdup2(&scene->record->launch, sizeof *launch);
    launch->block = block;
    return launch_fits_cuda(launch, error);
}

// The request's own block and size come first, since the scene may lag behind it.
static bool set_sides(const Scene *scene, const LaunchNumber *number, const char *text, Request *request, Error *error)
{
    Dim3 size = present_sides(scene, number->kind);
    if (number->kind == LAUNCH_BLOCK && request->block.x) size = request->block;
    if (number->kind == LAUNCH_SIZE && request->width) size = (Dim3){request->width, request->height, size.z};
    g_autoptr(GString) spelt = g_string_new(NULL);
    if (!read_sides(number, text, &size, spelt, error)) return false;
    if (number->kind == LAUNCH_BLOCK && !block_fits(scene, size, error)) return false;
    if (number->kind == LAUNCH_GRID) request->grid = intern_text(spelt->str);
    if (number->kind == LAUNCH_BLOCK) request->block = size;
    if (number->kind != LAUNCH_SIZE) return true;
    request->width = size.x;
    request->height = size.y;
    request->depth = size.z > 1 || scene->settled.depth ? size.z : 0;
    return true;
}

static const char *argument_named(const NamedArguments *named, const char *name)
{
    for (size_t i = named->count; i--;)
        if (strcmp(named->items[i].name, name) == 0) return named->items[i].value;
    return NULL;
}

// `value` is NULL to leave it to the file or to inference.
static bool set_argument(NamedArguments *named, const char *name, const char *value, Error *error)
{
    NamedArguments kept = {0};
    for (size_t i = 0; i < named->count; i++)
        if (strcmp(named->items[i].name, name) != 0) kept.items[kept.count++] = named->items[i];
    if (value) {
        if (kept.count == LIMIT_REPEATS) return FAIL(error, "at most %d arguments can be set by name", LIMIT_REPEATS);
        kept.items[kept.count].name = intern_text(name);
        kept.items[kept.count++].value = intern_text(value);
    }
    *named = kept;
    return true;
}

static bool restore(const LaunchNumber *number, const Request *original, Request *request, Error *error)
{
    switch (number->kind) {
    case LAUNCH_GRID: request->grid = original->grid; break;
    case LAUNCH_BLOCK: request->block = original->block; break;
    case LAUNCH_SIZE:
        request->width = original->width;
        request->height = original->height;
        request->depth = original->depth;
        break;
    case LAUNCH_ARGUMENT:
        return set_argument(&request->named_arguments, number->name,
                            argument_named(&original->named_arguments, number->name), error);
    }
    return true;
}

bool launch_number_set(const Scene *scene, const LaunchNumber *number, const char *text, const Request *original,
                       Request *request, Error *error)
{
    if (!text[strspn(text, " ")]) return restore(number, original, request, error);
    if (number->kind != LAUNCH_ARGUMENT) return set_sides(scene, number, text, request, error);
    g_autofree ExpressionList *list = g_new(ExpressionList, 1);
    if (!expression_split(text, list, error)) return false;
    if (list->count != 1) return FAIL(error, "%s takes one number, and '%s' is several", number->name, text);
    double value;
    return check_value(number, text, false, &value, error) &&
           set_argument(&request->named_arguments, number->name, text, error);
}
