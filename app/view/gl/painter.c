#include "app/view/gl/painter.h"

#include <endian.h>

enum { CLIP_PLANES = 4 };

typedef struct {
    Box ends;
    float kind, detail[3]; // see shaders/paint.frag
    Box clip;
    Colour first_colour, last_colour;
} Shape2D;

void painter_init(Painter *painter)
{
    *painter = (Painter){.font = font_create(),
                         .shapes = g_array_new(FALSE, FALSE, sizeof(Shape2D)),
                         .hotspots = g_array_new(FALSE, FALSE, sizeof(Hotspot))};
    glGenVertexArrays(1, &painter->vertices);
    glGenBuffers(1, &painter->buffer);
    glBindVertexArray(painter->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, painter->buffer);
    static const size_t offsets[] = {offsetof(Shape2D, ends), offsetof(Shape2D, kind), offsetof(Shape2D, clip),
                                     offsetof(Shape2D, first_colour), offsetof(Shape2D, last_colour)};
    for (GLuint i = 0; i < COUNT_OF(offsets); i++) {
        bool colour = offsets[i] >= offsetof(Shape2D, first_colour);
        const void *offset = (const void *)offsets[i]; // NOLINT(performance-no-int-to-ptr): as GL wants it
        glVertexAttribPointer(i, 4, colour ? GL_UNSIGNED_BYTE : GL_FLOAT, colour, sizeof(Shape2D), offset);
        glVertexAttribDivisor(i, 1);
        glEnableVertexAttribArray(i);
    }
}

void painter_release(Painter *painter)
{
    font_destroy(painter->font);
    glDeleteVertexArrays(1, &painter->vertices);
    glDeleteBuffers(1, &painter->buffer);
    g_array_unref(painter->shapes);
    g_array_unref(painter->hotspots);
    *painter = (Painter){0};
}

void painter_begin(Painter *painter, const Target *target)
{
    font_begin_frame(painter->font);
    g_array_set_size(painter->shapes, 0);
    g_array_set_size(painter->hotspots, 0);
    painter->clip = box_at(0, 0, (float)target->width, (float)target->height);
}

bool painter_flush(Painter *painter, Shaders *shaders, const Target *target, Error *error)
{
    if (painter->shapes->len == 0) return true;
    GLuint program = shaders_use(shaders, PROGRAM_PAINT, "", target, error);
    if (!program) return false;
    UNIFORM(2f, program, "frame_size", (float)target->width, (float)target->height);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
    glBindVertexArray(painter->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, painter->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(painter->shapes->len * sizeof(Shape2D)), painter->shapes->data,
                 GL_STREAM_DRAW);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE); // a compositor would heed the alpha
    glEnable(GL_BLEND);
    for (GLenum i = 0; i < CLIP_PLANES; i++) glEnable(GL_CLIP_DISTANCE0 + i);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)painter->shapes->len);
    for (GLenum i = 0; i < CLIP_PLANES; i++) glDisable(GL_CLIP_DISTANCE0 + i);
    glDisable(GL_BLEND);
    return true;
}

Hotspot painter_hotspot_at(const Painter *painter, Point point)
{
    for (size_t i = painter->hotspots->len; i--;) {
        const Hotspot *hotspot = &g_array_index(painter->hotspots, Hotspot, i);
        if (box_holds(hotspot->box, point)) return *hotspot;
    }
    return (Hotspot){0};
}

static void add(Painter *painter, Shape2D shape, Colour first, Colour last)
{
    if (shape.kind != SHAPE_LINE && box_is_empty(box_overlap(shape.ends, painter->clip))) return;
    shape.clip = painter->clip;
    shape.first_colour = htobe32(first);
    shape.last_colour = htobe32(last);
    g_array_append_val(painter->shapes, shape);
}

void paint_box(Painter *painter, Box box, float radius, Colour colour)
{
    paint_outline(painter, box, radius, 0, colour);
}

void paint_outline(Painter *painter, Box box, float radius, float stroke, Colour colour)
{
    radius = fminf(radius, fminf(box_width(box), box_height(box)) / 2);
    add(painter, (Shape2D){.ends = box, .kind = SHAPE_BOX, .detail = {radius, stroke}}, colour, colour);
}

void paint_pattern(Painter *painter, Box box, InkPattern pattern, Colour colour)
{
    add(painter, (Shape2D){.ends = box, .kind = SHAPE_BOX, .detail = {0, 0, (float)pattern}}, colour, colour);
}

void paint_ramp(Painter *painter, Box box, Colour left, Colour right)
{
    add(painter, (Shape2D){.ends = box, .kind = SHAPE_BOX}, left, right);
}

void paint_line(Painter *painter, Point from, Point to, float width, Colour colour)
{
    Shape2D line = {.ends = {from.x, from.y, to.x, to.y}, .kind = SHAPE_LINE, .detail = {width / 2}};
    add(painter, line, colour, colour);
}

void paint_hotspot(Painter *painter, Hotspot hotspot)
{
    hotspot.box = box_overlap(hotspot.box, painter->clip);
    g_array_append_val(painter->hotspots, hotspot);
}

float paint_bytes(Painter *painter, Point at, float size, Colour colour, const char *text, size_t bytes)
{
    float x = roundf(at.x);
    float baseline = roundf(at.y) + roundf(size * 1.7F);
    for (const char *next = text; (size_t)(next - text) < bytes && *next;) {
        uint32_t code = text_next_character(&next);
        const Glyph *glyph = code > ' ' ? font_glyph(painter->font, code, (uint32_t)size) : NULL;
        if (glyph) {
            Box box =
                box_at(x + (float)glyph->left, baseline + (float)glyph->top, (float)glyph->width, (float)glyph->height);
            Shape2D shape = {.ends = box, .kind = SHAPE_GLYPH, .detail = {(float)glyph->x, (float)glyph->y}};
            add(painter, shape, colour, colour);
        }
        x += size;
    }
    return x;
}

float paint_text(Painter *painter, Point at, float size, Colour colour, const char *text)
{
    return paint_bytes(painter, at, size, colour, text, SIZE_MAX);
}

void paint_centred(Painter *painter, Point middle, float size, Colour colour, const char *text)
{
    Point at = {middle.x - text_width(size, text) / 2, middle.y - line_height(size) / 2};
    paint_text(painter, at, size, colour, text);
}
