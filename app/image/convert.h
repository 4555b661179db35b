// Changing an image's size, type, channels, layout and pitch.
#pragma once

#include "app/image/image.h"

// The image as a buffer of another shape would hold it. Requires shape_is_image(): other channels have no colours.
// An array keeps its values. A picture's white becomes 1 in a float type and 255 in an integer one, but that 16 bits
// stay 16 bits; i8 and i16 get the bits of u8 and u16, as from cudaMemcpy. Where nothing changes, the blob is shared.
Blob *image_convert(const Image *image, const Shape *shape, Error *error);
