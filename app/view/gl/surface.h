// A framebuffer of our own, which can be saved as a picture.
#pragma once

#include "app/view/gl/shader.h"

typedef struct {
    GLuint framebuffer, renderbuffer;
    int width, height;
} Surface;

bool surface_create(Surface *surface, uint32_t width, uint32_t height, Error *error); // release it either way
void surface_release(Surface *surface);
bool surface_save(const Surface *surface, const char *path, Error *error); // as PNG
