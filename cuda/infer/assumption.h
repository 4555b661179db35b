// Something that a launch takes for granted, as data. app/scene/assumptions.c has the words.
#pragma once

#include <glib.h>
#include <stdint.h>

// With the fields that each sets.
typedef enum {
    // The launch.
    ASSUMED_GREY,         // buffer: it holds a colour picture in one channel
    ASSUMED_CHANNELS,     // buffer: it has the picture's, which its pointer does not tell
    ASSUMED_SMALLER_SIZE, // from: the size that the file launches it at
    ASSUMED_OTHER_GRID,   // than the file's own
    ASSUMED_NUMBERS,      // fields
    ASSUMED_BLOCK,
    ASSUMED_ALL_SHARED_MEMORY,
    ASSUMED_NO_SHARED_MEMORY, // variable
    ASSUMED_ZERO_CONSTANT,    // variable
    ASSUMED_EVEN_CONSTANT,    // variable: its values are equal, and not 0

    // Each has a buffer.
    ASSUMED_PADDING,
    ASSUMED_ALLOCATION, // it is as large as the host code makes it
    ASSUMED_BOX_FILTER,
    ASSUMED_COPY_OF_IMAGE,
    ASSUMED_SAMPLING,

    // Files.
    ASSUMED_BY_COMPILER,    // text: its note on what it left out
    ASSUMED_RESIZED_ARRAY,  // text: the path; from, to
    ASSUMED_NO_EXPECTATION, // from: the size of the file's --expect, which --size has overridden
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    uint64_t fields;   // a bit for each of the kernel's
    uint32_t variable; // an index into the kernel's
    uint32_t buffer;   // and into the launch's
    struct {
        uint32_t width, height, depth;
    } from, to;
    const char *text; // borrowed
} Assumption;

static inline void assumptions_add(GArray *assumptions, Assumption assumption)
{
    g_array_append_val(assumptions, assumption);
}
