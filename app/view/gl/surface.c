#include "app/view/gl/surface.h"

#include <stdlib.h>
#include <string.h>

#include "app/image/save.h"

bool surface_create(Surface *surface, uint32_t width, uint32_t height, Error *error)
{
    GLint limit = 0;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &limit);
    *surface = (Surface){.width = (int)width, .height = (int)height};
    if (width > (uint32_t)limit || height > (uint32_t)limit)
        return FAIL(error, "--window %ux%u is past OpenGL's limit here of %d pixels a side", width, height, limit);
    glGenRenderbuffers(1, &surface->renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, surface->renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, surface->width, surface->height);
    glGenFramebuffers(1, &surface->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, surface->renderbuffer);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           FAIL(error, "OpenGL has no memory for a frame of %ux%u: use a smaller --window", width, height);
}

void surface_release(Surface *surface)
{
    if (surface->framebuffer) {
        glDeleteFramebuffers(1, &surface->framebuffer);
        glDeleteRenderbuffers(1, &surface->renderbuffer);
    }
    *surface = (Surface){0};
}

bool surface_save(const Surface *surface, const char *path, Error *error)
{
    size_t row = (size_t)surface->width * 3;
    size_t height = (size_t)surface->height;
    uint8_t *pixels = malloc(row * (height + 1));
    if (!pixels) return FAIL_NO_MEMORY(error);
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    glReadPixels(0, 0, surface->width, surface->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    // Every pixel drawn is opaque, where a driver that has lost its context reads back zeros or nothing.
    uint8_t corner[4] = {0};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corner);
    if (glGetError() != GL_NO_ERROR || corner[3] != 255) {
        free(pixels);
        return FAIL(error, "OpenGL lost the frame, as it does when the GPU is reset or out of memory: try again, or "
                           "with --backend cpu");
    }
    uint8_t *spare = pixels + row * height; // GL gives the bottom row first
    for (uint8_t *top = pixels, *bottom = spare - row; top < bottom; top += row, bottom -= row) {
        memcpy(spare, top, row);
        memcpy(top, bottom, row);
        memcpy(bottom, spare, row);
    }
    bool saved = image_save_png(path, pixels, (uint32_t)surface->width, (uint32_t)surface->height, error);
    free(pixels);
    return saved;
}
