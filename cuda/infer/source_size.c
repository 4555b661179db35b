#include "cuda/infer/source_size.h"

#include <stdlib.h>

#include "cuda/compile/scanner.h"
#include "cuda/infer/names.h"

enum { SMALLEST_FIXED_SIDE = 32, LARGEST_FIXED_SIDE = 8192, LONGEST_FIXED_ROW = 1 << 24 };

// Of `#define NAME 512` or `NAME = 512;`, and otherwise 0.
static unsigned long constant_named(Lexeme name)
{
    Lexeme value = scan_next(name);
    if (!name.in_directive && !lexeme_is(value, "=")) return 0;
    if (!name.in_directive) value = scan_next(value);
    Lexeme after = scan_next(value);
    return after.line != value.line || lexeme_among(after, "; ,") ? strtoul(value.text.start, NULL, 0) : 0;
}

void source_size(const Blob *source, bool linear, uint32_t *width, uint32_t *height)
{
    uint32_t found[MEANS_COUNT + 1] = {0};
    for (Lexeme at = scan_first((const char *)source->data); at.text.length; at = scan_next(at)) {
        unsigned long value = is_word(at) ? constant_named(at) : 0;
        if (value < SMALLEST_FIXED_SIDE || value > (linear ? LONGEST_FIXED_ROW : LARGEST_FIXED_SIDE)) continue;
        char *name = g_strndup(at.text.start, at.text.length);
        Meaning meaning = strcmp(name, "DIM") == 0 ? MEANS_COUNT : name_meaning(name);
        g_free(name);
        if (meaning <= MEANS_COUNT && !found[meaning]) found[meaning] = (uint32_t)value;
    }
    if (found[MEANS_WIDTH] && found[MEANS_HEIGHT]) {
        *width = found[MEANS_WIDTH];
        *height = found[MEANS_HEIGHT];
    } else if (found[MEANS_COUNT]) {
        *width = found[MEANS_COUNT];
        *height = linear ? 1 : *width;
    }
}
