#include "app/scene/fills.h"

#include <string.h>

#include "app/image/convert.h"
#include "app/image/sample.h"
#include "app/options/spelling.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { RAMP_PERIOD = 251 };

// One period of a fill, as elements.
typedef struct {
    _Alignas(double) uint8_t bytes[LIMIT_LIST_ITEMS * sizeof(double)];
    size_t count;
} FillPeriod;

bool fill_names_file(const char *fill)
{
    const char *dot = strrchr(fill, '.');
    if (!dot || !g_ascii_isalpha(dot[1]) || !g_ascii_isalpha(dot[2])) return false;
    return !strpbrk(dot, ",/");
}

static bool read_pattern(const char *fill, ElementType type, FillPeriod *pattern, Error *error)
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
static void repeat_pattern(const FillPeriod *pattern, const Shape *shape, uint8_t *bytes)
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
    FillPeriod pattern;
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

static GString *key_of_shape(const Shape *shape)
{
    const uint64_t facts[] = {shape->type,  shape->layout,   shape->width,      shape->height,
                              shape->depth, shape->channels, shape_pitch(shape)};
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(facts); i++) cache_key_add_number(key, facts[i]);
    return key;
}

static Blob *keep_contents(Plan *plan, const GString *key, Blob *contents)
{
    if (contents) scene_cache_keep_blob(plan->cache, CACHED_CONTENTS, key, contents);
    return blob_retain(contents);
}

Blob *plan_convert_image(Plan *plan, const Image *image, const Shape *shape, Error *error)
{
    g_autoptr(GString) key = key_of_shape(shape);
    cache_key_add_number(key, image->pixels->id);
    Blob *kept = scene_cache_find(plan->cache, CACHED_CONTENTS, key);
    return kept ? blob_retain(kept) : keep_contents(plan, key, image_convert(image, shape, error));
}

static Blob *generate(Plan *plan, const char *fill, const Shape *shape, Error *error)
{
    g_autoptr(GString) key = key_of_shape(shape);
    cache_key_add_text(key, fill);
    Blob *kept = scene_cache_find(plan->cache, CACHED_CONTENTS, key);
    if (kept) return blob_retain(kept);
    bool is_sample = strcasecmp(fill, "sample") == 0;
    return keep_contents(plan, key, is_sample ? make_sample(shape, error) : make_pattern(fill, shape, error));
}

static Blob *fill_from_file(Plan *plan, const char *path, const Image *image, const Shape *shape, Error *error)
{
    const Shape *own = &image->shape;
    if (image->is_array && (own->width != shape->width || own->height != shape->height))
        assumptions_add(plan->assumptions, (Assumption){ASSUMED_RESIZED_ARRAY, .from = {own->width, own->height},
                                                        .to = {shape->width, shape->height}, .text = path});
    return plan_convert_image(plan, image, shape, error);
}

Blob *plan_fill(Plan *plan, const char *fill, const Shape *shape, Error *error)
{
    if (fill_names_file(fill)) {
        const Image *image = scene_cache_image(plan->cache, fill, error);
        return image ? fill_from_file(plan, fill, image, shape, error) : NULL;
    }
    if (strcasecmp(fill, "image") != 0) return generate(plan, fill, shape, error);
    // A trial is small, and a large picture is slow to shrink.
    if (!plan->image || plan->request.fit.stage == FIT_TRIAL) return generate(plan, "sample", shape, error);
    return fill_from_file(plan, plan->request.image_path, plan->image, shape, error);
}
