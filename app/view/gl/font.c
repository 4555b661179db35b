// Glyphs are packed into the atlas left to right, on shelves as high as their tallest. Nothing is ever moved or taken
// out: when the atlas is filling up, the next frame starts with an empty one.
#include "app/view/gl/font.h"

#include <stb_truetype.h>
#include <string.h>

#include "cuda/base/embedded.h"

enum { ATLAS_SIDE = 2048, GLYPH_SLOTS = 8192, LARGEST_GLYPH = 256 };

struct Font {
    stbtt_fontinfo face;
    float advance; // in the font's units
    GLuint atlas;
    int shelf_x, shelf_y, shelf_height;
    size_t glyph_count;
    Glyph glyphs[GLYPH_SLOTS]; // an open hash table; size 0 is a free slot
    uint8_t thicker[256], bitmap[LARGEST_GLYPH * LARGEST_GLYPH];
};

Font *font_create(void)
{
    Font *font = g_new0(Font, 1);
    stbtt_InitFont(&font->face, (const uint8_t *)embedded_file("font.ttf")->data, 0);
    int advance = 0;
    stbtt_GetCodepointHMetrics(&font->face, 'M', &advance, NULL);
    font->advance = (float)advance;
    // Light strokes on a dark ground look thin when coverage is blended as it is.
    for (int i = 0; i < 256; i++) font->thicker[i] = (uint8_t)lround(255 * pow(i / 255.0, 0.78));

    glGenTextures(1, &font->atlas);
    font_begin_frame(font);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return font;
}

void font_destroy(Font *font)
{
    if (font) glDeleteTextures(1, &font->atlas);
    g_free(font);
}

void font_begin_frame(Font *font)
{
    glActiveTexture(GL_TEXTURE0 + UNIT_ATLAS);
    glBindTexture(GL_TEXTURE_2D, font->atlas);
    if (font->glyph_count < GLYPH_SLOTS / 2 && font->shelf_y < ATLAS_SIDE * 2 / 3) return;
    memset(font->glyphs, 0, sizeof font->glyphs);
    font->glyph_count = 0;
    font->shelf_x = font->shelf_y = font->shelf_height = 0;
}

static bool rasterise(Font *font, Glyph *glyph)
{
    float scale = (float)glyph->size / font->advance;
    int right = 0;
    int bottom = 0;
    int code = (int)glyph->code;
    stbtt_GetCodepointBitmapBox(&font->face, code, scale, scale, &glyph->left, &glyph->top, &right, &bottom);
    int width = glyph->width = MIN(right - glyph->left, LARGEST_GLYPH);
    int height = glyph->height = MIN(bottom - glyph->top, LARGEST_GLYPH);
    if (font->shelf_x + width > ATLAS_SIDE) {
        font->shelf_y += font->shelf_height;
        font->shelf_x = font->shelf_height = 0;
    }
    if (font->shelf_y + height > ATLAS_SIDE) return false;
    glyph->x = font->shelf_x;
    glyph->y = font->shelf_y;
    font->shelf_x += width;
    font->shelf_height = MAX(font->shelf_height, height);

    stbtt_MakeCodepointBitmap(&font->face, font->bitmap, width, height, width, scale, scale, code);
    for (int i = 0; i < width * height; i++) font->bitmap[i] = font->thicker[font->bitmap[i]];
    glActiveTexture(GL_TEXTURE0 + UNIT_ATLAS);
    glTexSubImage2D(GL_TEXTURE_2D, 0, glyph->x, glyph->y, width, height, GL_RED, GL_UNSIGNED_BYTE, font->bitmap);
    return true;
}

const Glyph *font_glyph(Font *font, uint32_t code, uint32_t size)
{
    for (uint32_t slot = code + size * 131;; slot++) {
        Glyph *glyph = &font->glyphs[slot % GLYPH_SLOTS];
        if (glyph->code == code && glyph->size == size) return glyph;
        if (glyph->size) continue;
        Glyph added = {.code = code, .size = size};
        if (font->glyph_count == GLYPH_SLOTS - 1 || !rasterise(font, &added)) return NULL;
        font->glyph_count++;
        *glyph = added;
        return glyph;
    }
}
