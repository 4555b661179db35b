#include "app/view/sheets.h"

#include <stdlib.h>

#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { NARROW_TEXEL = 4, WIDE_TEXEL = 16, MEBIBYTE = 1 << 20, KEPT_IDLE = 256 << 20 };

void sheets_start(Sheets *sheets, bool try_interop)
{
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &limit);
    // Shaders hold offsets in 32 bits.
    *sheets = (Sheets){.texel_limit = MIN((uint64_t)limit, UINT32_MAX / WIDE_TEXEL)};
    sheets->interop = try_interop && interop_available();

    glGenTextures(1, &sheets->gather_texture);
    glActiveTexture(GL_TEXTURE0 + UNIT_SHEET);
    glBindTexture(GL_TEXTURE_2D, sheets->gather_texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, GATHER_SIDE, GATHER_SIDE, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, NULL);
    glBindTexture(GL_TEXTURE_2D, 0);
    glGenFramebuffers(1, &sheets->gather_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, sheets->gather_framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, sheets->gather_texture, 0);
}

static bool is_wide(const Sheets *sheets, size_t capacity)
{
    return capacity > sheets->texel_limit * NARROW_TEXEL;
}

static bool unmap(SheetBuffer *sheet, Error *error)
{
    if (!sheet->mapped) return true;
    sheet->mapped = NULL;
    if (sheet->shared) return interop_unmap(sheet->shared, error);
    glBindBuffer(GL_COPY_WRITE_BUFFER, sheet->buffer);
    return glUnmapBuffer(GL_COPY_WRITE_BUFFER) || FAIL(error, "OpenGL lost the picture's memory: press r to run again");
}

static void discard(SheetBuffer *sheet)
{
    g_auto(Error) ignored = {0};
    unmap(sheet, &ignored);
    if (sheet->shared) interop_unregister(sheet->shared);
    glDeleteTextures(1, &sheet->texture);
    glDeleteBuffers(1, &sheet->buffer);
    *sheet = (SheetBuffer){0};
}

void sheets_release(Sheets *sheets)
{
    discard(&sheets->front);
    discard(&sheets->back);
    discard(&sheets->expected);
    glDeleteFramebuffers(1, &sheets->gather_framebuffer);
    glDeleteTextures(1, &sheets->gather_texture);
    *sheets = (Sheets){0};
}

static bool allocate(SheetBuffer *sheet, size_t capacity, bool wide, GLenum usage)
{
    discard(sheet);
    glGetError();
    glGenBuffers(1, &sheet->buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, sheet->buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)capacity, NULL, usage);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glGenTextures(1, &sheet->texture);
    glActiveTexture(GL_TEXTURE0 + UNIT_EXPECTED); // which every draw binds anew
    glBindTexture(GL_TEXTURE_BUFFER, sheet->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, wide ? GL_RGBA32UI : GL_R32UI, sheet->buffer);
    glBindTexture(GL_TEXTURE_BUFFER, 0);
    if (glGetError() != GL_NO_ERROR) return discard(sheet), false;
    sheet->capacity = capacity;
    return true;
}

// With a little to spare, since another block shape needs a slightly different size.
static bool renew_back(Sheets *sheets, size_t size, Error *error)
{
    uint64_t limit = sheets->texel_limit * WIDE_TEXEL;
    if (size > limit)
        return FAIL(error,
                    "this buffer and its owners take %s MiB, and OpenGL here can show %s MiB: use a smaller --size, "
                    "or `gridlens check`, which has no such limit",
                    grouped(divide_up(size, MEBIBYTE)).text, grouped(limit / MEBIBYTE).text);
    size_t capacity = MIN(round_up(size + size / 16, MEBIBYTE / 16), limit);
    GLenum usage = sheets->interop ? GL_DYNAMIC_COPY : GL_DYNAMIC_DRAW;
    if (!allocate(&sheets->back, capacity, is_wide(sheets, capacity), usage))
        return FAIL(error, "OpenGL is out of memory: close other programs or use a smaller --size");
    if (sheets->interop) sheets->back.shared = interop_register(sheets->back.buffer, error);
    return true;
}

bool sheets_lend(Sheets *sheets, size_t size, Loan *loan, Error *error)
{
    SheetBuffer *back = &sheets->back;
    bool reusable = capacity_suits(back->capacity, size) && (back->shared != NULL) == sheets->interop;
    if (!reusable && !renew_back(sheets, size, error)) return false;
    if (!back->mapped && back->shared) back->mapped = interop_map(back->shared, error);
    if (!back->mapped && sheets->interop) {
        sheets->interop = false;
        if (!renew_back(sheets, size, error)) return false;
    }
    if (!back->mapped) {
        glBindBuffer(GL_COPY_WRITE_BUFFER, back->buffer);
        back->mapped = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)back->capacity,
                                        GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    }
    *loan = (Loan){back->mapped, back->capacity, sheets->interop};
    return back->mapped || FAIL_NO_MEMORY(error);
}

bool sheets_swap(Sheets *sheets, Error *error)
{
    bool unmapped = unmap(&sheets->back, error);
    SheetBuffer filled = sheets->back;
    sheets->back = sheets->front;
    sheets->front = filled;
    if (!sheets->interop && sheets->back.capacity > KEPT_IDLE) discard(&sheets->back);
    return unmapped;
}

const char *sheets_define(const Sheets *sheets)
{
    return is_wide(sheets, sheets->front.capacity) ? "#define WIDE_TEXELS 1\n" : "#define WIDE_TEXELS 0\n";
}

static void upload_expected(Sheets *sheets, const Blob *expected)
{
    bool wide = is_wide(sheets, sheets->front.capacity);
    uint64_t id = expected->id * 2 + wide;
    if (sheets->expected_id == id) return;
    if (!allocate(&sheets->expected, round_up(expected->size, WIDE_TEXEL), wide, GL_STATIC_DRAW)) return;
    glBindBuffer(GL_COPY_WRITE_BUFFER, sheets->expected.buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)expected->size, expected->data);
    sheets->expected_id = id;
}

void sheets_bind(Sheets *sheets, GLuint program, const TraceBufferLayout *layout, const Blob *expected)
{
    if (expected) upload_expected(sheets, expected);
    glActiveTexture(GL_TEXTURE0 + UNIT_EXPECTED);
    glBindTexture(GL_TEXTURE_BUFFER, sheets->expected.texture);
    glActiveTexture(GL_TEXTURE0 + UNIT_SHEET);
    glBindTexture(GL_TEXTURE_BUFFER, sheets->front.texture);
    UNIFORM(1ui, program, "owners_offset", (GLuint)layout->owners);
    UNIFORM(1ui, program, "warps_offset", (GLuint)layout->warps);
    UNIFORM(1ui, program, "cell_shift", layout->cell_shift);
}

Lattice lattice_of_pixels(const Shape *shape, uint32_t x, uint32_t y, uint32_t width, uint32_t height)
{
    Strides step = shape->strides;
    return (Lattice){
        shape_offset(shape, (Position){x, y, 0, 0}), {shape->channels, width, height}, {step.channel, step.x, step.y}};
}

Sample *sheets_gather(Sheets *sheets, Shaders *shaders, const Picture *picture, Lattice lattice, Error *error)
{
    Target target = {sheets->gather_framebuffer, GATHER_SIDE, GATHER_SIDE, 1};
    GLuint program = shaders_use(shaders, PROGRAM_GATHER, sheets_define(sheets), &target, error);
    if (!program) return NULL;
    sheets_bind(sheets, program, &picture->scene.record->trace.layout, NULL);
    UNIFORM(1ui, program, "first_offset", (GLuint)lattice.first);
    UNIFORM(3ui, program, "counts", lattice.counts[0], lattice.counts[1], lattice.counts[2]);
    UNIFORM(3ui, program, "steps", (GLuint)lattice.steps[0], (GLuint)lattice.steps[1], (GLuint)lattice.steps[2]);

    // A texel lands in a Sample with the element's bits in place of its value.
    _Static_assert(sizeof(Sample) == WIDE_TEXEL, "see shaders/gather.frag");
    size_t count = (size_t)lattice.counts[0] * lattice.counts[1] * lattice.counts[2];
    Sample *samples = malloc(round_up(count, GATHER_SIDE) * sizeof *samples);
    if (!samples) return (void)FAIL_NO_MEMORY(error), NULL;
    for (size_t done = 0, rows = 0; done < count; done += rows * GATHER_SIDE) {
        rows = MIN(divide_up(count - done, GATHER_SIDE), GATHER_SIDE);
        UNIFORM(1ui, program, "first_index", (GLuint)done);
        shaders_cover(shaders, &target, (Box){0, (float)(GATHER_SIDE - rows), GATHER_SIDE, GATHER_SIDE});
        glReadPixels(0, 0, GATHER_SIDE, (GLsizei)rows, GL_RGBA_INTEGER, GL_UNSIGNED_INT, samples + done);
    }
    ElementType type = picture->scene.record->launch.buffers[picture->shown].shape.type;
    for (size_t i = 0; i < count; i++) samples[i].value = element_value(type, &samples[i].value);
    return samples;
}

// By way of a copy: a driver that sees a buffer read by the host may move it there for good.
void sheets_read(Sheets *sheets, uint64_t offset, size_t size, void *bytes)
{
    GLuint copy = 0;
    glGenBuffers(1, &copy);
    glBindBuffer(GL_COPY_WRITE_BUFFER, copy);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_STREAM_READ);
    glBindBuffer(GL_COPY_READ_BUFFER, sheets->front.buffer);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)offset, 0, (GLsizeiptr)size);
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, bytes);
    glDeleteBuffers(1, &copy);
}
