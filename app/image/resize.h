// Resizing an image.
#pragma once

#include "app/image/image.h"

// Pictures are filtered. Arrays take the nearest element, so that no new values appear.
bool image_resize(const Image *image, uint32_t width, uint32_t height, Image *resized, Error *error);
