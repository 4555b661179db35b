#include "app/image/reader.h"

#include "cuda/launch/launch.h"

bool reader_take_elements(FILE *file, uint64_t size, Shape shape, bool is_array, Image *image, Error *error)
{
    if (!shape_validate(&shape, "it", error)) return false;
    if (shape_bytes(&shape) + (uint64_t)ftello(file) > size) return FAIL_CUT_SHORT(error);
    return image_create(shape, is_array, image, error) &&
           (fread(image->pixels->data, image->pixels->size, 1, file) == 1 || FAIL_CUT_SHORT(error));
}
