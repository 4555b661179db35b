#include "app/view/gl/trace_buffers.h"

#include "cuda/base/text.h"

enum { NARROW_TEXEL = 4, WIDE_TEXEL = 16, MEBIBYTE = 1 << 20, KEPT_IDLE = 256 << 20 };

void trace_buffers_start(TraceBuffers *buffers, bool try_interop)
{
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &limit);
    // Shaders hold offsets in 32 bits.
    *buffers = (TraceBuffers){.texel_limit = MIN((uint64_t)limit, UINT32_MAX / WIDE_TEXEL)};
    buffers->interop = try_interop && interop_available();
}

static bool is_wide(const TraceBuffers *buffers, size_t capacity)
{
    return capacity > buffers->texel_limit * NARROW_TEXEL;
}

static bool unmap(PixelBuffer *pixels, Error *error)
{
    if (!pixels->mapped) return true;
    pixels->mapped = NULL;
    if (pixels->shared) return interop_unmap(pixels->shared, error);
    glBindBuffer(GL_COPY_WRITE_BUFFER, pixels->buffer);
    return glUnmapBuffer(GL_COPY_WRITE_BUFFER) || FAIL(error, "OpenGL lost the picture's memory: press r to run again");
}

static void discard(PixelBuffer *pixels)
{
    g_auto(Error) ignored = {0};
    unmap(pixels, &ignored);
    if (pixels->shared) interop_unregister(pixels->shared);
    glDeleteTextures(1, &pixels->texture);
    glDeleteBuffers(1, &pixels->buffer);
    *pixels = (PixelBuffer){0};
}

void trace_buffers_release(TraceBuffers *buffers)
{
    discard(&buffers->front);
    discard(&buffers->back);
    discard(&buffers->expected.pixels);
    discard(&buffers->flaws.pixels);
    discard(&buffers->second_writers.pixels);
    discard(&buffers->lit.pixels);
    *buffers = (TraceBuffers){0};
}

static bool allocate(PixelBuffer *pixels, size_t capacity, bool wide, GLenum usage)
{
    discard(pixels);
    glGetError();
    glGenBuffers(1, &pixels->buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels->buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)capacity, NULL, usage);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glGenTextures(1, &pixels->texture);
    glActiveTexture(GL_TEXTURE0 + UNIT_LIT_CELLS); // which is bound last, and anew for every draw that reads it
    glBindTexture(GL_TEXTURE_BUFFER, pixels->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, wide ? GL_RGBA32UI : GL_R32UI, pixels->buffer);
    glBindTexture(GL_TEXTURE_BUFFER, 0);
    if (glGetError() != GL_NO_ERROR) {
        discard(pixels);
        return false;
    }
    pixels->capacity = capacity;
    return true;
}

// With a little to spare, since another block shape needs a slightly different size.
static size_t capacity_for(const TraceBuffers *buffers, size_t size)
{
    return MIN(round_up(size + size / 16, MEBIBYTE / 16), buffers->texel_limit * WIDE_TEXEL);
}

static bool renew_back(TraceBuffers *buffers, size_t size, Error *error)
{
    uint64_t limit = buffers->texel_limit * WIDE_TEXEL;
    if (size > limit)
        return FAIL(error,
                    "showing this buffer takes %s MiB, but OpenGL here allows %s MiB: use a smaller --size, "
                    "or `gridlens check`, which has no such limit",
                    grouped(divide_up(size, MEBIBYTE)).text, grouped(limit / MEBIBYTE).text);
    size_t capacity = capacity_for(buffers, size);
    GLenum usage = buffers->interop ? GL_DYNAMIC_COPY : GL_DYNAMIC_DRAW;
    if (!allocate(&buffers->back, capacity, is_wide(buffers, capacity), usage))
        return FAIL(error, "OpenGL is out of memory: close other programs or use a smaller --size");
    if (buffers->interop) buffers->back.shared = interop_register(buffers->back.buffer, error);
    return true;
}

bool trace_buffers_lend(TraceBuffers *buffers, size_t size, Loan *loan, Error *error)
{
    PixelBuffer *back = &buffers->back;
    bool reusable = capacity_suits(back->capacity, size) && (back->shared != NULL) == buffers->interop;
    if (!reusable && !renew_back(buffers, size, error)) return false;
    if (!back->mapped && back->shared) back->mapped = interop_map(back->shared, error);
    if (!back->mapped && buffers->interop) {
        buffers->interop = false;
        if (!renew_back(buffers, size, error)) return false;
    }
    if (!back->mapped) {
        glBindBuffer(GL_COPY_WRITE_BUFFER, back->buffer);
        back->mapped = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)back->capacity,
                                        GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    }
    *loan = (Loan){back->mapped, back->capacity, buffers->interop};
    return back->mapped || FAIL_NO_MEMORY(error);
}

bool trace_buffers_swap(TraceBuffers *buffers, Error *error)
{
    bool unmapped = unmap(&buffers->back, error);
    PixelBuffer filled = buffers->back;
    buffers->back = buffers->front;
    buffers->front = filled;
    if (!buffers->interop && buffers->back.capacity > KEPT_IDLE) discard(&buffers->back);
    return unmapped;
}

const char *trace_buffers_define(const TraceBuffers *buffers)
{
    return is_wide(buffers, buffers->front.capacity) ? "#define WIDE_TEXELS 1\n" : "#define WIDE_TEXELS 0\n";
}

// Always in wide texels, since --expect in a wider type may be larger than the trace buffer.
static void upload(UploadedBlob *uploaded, const Blob *blob)
{
    if (!blob || uploaded->id == blob->id) return;
    if (!allocate(&uploaded->pixels, round_up(blob->size, WIDE_TEXEL), true, GL_STATIC_DRAW)) return;
    glBindBuffer(GL_COPY_WRITE_BUFFER, uploaded->pixels.buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)blob->size, blob->data);
    uploaded->id = blob->id;
}

void trace_buffers_bind_blob(UploadedBlob *uploaded, GLenum unit, const Blob *blob)
{
    upload(uploaded, blob);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_BUFFER, uploaded->pixels.texture);
}

bool trace_buffers_assemble(TraceBuffers *buffers, const InputPicture *input, const TraceBuffers *output,
                            const TraceBufferLayout *output_layout)
{
    const TraceBufferLayout *layout = &input->trace.layout;
    if (buffers->assembled == input->id) return buffers->front.buffer;
    buffers->assembled = input->id;
    size_t capacity = capacity_for(buffers, layout->size);
    if (capacity < layout->size) discard(&buffers->front);
    if (!capacity_suits(buffers->front.capacity, layout->size) &&
        (capacity < layout->size || !allocate(&buffers->front, capacity, is_wide(buffers, capacity), GL_STATIC_DRAW)))
        return false;
    const Blob *readers = input->readers.lowest;
    const uint32_t nobody = 0;
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffers->front.buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)input->contents->size, input->contents->data);
    glBufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)layout->owners,
                    (GLsizeiptr)(readers ? readers->size : sizeof nobody),
                    readers ? (const void *)readers->data : &nobody);
    glBindBuffer(GL_COPY_READ_BUFFER, output->front.buffer);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)output_layout->warps,
                        (GLintptr)layout->warps,
                        (GLsizeiptr)MIN(layout->size - layout->warps, output_layout->size - output_layout->warps));
    return true;
}

void trace_buffers_bind(TraceBuffers *buffers, GLuint program, const TraceBufferLayout *layout, const Blob *expected,
                        const Blob *flaws)
{
    trace_buffers_bind_blob(&buffers->expected, UNIT_EXPECTED, expected);
    trace_buffers_bind_blob(&buffers->flaws, UNIT_FLAWS, flaws);
    glActiveTexture(GL_TEXTURE0 + UNIT_TRACE_BUFFER);
    glBindTexture(GL_TEXTURE_BUFFER, buffers->front.texture);
    UNIFORM(1ui, program, "owners_offset", (GLuint)layout->owners);
    UNIFORM(1ui, program, "warps_offset", (GLuint)layout->warps);
    UNIFORM(1ui, program, "cell_shift", layout->cell_shift);
}

// By way of a copy: a driver that sees a buffer read by the host may move it there for good.
void trace_buffers_read(TraceBuffers *buffers, uint64_t offset, size_t size, void *bytes)
{
    GLuint copy = 0;
    glGenBuffers(1, &copy);
    glBindBuffer(GL_COPY_WRITE_BUFFER, copy);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_STREAM_READ);
    glBindBuffer(GL_COPY_READ_BUFFER, buffers->front.buffer);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)offset, 0, (GLsizeiptr)size);
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, bytes);
    glDeleteBuffers(1, &copy);
}
