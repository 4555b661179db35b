// A picture or a .npy array in memory.
#pragma once

#include "cuda/base/blob.h"
#include "cuda/launch/shape.h"

enum { IMAGE_MAX_CHANNELS = 4 }; // grey, grey and alpha, RGB or RGBA

typedef struct {
    Shape shape;   // one that shape_is_image(); without padding; upright
    Blob *pixels;  // little-endian
    bool is_array; // from .npy: its numbers are values, where a picture's are levels from black to white
} Image;

// Whether a shape has one slice and no more channels than a picture.
static inline bool shape_is_image(const Shape *shape)
{
    return shape->depth == 1 && shape->channels <= IMAGE_MAX_CHANNELS;
}

// Zeroed. Requires shape_is_image(), and refuses a shape past the limits. The image may be released either way.
bool image_create(Shape shape, bool is_array, Image *image, Error *error);
void image_release(Image *image);

// MOVED: include load.h, sample.h, convert.h, save.h or output.h for these.
bool image_load(const char *path, Image *image, Error *error);
enum { SAMPLE_WIDTH = 600, SAMPLE_HEIGHT = 375 };
bool image_sample(uint32_t width, uint32_t height, Image *image, Error *error);
Blob *image_convert(const Image *image, const Shape *shape, Error *error);
bool image_save_png(const char *path, const uint8_t *rgb, uint32_t width, uint32_t height, Error *error);
bool image_save_npy(const char *path, const Shape *shape, const void *bytes, Error *error);
bool image_save_owners(const char *path, const Shape *shape, const uint32_t *owners, uint32_t cell_shift, Error *error);
bool paths_collide(const char *first, const char *second);
