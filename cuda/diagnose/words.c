#include "cuda/diagnose/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

Phrase phrase(const char *format, ...)
{
    Phrase result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

Phrase counted(uint64_t count, const char *noun)
{
    return phrase("%s %s%s", grouped(count).text, noun, plural(count));
}

Phrase size_words(Dim3 size)
{
    if (size.z > 1) return phrase("%ux%ux%u", size.x, size.y, size.z);
    return size.y > 1 ? phrase("%ux%u", size.x, size.y) : phrase("%u", size.x);
}

Phrase launch_words(const Launch *launch)
{
    return phrase("%s block%s of %s thread%s", size_words(launch->grid).text, plural(dim3_volume(launch->grid)),
                  size_words(launch->block).text, plural(dim3_volume(launch->block)));
}

static Phrase place_words(Dim3 size, Dim3 at)
{
    if (size.z > 1) return phrase("(%u,%u,%u)", at.x, at.y, at.z);
    return size.y > 1 ? phrase("(%u,%u)", at.x, at.y) : phrase("%u", at.x);
}

Phrase thread_words(const Launch *launch, uint32_t number)
{
    ThreadPlace place = launch_place(launch, number);
    return phrase("thread %s of block %s", place_words(launch->block, place.thread).text,
                  place_words(launch->grid, place.block).text);
}

Phrase length_words(const Shape *shape, int64_t bytes)
{
    uint64_t length = (uint64_t)llabs(bytes), size = element_size(shape->type);
    return length % size ? counted(length, "byte") : counted(length / size, "element");
}

int64_t pointer_unit(const Launch *launch, const Buffer *buffer)
{
    const Kernel *kernel = launch->kernel;
    uint32_t element = element_size(buffer->shape.type);
    for (const Parameter *at = kernel->parameters; at != kernel->parameters + kernel->parameter_count; at++) {
        uint64_t address = 0, unit = (uint64_t)ptx_types[at->scalar].size * at->count;
        if (at->pointer && at->size == sizeof address) memcpy(&address, launch->arguments + at->offset, sizeof address);
        if (window_of(address) == buffer->window && unit > element && shape_pitch(&buffer->shape) % unit == 0 &&
            shape_line_bytes(&buffer->shape) % unit == 0)
            return (int64_t)unit;
    }
    return element;
}

Phrase step_words(const Launch *launch, const Buffer *buffer, int64_t bytes)
{
    const Shape *shape = &buffer->shape;
    int64_t unit = pointer_unit(launch, buffer);
    if (unit == element_size(shape->type) || bytes % unit) return length_words(shape, bytes);
    bool pixels = shape->layout == LAYOUT_ROWS && unit == (int64_t)shape->strides.x;
    return counted((uint64_t)llabs(bytes / unit), pixels ? "pixel" : phrase("%" PRId64 "-byte value", unit).text);
}

Phrase element_words(const Launch *launch, const Buffer *buffer, int64_t offset)
{
    int64_t unit = pointer_unit(launch, buffer);
    if (offset % unit) return phrase("byte %" PRId64 " of %s", offset, buffer->name);
    return phrase("%s[%" PRId64 "]", buffer->name, offset / unit);
}

const char *line_word(const Shape *shape)
{
    return shape->layout == LAYOUT_COLS ? "column" : "row";
}
