// What buffers and variables hold when a launch starts, and what `out` should hold when it ends.
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "app/options/directives.h"
#include "app/options/spelling.h"
#include "app/scene/plan.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { RAMP_PERIOD = 251 };

// One period of a fill, as elements.
typedef struct {
    _Alignas(double) uint8_t bytes[LIMIT_LIST_ITEMS * sizeof(double)];
    size_t count;
} Pattern;

// By its extension, so that "2.5" and "1.0f/9" are numbers whatever files exist.
bool fill_names_file(const char *fill)
{
    const char *dot = strrchr(fill, '.');
    if (!dot || !isalpha((unsigned char)dot[1]) || !isalpha((unsigned char)dot[2])) return false;
    return !strpbrk(dot, ",/");
}

static bool read_pattern(const char *fill, ElementType type, Pattern *pattern, Error *error)
{
    static const char *const keywords[] = {"image", "sample", "zero", "ramp"};
    size_t size = element_size(type);
    if (strcasecmp(fill, "ramp") == 0) {
        for (pattern->count = 0; pattern->count < RAMP_PERIOD; pattern->count++) // as bits, i8 holds it too
            element_store(size == 1 ? ELEMENT_U8 : type, pattern->bytes + pattern->count * size,
                          (double)pattern->count);
        return true;
    }
    ExpressionList list;
    if (!expression_split_vector(strcasecmp(fill, "zero") == 0 ? "0" : fill, &list, error)) return false;
    for (pattern->count = 0; pattern->count < list.count; pattern->count++) {
        Number number;
        if (expression_evaluate(list.items[pattern->count], NULL, &number, error)) {
            element_store(type, pattern->bytes + pattern->count * size, number.real);
            continue;
        }
        const char *nearest = nearest_name(fill, NAMES(keywords, COUNT_OF(keywords)));
        if (nearest) return FAIL(error, "there is no fill named '%s'. Did you mean '%s'?", fill, nearest);
        return FAIL(error, "%s. A fill is image, zero, ramp, numbers, or a file's name with its extension",
                    error->text);
    }
    return list.count || FAIL(error, "the list is empty");
}

// The pattern repeats in the order (y, x, channel), whatever the layout.
static void repeat_pattern(const Pattern *pattern, const Shape *shape, uint8_t *bytes)
{
    size_t size = element_size(shape->type), length = shape_line_bytes(shape) / size;
    uint64_t row = (uint64_t)shape->width * shape->channels, lines = shape_lines(shape);
    uint64_t along = shape->layout == LAYOUT_ROWS ? 1 : shape->layout == LAYOUT_COLS ? row : shape->channels;
    size_t step = along % pattern->count, period = MIN(length, pattern->count);
#pragma omp parallel for if (shape_bytes(shape) > 1 << 22)
    for (uint64_t line = 0; line < lines; line++) {
        Position first = shape_position_in_line(shape, (uint32_t)line, 0);
        size_t index = (first.y * row + (uint64_t)first.x * shape->channels + first.channel) % pattern->count;
        uint8_t *start = bytes + line * shape_pitch(shape);
        for (size_t i = 0; i < period; i++, index = (index + step) % pattern->count)
            memcpy(start + i * size, pattern->bytes + index * size, size);
        for (size_t done = period; done < length; done *= 2)
            memcpy(start + done * size, start, MIN(done, length - done) * size);
    }
}

static Blob *make_pattern(const char *fill, const Shape *shape, Error *error)
{
    Pattern pattern;
    if (!read_pattern(fill, shape->type, &pattern, error)) return NULL;
    if (strchr(fill, ',') && pattern.count > shape_elements(shape)) {
        error_set(error, "the list has %zu values, and there is room for %s", pattern.count,
                  grouped(shape_elements(shape)).text);
        return NULL;
    }
    Blob *blob = blob_create(shape_bytes(shape), error);
    if (blob) repeat_pattern(&pattern, shape, blob->data);
    return blob;
}

static Blob *make_sample(const Shape *shape, Error *error)
{
    Image sample;
    if (!image_sample(shape->width, shape->height, &sample, error)) return NULL;
    Blob *blob = image_convert(&sample, shape, error);
    image_release(&sample);
    return blob;
}

// From `image`, or if that is NULL from `fill`. The blob is the caller's to release.
static Blob *contents_from(Plan *plan, const Image *image, const char *fill, const Shape *shape, Error *error)
{
    const uint64_t facts[] = {shape->type,   shape->layout,   shape->width,
                              shape->height, shape->channels, shape_pitch(shape)};
    CacheKey key = image ? key_with_number(0, image->pixels->id) : key_with_text(0, fill);
    for (size_t i = 0; i < COUNT_OF(facts); i++) key = key_with_number(key, facts[i]);
    Blob *blob = cache_find(plan->cache, CACHED_CONTENTS, key);
    if (blob) return blob_retain(blob);
    if (image)
        blob = image_convert(image, shape, error);
    else
        blob = strcasecmp(fill, "sample") == 0 ? make_sample(shape, error) : make_pattern(fill, shape, error);
    return blob_retain(cache_keep(plan->cache, CACHED_CONTENTS, key, blob, error));
}

static Blob *fill_contents(Plan *plan, const char *fill, const Shape *shape, Error *error)
{
    bool of_image = strcasecmp(fill, "image") == 0;
    const Image *image = of_image && plan->request.fit.stage != FIT_TRIAL ? plan->image : NULL;
    if (fill_names_file(fill) && !(image = cache_image(plan->cache, fill, error))) return NULL;
    if (image && image->is_array && (image->shape.width != shape->width || image->shape.height != shape->height))
        plan_assume(plan, "%s is resized from %ux%u to %ux%u: --size or --buffer NAME:WxH keeps it as it is",
                    of_image ? plan->request.image_path : fill, image->shape.width, image->shape.height, shape->width,
                    shape->height);
    return contents_from(plan, image, of_image ? "sample" : fill, shape, error);
}

static bool fill_buffer(Plan *plan, uint32_t index, Error *error)
{
    Buffer *buffer = &plan->scene->record->launch.buffers[index];
    const char *fill = plan->specs[index].fill;
    if (!*fill) fill = index == BUFFER_IN ? "image" : "zero";
    if (strcasecmp(fill, "zero") == 0) return true;
    buffer->contents = fill_contents(plan, fill, &buffer->shape, error);
    return buffer->contents || FAIL(error, "filling %s: %s", buffer->name, error->text);
}

static bool load_expected(Plan *plan, Error *error)
{
    Buffer *out = &plan->scene->record->launch.buffers[BUFFER_OUT];
    Path path = plan_path(plan, plan->request.expect_path, plan->request.expect_path);
    const Image *image = cache_image(plan->cache, path.text, error);
    if (!image) return false;
    const Shape *shape = &image->shape;
    bool resized = shape->width != out->shape.width || shape->height != out->shape.height;
    if (resized && plan->size_overridden && directives_hold(&plan->directives, plan->request.expect_path)) {
        plan_assume(plan, "the file's --expect is left out, since it is for %ux%u", shape->width, shape->height);
        plan->request.expect_path = NULL;
        return true;
    }
    if (resized || (image->is_array && shape->channels != out->shape.channels))
        return FAIL(error, "%s is %ux%u %s, and out is %ux%u %s: they must be the same size", path.text, shape->width,
                    shape->height, format_name(shape).text, out->shape.width, out->shape.height,
                    format_name(&out->shape).text);
    // An array's numbers are compared as they are. A picture has only levels, which mean what they would in `out`.
    out->expected_type = image->is_array ? shape->type : out->shape.type;
    Shape reference = shape_retyped(&out->shape, out->expected_type);
    out->expected = contents_from(plan, image, "", &reference, error);
    return out->expected;
}

static bool find_variable(const Kernel *kernel, const char *name, uint32_t *variable, Error *error)
{
    const char *names[256];
    uint32_t indexes[COUNT_OF(names)];
    size_t count = 0, found;
    for (uint32_t i = 0; i < kernel->variable_count && count < COUNT_OF(names); i++) {
        const Variable *candidate = &kernel->variables[i];
        if ((candidate->space == SPACE_CONST || candidate->space == SPACE_GLOBAL) && *candidate->name != '$')
            indexes[count] = i, names[count++] = candidate->name;
    }
    if (!parse_name(name, "__constant__ or __device__ variable", NAMES(names, count), &found, error)) return false;
    *variable = indexes[found];
    return true;
}

// A list or a file is shorter than the variable if it likes, as an initialiser may be; anything else fills it.
static bool shape_for_variable(Plan *plan, const char *fill, uint64_t room, Shape *shape, Error *error)
{
    ExpressionList list;
    if (fill_names_file(fill)) {
        const Image *image = cache_image(plan->cache, fill, error);
        if (!image) return false;
        shape->width = image->shape.width, shape->height = image->shape.height, shape->channels = image->shape.channels;
    } else {
        if (!expression_split_vector(fill, &list, error)) return false;
        shape->width = (uint32_t)(list.count > 1 ? list.count : MIN(MAX(room, 1), LIMIT_SIDE));
    }
    shape_lay_out(shape, 0);
    return shape_elements(shape) <= room || FAIL(error, "that is %s values, and there is room for %s",
                                                 grouped(shape_elements(shape)).text, grouped(room).text);
}

static bool fill_variable(Plan *plan, const char *option, Error *error)
{
    Launch *launch = &plan->scene->record->launch;
    Constant constant = plan_constant(plan, option);
    uint32_t index;
    if (!find_variable(launch->kernel, constant.name, &index, error)) return false;
    const Variable *variable = &launch->kernel->variables[index];
    if (!*constant.type && !variable->typed)
        return FAIL(error, "its type cannot be told. Give one, as in %s=f32:%.80s", constant.name, constant.fill);
    Shape shape = {.type = variable->element_type, .height = 1, .depth = 1, .channels = 1};
    uint32_t ignored;
    if (*constant.type && !parse_format(constant.type, &shape.type, &ignored, error)) return false;
    if (!shape_for_variable(plan, constant.fill, variable->size / element_size(shape.type), &shape, error))
        return false;
    Blob *contents = fill_contents(plan, constant.fill, &shape, error);
    if (contents) launch->variables[launch->variable_count++] = (VariableContents){index, contents};
    return contents;
}

Constant plan_constant(const Plan *plan, const char *option)
{
    Constant constant = {0};
    const char *fill = option + strcspn(option, "=");
    snprintf(constant.name, sizeof constant.name, "%.*s", (int)(fill - option), option);
    fill += *fill == '=';
    size_t type_length = strcspn(fill, ":/.");
    if (fill[type_length] == ':') {
        snprintf(constant.type, sizeof constant.type, "%.*s", (int)type_length, fill);
        fill += type_length + 1;
    }
    snprintf(constant.fill, sizeof constant.fill, "%s",
             fill_names_file(fill) ? plan_path(plan, option, fill).text : fill);
    return constant;
}

// Memory is only promised, not given, until it is touched: without this the kernel's out-of-memory killer would answer.
static bool buffers_fit_memory(const Launch *launch, Error *error)
{
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), bytes = 0;
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0) memory = MIN(memory, (double)cap.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &cap) == 0) memory = MIN(memory, (double)cap.rlim_cur);
    for (uint32_t i = 0; i < launch->buffer_count; i++) bytes += (double)shape_bytes(&launch->buffers[i].shape);
    return bytes <= memory || FAIL(error,
                                   "the buffers would take %.1f GiB, and the memory here has a limit of "
                                   "%.1f GiB: use a smaller --size",
                                   bytes / (1 << 30), memory / (1 << 30));
}

bool make_contents(Plan *plan, Error *error)
{
    _Static_assert(LIMIT_REPEATS <= LAUNCH_MAX_VARIABLES, "a launch has room for every --constant");
    const Words *constants = &plan->request.constants;
    if (!buffers_fit_memory(&plan->scene->record->launch, error)) return false;
    for (size_t i = 0; i < constants->count; i++)
        if (!fill_variable(plan, constants->items[i], error))
            return FAIL(error, "--constant '%.200s': %s", constants->items[i], error->text);
    if (plan->request.fit.stage == FIT_TRIAL) plan->request.expect_path = NULL;
    if (plan->request.expect_path && !load_expected(plan, error)) return FAIL(error, "--expect: %s", error->text);
    for (uint32_t i = 0; i < plan->scene->record->launch.buffer_count; i++)
        if (!fill_buffer(plan, i, error)) return false;
    return true;
}
