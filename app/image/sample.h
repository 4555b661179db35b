// The embedded picture.
#pragma once

#include "app/image/image.h"

// Draws it as u8x4, at any size.
bool image_sample(uint32_t width, uint32_t height, Image *image, Error *error);
