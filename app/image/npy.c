#include "app/image/npy.h"

#include <stdlib.h>
#include <string.h>

#include "app/image/elements.h"
#include "cuda/base/limits.h"

enum { HEADER_CAPACITY = 1 << 16, MAX_AXES = 8 };

const char *const npy_types[ELEMENT_TYPE_COUNT] = {"u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"};

typedef struct {
    char descr[16];
    bool fortran_order;
    uint64_t axes[MAX_AXES];
    size_t axis_count;
} NpyHeader;

// What follows `'key':` in the header's dictionary, or "".
static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    if (!at) return "";
    at += strlen(key);
    at += strspn(at, "'\" \t");
    return *at == ':' ? at + 1 + strspn(at + 1, " \t") : "";
}

static bool parse_axes(const char *at, NpyHeader *header)
{
    if (*at++ != '(') return false;
    for (at += strspn(at, " "); g_ascii_isdigit(*at) && header->axis_count < MAX_AXES;) {
        char *end;
        header->axes[header->axis_count++] = strtoull(at, &end, 10);
        at = end + strspn(end, "L, "); // Python 2 wrote long integers as 3L
    }
    return *at == ')';
}

static bool parse_header(const char *text, NpyHeader *header, Error *error)
{
    const char *descr = value_of(text, "descr"), *order = value_of(text, "fortran_order");
    if (*descr == '[') return FAIL(error, "it is an array of records: save one field of it");
    header->fortran_order = strncmp(order, "True", 4) == 0;
    bool sound = sscanf(descr, "%*['\"]%15[]a-zA-Z0-9<>|=[]", header->descr) == 1 &&
                 (header->fortran_order || strncmp(order, "False", 5) == 0) &&
                 parse_axes(value_of(text, "shape"), header);
    return sound || FAIL(error, "its .npy header is damaged");
}

static bool read_header(FILE *file, NpyHeader *header, Error *error)
{
    uint8_t start[8];
    uint32_t length = 0;
    if (fread(start, sizeof start, 1, file) != 1) return FAIL_CUT_SHORT(error);
    if (start[6] < 1 || start[6] > 3) return FAIL(error, "it is .npy version %u, and gridlens reads 1 to 3", start[6]);
    if (fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1) return FAIL_CUT_SHORT(error);
    if (length >= HEADER_CAPACITY) return FAIL(error, "its .npy header is damaged");
    char text[HEADER_CAPACITY];
    if (fread(text, 1, length, file) != length) return FAIL_CUT_SHORT(error);
    text[length] = '\0';
    return parse_header(text, header, error);
}

// Booleans are read as u8. 64-bit integers are read as if they were f64, and narrowed afterwards.
static bool find_type(const char *code, ElementType *type)
{
    if (strcmp(code, "b1") == 0) code = "u1";
    if (strcmp(code, "i8") == 0 || strcmp(code, "u8") == 0) code = "f8";
    for (*type = 0; *type < ELEMENT_TYPE_COUNT; ++*type)
        if (strcmp(code, npy_types[*type]) == 0) return true;
    return false;
}

static bool refuse_axes(const NpyHeader *header, const char *why, Error *error)
{
    g_autoptr(GString) axes = g_string_new(NULL);
    for (size_t i = 0; i < header->axis_count; i++)
        g_string_append_printf(axes, "%s%llu", i ? ", " : "", (unsigned long long)header->axes[i]);
    return FAIL(error, "its shape is (%s), and %s", axes->str, why);
}

// Where both ends could be the channels, the last is, as in what --save writes.
static bool find_shape(const NpyHeader *header, ElementType type, Shape *shape, bool *channels_first, Error *error)
{
    const uint64_t *axes = header->axes;
    size_t count = header->axis_count;
    for (size_t i = 0; i < count; i++) {
        if (!axes[i]) return refuse_axes(header, "so it is empty", error);
        if (axes[i] > LIMIT_SIDE) return refuse_axes(header, "so a side is past the limit of 2^30", error);
    }
    for (; count > 3 && axes[0] == 1; count--) axes++; // a batch of one
    *channels_first = count == 3 && axes[2] > IMAGE_MAX_CHANNELS;
    if (count > 3 || (*channels_first && axes[0] > IMAGE_MAX_CHANNELS))
        return refuse_axes(header, "must be (n), (h, w), (h, w, c) or (c, h, w), with c from 1 to 4", error);
    uint64_t channels = count < 3 ? 1 : axes[*channels_first ? 0 : 2];
    const uint64_t *sides = axes + *channels_first;
    uint64_t height = count < 2 ? 1 : sides[0], width = count < 1 ? 1 : sides[count >= 2];
    Layout layout = header->fortran_order && count > 1 ? LAYOUT_COLS : *channels_first ? LAYOUT_PLANES : LAYOUT_ROWS;
    *shape = shape_packed(type, layout, (uint32_t)width, (uint32_t)height, (uint32_t)channels);
    return true;
}

static bool replace(Image *image, Image *with, bool succeeded)
{
    image_release(image);
    *image = *with;
    return succeeded;
}

// (c, h, w) in Fortran order is [x][y][c], which is no layout of ours.
static bool separate_channels(Image *image, Error *error)
{
    const Shape *shape = &image->shape;
    int64_t size = element_size(shape->type), pixel = size * shape->channels;
    Image planar;
    bool made = image_create(*shape, true, &planar, error);
    if (made)
        elements_copy((Elements){image->pixels->data, pixel * shape->height, pixel, size}, shape, planar.pixels->data);
    return replace(image, &planar, made);
}

// NumPy's default integers have 64 bits, though their values seldom need them.
static bool narrow(Image *image, bool is_signed, Error *error)
{
    const Shape *old = &image->shape;
    Shape shape =
        shape_packed(is_signed ? ELEMENT_I32 : ELEMENT_U32, old->layout, old->width, old->height, old->channels);
    Image narrowed;
    bool fits = image_create(shape, true, &narrowed, error);
    for (uint64_t i = 0; fits && i < shape_elements(&shape); i++) {
        uint64_t value = ((const uint64_t *)image->pixels->data)[i];
        ((uint32_t *)narrowed.pixels->data)[i] = (uint32_t)value;
        if (value + (is_signed ? 1ULL << 31 : 0) > UINT32_MAX)
            fits = FAIL(error, "it has integers that need more than 32 bits: save it with astype('float64')");
    }
    return replace(image, &narrowed, fits);
}

bool npy_read(FILE *file, uint64_t size, Image *image, Error *error)
{
    NpyHeader header = {0};
    if (!read_header(file, &header, error)) return false;
    const char *code = header.descr + (strchr("<>|=", header.descr[0]) != NULL);
    ElementType type;
    if (!find_type(code, &type))
        return FAIL(error,
                    "its dtype is '%s', and gridlens reads booleans, integers and floats: convert it with astype()",
                    header.descr);
    Shape shape = {0};
    bool channels_first = false;
    if (!find_shape(&header, type, &shape, &channels_first, error)) return false;
    if (!reader_take_elements(file, size, shape, true, image, error)) return false;
    if (header.descr[0] == '>') elements_swap_bytes(image->pixels->data, image->pixels->size, element_size(type));
    if (channels_first && header.fortran_order && !separate_channels(image, error)) return false;
    return type != ELEMENT_F64 || code[0] == 'f' || narrow(image, code[0] == 'i', error);
}
