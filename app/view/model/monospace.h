// Measuring text. Every character is equally wide, and a size is that width in screen pixels.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

// The next character, stepping past it. A byte that is not UTF-8 reads as U+FFFD.
uint32_t text_next_character(const char **text);
size_t text_count_characters(const char *text, size_t bytes); // in at most so many bytes
float text_width(float size, const char *text);

static inline float line_height(float size)
{
    return roundf(size * 2.25F);
}
