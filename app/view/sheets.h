// The two pixel buffer objects that hold sheets (cuda/trace/trace_buffer.h): shaders read the front one while the
// worker fills the back one. Everything here runs on the GL thread.
#pragma once

#include "app/view/shader.h"
#include "app/view/worker.h"
#include "cuda/gpu/interop.h"

typedef struct {
    GLuint buffer, texture;
    size_t capacity;
    SharedBuffer *shared; // with interop
    void *mapped;
} SheetBuffer;

typedef struct {
    SheetBuffer front, back;
    bool interop;
    uint64_t texel_limit;
    SheetBuffer expected; // --expect, beside the front one
    uint64_t expected_id;
    GLuint gather_framebuffer, gather_texture;
} Sheets;

void sheets_start(Sheets *sheets, bool try_interop);
void sheets_release(Sheets *sheets);

// Maps the back buffer, made anew unless `size` suits it. If CUDA cannot share it, interop is given up.
bool sheets_lend(Sheets *sheets, size_t size, Loan *loan, Error *error);
bool sheets_swap(Sheets *sheets, Error *error);

// Binds the front buffer for a program that includes sheet.glsl, whose defines must hold sheets_define().
void sheets_bind(Sheets *sheets, GLuint program, const TraceBufferLayout *layout, const Blob *expected);
const char *sheets_define(const Sheets *sheets);

typedef struct {
    double value;
    uint32_t owner; // the word of cuda/trace/access.h
    uint32_t offset;
} Sample;

// The offsets first + i * steps[0] + j * steps[1] + k * steps[2], with i running fastest.
typedef struct {
    uint64_t first;
    uint32_t counts[3];
    uint64_t steps[3];
} Lattice;

Lattice lattice_of_pixels(const Shape *shape, uint32_t x, uint32_t y, uint32_t width, uint32_t height); // by channel

// Both read the front buffer. The first gives an array to free(), or NULL.
Sample *sheets_gather(Sheets *sheets, Shaders *shaders, const Picture *picture, Lattice lattice, Error *error);
void sheets_read(Sheets *sheets, uint64_t offset, size_t size, void *bytes);
