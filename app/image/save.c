#include "app/image/save.h"

#include <stb_image_write.h>
#include <string.h>

#include "app/image/elements.h"
#include "app/image/npy.h"
#include "cuda/base/limits.h"
#include "cuda/base/text.h"
#include "cuda/trace/access.h"

enum { BAND_BYTES = 8 << 20, OWNERS_AT_ONCE = 8192, NPY_HEADER_BYTES = 128 };

const OutputKind output_kind_png = {"a PNG picture", "\x89PNG\r\n\x1a\n"};
const OutputKind output_kind_npy = {"a NumPy array", NPY_SIGNATURE};

typedef struct {
    const Shape *shape;
    const void *bytes;
    uint32_t cell_shift; // of owners
} SavedElements;

static void write_encoded(void *output, void *bytes, int size)
{
    output_write(output, bytes, (size_t)size);
}

static bool produce_png(Output *output, const void *context)
{
    const SavedElements *contents = context;
    const Shape *shape = contents->shape;
    return stbi_write_png_to_func(write_encoded, output, (int)shape->width, (int)shape->height, 3, contents->bytes, 0);
}

bool image_save_png(const char *path, const uint8_t *rgb, uint32_t width, uint32_t height, Error *error)
{
    Shape shape = shape_packed(ELEMENT_U8, LAYOUT_ROWS, width, height, 3);
    if (shape_bytes(&shape) > LIMIT_PICTURE_BYTES)
        return FAIL(error, "cannot write %s: %ux%u pixels are past the limit of %s bytes for a picture", path, width,
                    height, grouped(LIMIT_PICTURE_BYTES).text);
    return output_file(path, &output_kind_png, produce_png, &(SavedElements){&shape, rgb, 0}, error);
}

static void write_npy_header(Output *output, const char *type, const Shape *shape)
{
    const char version[] = {1, 0}, length[] = {NPY_HEADER_BYTES - 10, 0};
    g_autoptr(GString) header = g_string_new(NPY_SIGNATURE);
    g_string_append_len(header, version, sizeof version);
    g_string_append_len(header, length, sizeof length); // of what follows it
    g_string_append_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", type[1] == '1' ? '|' : '<',
                           type);
    if (shape->depth > 1) g_string_append_printf(header, "%u, ", shape->depth);
    g_string_append_printf(header, "%u, %u, %u), }", shape->height, shape->width, shape->channels);
    g_assert(header->len < NPY_HEADER_BYTES);
    g_string_append_printf(header, "%*s", (int)(NPY_HEADER_BYTES - header->len), "\n");
    output_write(output, header->str, header->len);
}

// A band of rows at a time, so that a large buffer needs no second copy.
static bool produce_npy(Output *output, const void *context)
{
    const SavedElements *contents = context;
    const Shape *shape = contents->shape;
    write_npy_header(output, npy_types[shape->type], shape);
    Shape band = shape_packed(shape->type, LAYOUT_ROWS, shape->width, shape->height, shape->channels);
    uint32_t rows = (uint32_t)MIN(divide_up(BAND_BYTES, shape_pitch(&band)), shape->height);
    uint8_t *bytes = g_try_malloc(rows * shape_pitch(&band));
    if (!bytes) return false;
    bool writing = true;
    for (uint32_t z = 0; writing && z < shape->depth; z++)
        for (uint32_t y = 0; writing && y < shape->height; y += rows) {
            const uint8_t *first = (const uint8_t *)contents->bytes + shape_offset(shape, (Position){0, y, z, 0});
            band.height = MIN(rows, shape->height - y);
            elements_copy(elements_of(shape, first), &band, bytes);
            writing = output_write(output, bytes, shape_bytes(&band));
        }
    g_free(bytes);
    return true;
}

bool image_save_npy(const char *path, const Shape *shape, const void *bytes, Error *error)
{
    return output_file(path, &output_kind_npy, produce_npy, &(SavedElements){shape, bytes, 0}, error);
}

static int64_t owner_at(const SavedElements *contents, uint64_t offset)
{
    const uint32_t *words = contents->bytes;
    uint32_t word = words ? words[offset >> contents->cell_shift] : 0;
    return owner_exists(word) ? (int64_t)owner_thread(word) : -1;
}

static bool produce_owners(Output *output, const void *context)
{
    const SavedElements *contents = context;
    const Shape shape = *contents->shape;
    write_npy_header(output, "i8", &shape);
    int64_t owners[OWNERS_AT_ONCE];
    size_t count = 0;
    for (uint64_t row = 0; row < (uint64_t)shape.depth * shape.height; row++) {
        Position at = {.y = (uint32_t)(row % shape.height), .z = (uint32_t)(row / shape.height)};
        for (at.x = 0; at.x < shape.width; at.x++)
            for (at.channel = 0; at.channel < shape.channels; at.channel++) {
                owners[count++] = owner_at(contents, shape_offset(&shape, at));
                if (count < OWNERS_AT_ONCE) continue;
                if (!output_write(output, owners, sizeof owners)) return true;
                count = 0;
            }
    }
    output_write(output, owners, count * sizeof *owners);
    return true;
}

bool image_save_owners(const char *path, const Shape *shape, const uint32_t *owners, uint32_t cell_shift, Error *error)
{
    return output_file(path, &output_kind_npy, produce_owners, &(SavedElements){shape, owners, cell_shift}, error);
}
