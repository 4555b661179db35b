#include "app/options/buffer_spec.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/options/spelling.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

static bool copy_trimmed(char *copy, size_t capacity, const char *text, size_t length, Error *error)
{
    while (length && isspace((unsigned char)*text)) text++, length--;
    while (length && isspace((unsigned char)text[length - 1])) length--;
    if (!length) return FAIL(error, "a part is empty");
    if (length >= capacity) return FAIL(error, "'%.20s...' is past the limit of %zu bytes", text, capacity - 1);
    snprintf(copy, capacity, "%.*s", (int)length, text);
    return true;
}

// What follows "key=", or NULL.
static const char *value_of(const char *part, const char *key)
{
    if (strncasecmp(part, key, strlen(key)) != 0) return NULL;
    part += strlen(key);
    part += strspn(part, " ");
    return *part == '=' ? part + 1 + strspn(part + 1, " ") : NULL;
}

static bool parse_part(const char *part, BufferSpec *spec, Error *error)
{
    const char *value;
    uint32_t width, height;
    size_t layout;
    if ((value = value_of(part, "fill")))
        return copy_trimmed(spec->fill, sizeof spec->fill, value, strlen(value), error);
    if ((value = value_of(part, "pitch"))) return parse_pitch(value, &spec->pitch, error);
    value = value_of(part, "size");
    if (parse_size(value ? value : part, &width, &height, error)) {
        snprintf(spec->size, sizeof spec->size, "%u,%u", width, height);
        return true;
    }
    if (value) return copy_trimmed(spec->size, sizeof spec->size, value, strlen(value), error);
    if (isdigit((unsigned char)*part)) return false;
    if (parse_format(part, &spec->type, &spec->channels, error)) return true;
    if (!parse_name(part, "layout", NAMES(layout_names, LAYOUT_COUNT), &layout, error))
        return FAIL(error,
                    "'%.80s' is none of: a format (f32, u8x3), WxH, size=EXPR,EXPR, a layout (rows, cols, planes), "
                    "pitch=, fill=",
                    part);
    spec->has_layout = true, spec->layout = (Layout)layout;
    return true;
}

static bool parse_parts(const char *text, BufferSpec *spec, Error *error)
{
    size_t length = strcspn(text, ":");
    if (!copy_trimmed(spec->name, sizeof spec->name, text, length, error)) return false;
    for (const char *letter = spec->name; *letter; letter++)
        if (*letter != '_' && !(letter == spec->name ? isalpha : isalnum)((unsigned char)*letter))
            return FAIL(error, "expected a name as in C and then parts after colons, such as gain:f32:fill=0.5");
    char part[sizeof spec->fill + sizeof "fill="];
    for (text += length; *text; text += length) {
        length = strcspn(++text, ":");
        if (!copy_trimmed(part, sizeof part, text, length, error) || !parse_part(part, spec, error)) return false;
    }
    return true;
}

bool buffer_spec_parse(const char *text, BufferSpec *spec, Error *error)
{
    return parse_parts(text, spec, error) || FAIL(error, "--buffer '%.200s': %s", text, error->text);
}

static bool evaluate_size(const char *text, const Scope *scope, Shape *shape, Error *error)
{
    ExpressionList list;
    if (!expression_split_vector(text, &list, error)) return false;
    if (list.count != 2) return FAIL(error, "expected a width and a height, such as size=w/2,h/2");
    uint32_t *const sides[] = {&shape->width, &shape->height};
    for (size_t i = 0; i < 2; i++) {
        Number side;
        if (!expression_evaluate(list.items[i], scope, &side, error)) return false;
        if (!(side.real >= 1 && side.real <= LIMIT_SIDE))
            return FAIL(error, "'%s' is %.0f, and a side must be from 1 to the limit of %s", list.items[i], side.real,
                        grouped(LIMIT_SIDE).text);
        *sides[i] = (uint32_t)side.real;
    }
    return true;
}

bool buffer_spec_apply(const BufferSpec *spec, uint64_t pitch, const Scope *scope, Shape *shape, Error *error)
{
    if (*spec->size && !evaluate_size(spec->size, scope, shape, error))
        return FAIL(error, "the size of %s: %s", spec->name, error->text);
    if (spec->channels) shape->type = spec->type, shape->channels = spec->channels;
    if (spec->has_layout) shape->layout = spec->layout;
    if (spec->pitch) pitch = spec->pitch;
    bool in_bytes = pitch && pitch != PITCH_AUTO && pitch != PITCH_PACKED;
    shape_lay_out(shape,
                  in_bytes ? pitch : round_up(shape_line_bytes(shape), pitch == PITCH_AUTO ? AUTO_PITCH_STEP : 1));
    return shape_validate(shape, spec->name, error);
}
