// The embedded monospaced font, drawn into a texture as its glyphs are needed.
#pragma once

#include "app/view/gl/shader.h"

typedef struct Font Font;

// A size is the width of a character, in whole pixels.
typedef struct {
    uint32_t code, size;
    int x, y, width, height; // in the atlas
    int left, top;           // from the pen, which stands on the baseline
} Glyph;

Font *font_create(void);
void font_destroy(Font *font);

// Call between frames: it binds the atlas, and empties one that is filling up.
void font_begin_frame(Font *font);
const Glyph *font_glyph(Font *font, uint32_t code, uint32_t size); // NULL when the atlas is full
