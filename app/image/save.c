// Writing PNG and .npy files.
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/image/npy.h"
#include "app/image/output.h"
#include "app/image/pixels.h"
#include "cuda/base/text.h"
#include "cuda/trace/access.h"

enum { BAND_BYTES = 8 << 20, OWNERS_AT_ONCE = 8192, NPY_HEADER_BYTES = 128 };

typedef struct {
    const Shape *shape;
    const void *bytes;
    uint32_t cell_shift; // of owners
} Contents;

static void write_encoded(void *output, void *bytes, int size)
{
    output_write(output, bytes, (size_t)size);
}

static bool produce_png(Output *output, const void *context)
{
    const Contents *contents = context;
    const Shape *shape = contents->shape;
    return stbi_write_png_to_func(write_encoded, output, (int)shape->width, (int)shape->height, 3, contents->bytes, 0);
}

bool image_save_png(const char *path, const uint8_t *rgb, uint32_t width, uint32_t height, Error *error)
{
    Shape shape = shape_packed(ELEMENT_U8, LAYOUT_ROWS, width, height, 3);
    if (shape_bytes(&shape) > LIMIT_PICTURE_BYTES)
        return FAIL(error, "cannot write %s: %ux%u pixels are past the limit of %s bytes for a picture", path, width,
                    height, grouped(LIMIT_PICTURE_BYTES).text);
    return output_file(path, produce_png, &(Contents){&shape, rgb, 0}, error);
}

static void write_npy_header(Output *output, const char *type, const Shape *shape)
{
    enum { PREFIX = 10, TEXT = NPY_HEADER_BYTES - PREFIX };
    char header[NPY_HEADER_BYTES + 1] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT, 0}, text[TEXT];
    snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%u, %u, %u), }",
             type[1] == '1' ? '|' : '<', type, shape->height, shape->width, shape->channels);
    snprintf(header + PREFIX, TEXT + 1, "%-*s\n", TEXT - 1, text);
    output_write(output, header, NPY_HEADER_BYTES);
}

static bool produce_npy(Output *output, const void *context)
{
    const Contents *contents = context;
    const Shape *shape = contents->shape;
    write_npy_header(output, npy_types[shape->type], shape);
    Shape band = shape_packed(shape->type, LAYOUT_ROWS, shape->width, shape->height, shape->channels);
    uint32_t rows = (uint32_t)MIN(divide_up(BAND_BYTES, shape_pitch(&band)), shape->height);
    uint8_t *bytes = malloc(rows * shape_pitch(&band));
    if (!bytes) return false;
    for (uint32_t y = 0; y < shape->height; y += rows) {
        band.height = MIN(rows, shape->height - y);
        elements_copy(elements_of(shape, (const uint8_t *)contents->bytes + y * shape->strides.y), &band, bytes);
        if (!output_write(output, bytes, shape_bytes(&band))) break;
    }
    free(bytes);
    return true;
}

bool image_save_npy(const char *path, const Shape *shape, const void *bytes, Error *error)
{
    return output_file(path, produce_npy, &(Contents){shape, bytes, 0}, error);
}

static bool produce_owners(Output *output, const void *context)
{
    const Contents *contents = context;
    const Shape *shape = contents->shape;
    const uint32_t *words = contents->bytes;
    write_npy_header(output, "i8", shape);
    Strides step = shape->strides;
    int64_t owners[OWNERS_AT_ONCE];
    size_t count = 0;
    for (uint32_t y = 0; y < shape->height; y++)
        for (uint32_t x = 0; x < shape->width; x++) {
            for (uint32_t c = 0; c < shape->channels; c++) {
                uint32_t word = words ? words[(x * step.x + y * step.y + c * step.channel) >> contents->cell_shift] : 0;
                owners[count++] = owner_exists(word) ? (int64_t)owner_thread(word) : -1;
            }
            if (count + shape->channels <= OWNERS_AT_ONCE) continue;
            if (!output_write(output, owners, count * sizeof *owners)) return true;
            count = 0;
        }
    output_write(output, owners, count * sizeof *owners);
    return true;
}

bool image_save_owners(const char *path, const Shape *shape, const uint32_t *owners, uint32_t cell_shift, Error *error)
{
    return output_file(path, produce_owners, &(Contents){shape, owners, cell_shift}, error);
}
