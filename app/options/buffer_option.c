#include "app/options/buffer_option.h"

#include <string.h>

#include "app/options/spelling.h"
#include "cuda/base/intern.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

static bool require_text(const char *text, Error *error)
{
    return *text || FAIL(error, "a part is empty");
}

static bool keep_text(char *text, const char **kept, Error *error)
{
    if (!require_text(g_strstrip(text), error)) return false;
    *kept = intern_text(text);
    return true;
}

// What follows "key=", or NULL.
static char *value_of(char *part, const char *key)
{
    if (g_ascii_strncasecmp(part, key, strlen(key)) != 0) return NULL;
    part += strlen(key);
    part += strspn(part, " ");
    return *part == '=' ? part + 1 + strspn(part + 1, " ") : NULL;
}

static bool read_part(char *part, BufferOption *option, Error *error)
{
    if (!require_text(g_strstrip(part), error)) return false;
    char *fill = value_of(part, "fill"), *pitch = value_of(part, "pitch"), *size = value_of(part, "size");
    if (fill) return keep_text(fill, &option->fill, error);
    if (pitch) return parse_pitch(pitch, &option->pitch, error);
    uint32_t width, height;
    if (parse_size(size ? size : part, &width, &height, error)) {
        option->size = intern_printf("%u,%u", width, height);
        return true;
    }
    if (size) return keep_text(size, &option->size, error);
    if (g_ascii_isdigit(*part)) return false; // it was meant as a size, and the error says what is wrong with that
    if (parse_format(part, &option->type, &option->channels, error)) return true;
    size_t layout;
    if (!parse_name(part, "layout", NAMES(layout_names, LAYOUT_COUNT), &layout, error))
        return FAIL(error,
                    "'%.80s' is none of: a format (f32, u8x3), WxH, size=EXPR,EXPR, a layout (rows, cols, planes), "
                    "pitch=, fill=",
                    part);
    option->has_layout = true;
    option->layout = (Layout)layout;
    return true;
}

static bool read_name(char *name, BufferOption *option, Error *error)
{
    if (!require_text(g_strstrip(name), error)) return false;
    if (g_ascii_isdigit(*name) || name[strspn(name, IDENTIFIER_LETTERS)])
        return FAIL(error, "expected a name as in C and then parts after colons, such as gain:f32:fill=0.5");
    option->name = intern_text(name);
    return true;
}

bool buffer_option_parse(const char *text, BufferOption *option, Error *error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    bool parsed = require_text(text, error) && read_name(parts[0], option, error);
    for (size_t i = 1; parsed && parts[i]; i++) parsed = read_part(parts[i], option, error);
    return parsed || FAIL(error, "--buffer '%.200s': %s", text, error->text);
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

bool buffer_option_apply(const BufferOption *option, uint64_t pitch, const Scope *scope, Shape *shape, Error *error)
{
    g_assert(option->name);
    if (option->size && !evaluate_size(option->size, scope, shape, error))
        return FAIL(error, "the size of %s: %s", option->name, error->text);
    if (option->channels) {
        shape->type = option->type;
        shape->channels = option->channels;
    }
    if (option->has_layout) shape->layout = option->layout;
    if (option->pitch) pitch = option->pitch;
    if (pitch == PITCH_PACKED) pitch = 0;
    if (pitch == PITCH_AUTO) pitch = round_up(shape_line_bytes(shape), AUTO_PITCH_STEP);
    shape_lay_out(shape, pitch);
    return shape_validate(shape, option->name, error);
}
