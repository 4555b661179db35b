// The embedded picture.
#pragma once

#include "app/image/image.h"

enum { SAMPLE_WIDTH = 600, SAMPLE_HEIGHT = 375 }; // no common block or pitch divides these

// Draws it as u8x4, at any size.
bool image_sample(uint32_t width, uint32_t height, Image *image, Error *error);
