// Reads arbitrary bytes as a .npy file, and converts whatever loads.
#include <stdlib.h>
#include <string.h>

#include "app/image/convert.h"
#include "app/image/npy.h"

static void read_and_convert(const void *bytes, size_t size)
{
    FILE *file = fmemopen((void *)bytes, size, "rb");
    if (!file) return;
    Image image = {0};
    g_auto(Error) error = {0};
    if (npy_read(file, size, &image, &error)) {
        if (image.pixels->size != shape_bytes(&image.shape) || image.pixels->size > size) abort();
        Shape shape = shape_packed(size % ELEMENT_TYPE_COUNT, size % LAYOUT_COUNT, 3, 2, size % 4 + 1);
        blob_release(image_convert(&image, &shape, &error));
    }
    image_release(&image);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_and_convert(bytes, size);

    // Chance seldom forms a header, so the input's first three lines also serve as the values of a sound one.
    char text[256] = "", descr[16], order[8], axes[64], file[1024] = "\x93NUMPY\x01\x00\xf6";
    memcpy(text, bytes, MIN(size, sizeof text - 1));
    if (sscanf(text, "%15s %7s %63s", descr, order, axes) != 3) return 0;
    snprintf(file + 10, 0xf6, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, axes);
    memcpy(file + 256, bytes, MIN(size, sizeof file - 256));
    read_and_convert(file, sizeof file);
    return 0;
}
