// On the canvas: the subject, what its thread read and wrote, and where its writers stand in the grid.
#include "app/view/frame.h"

enum { MOST_MARKS = 2048, MOST_ARROWS = 8 };

// With a dark edge, to show on any colour.
static void draw_frame(const Frame *frame, Box box, float radius, Colour colour)
{
    float stroke = roundf(frame->target.scale * (box_width(box) > 1.5F * frame->size ? 2.0F : 1.0F));
    paint_outline(frame->painter, box_inset(box, -1, -1), radius, stroke + 2, faded(COLOUR_CANVAS, 0.8F));
    paint_outline(frame->painter, box, radius, stroke, colour);
}

// Of an access to any buffer, at the same place in the one that is shown. A row that is not there still has a place.
static bool touched_cell(const Frame *frame, const Touch *touch, int64_t offset, Cell *cell)
{
    const Shape *shape = &frame->launch->buffers[touch->buffer].shape;
    Position at;
    if (shape_position(shape, offset, &at)) return *cell = plane_cell(&frame->plane, at), true;
    int64_t pitch = (int64_t)shape_pitch(shape), along = (offset % pitch + pitch) % pitch;
    if (shape->layout != LAYOUT_ROWS) return false;
    *cell = plane_cell(&frame->plane, shape_position_in_line(shape, 0, (uint64_t)along));
    cell->y = (offset - along) / pitch;
    return true;
}

// A table or a list of points has no place in the picture.
static bool is_like_shown(const Frame *frame, uint32_t buffer)
{
    if (buffer == NO_BUFFER) return false;
    const Shape *shape = &frame->launch->buffers[buffer].shape, *shown = &frame->buffer->shape;
    uint64_t pixels = (uint64_t)shape->width * shape->height, shown_pixels = (uint64_t)shown->width * shown->height;
    return pixels * 16 >= shown_pixels && (shape->height > 1) == (shown->height > 1);
}

static void draw_touch(const Frame *frame, const Lens *lens, const Access *access, Cell *last)
{
    Touch touch = touch_of(frame->launch, access);
    if (touch.is_load ? !is_like_shown(frame, touch.buffer) : touch.buffer != frame->shown) return;
    uint32_t step = element_size(frame->launch->buffers[touch.buffer].shape.type);
    for (uint32_t byte = 0; byte < touch.size; byte += step) {
        Cell cell, *previous = &last[touch.is_load];
        if (!touched_cell(frame, &touch, touch.offset + byte, &cell) ||
            (cell.x == previous->x && cell.y == previous->y))
            continue;
        *previous = cell;
        Box box = box_at_least(lens_cell_box(lens, cell), frame->size / 2);
        Colour colour = access->fault != FAULT_NONE ? COLOUR_STRAY : touch.is_load ? COLOUR_LOAD : COLOUR_STORE;
        float inset = touch.is_load && box_width(box) > 2 * frame->size ? frame->size / 2 : 0;
        if (box_width(box) < frame->size)
            paint_box(frame->painter, box, 0, colour);
        else
            draw_frame(frame, box_inset(box, inset, inset), touch.is_load ? frame->size : 0, colour);
    }
}

static void draw_arrow(const Frame *frame, Point from, Point bend, Point to)
{
    float length = hypotf(to.x - bend.x, to.y - bend.y), head = 1.2F * frame->size;
    Point along = {(to.x - bend.x) / length, (to.y - bend.y) / length};
    for (int pass = 0; pass < 2; pass++) {
        float width = frame->target.scale * (pass ? 2.0F : 5.0F);
        Colour ink = pass ? COLOUR_BRIGHT : faded(COLOUR_CANVAS, 0.75F);
        if (from.x != bend.x || from.y != bend.y) paint_line(frame->painter, from, bend, width, ink);
        paint_line(frame->painter, bend, to, width, ink);
        for (int side = -1; side <= 1; side += 2) {
            Point barb = {to.x - head * (along.x + along.y * 0.5F * (float)side),
                          to.y - head * (along.y - along.x * 0.5F * (float)side)};
            paint_line(frame->painter, barb, to, width, ink);
        }
    }
}

// A long arrow keeps to the borders of cells that carry numbers, so as not to strike them through.
static void join_cells(const Frame *frame, Box source, Box target)
{
    Point from = box_middle(source), to = box_middle(target), span = {to.x - from.x, to.y - from.y};
    float length = hypotf(span.x, span.y), clearance = box_width(source) * 0.55F;
    if (length < 2 * clearance + 1.2F * frame->size || length > 1e5F) return;
    if (cells_have_room(frame) && length > 4 * box_width(source)) {
        from = (Point){span.x > 0 ? source.right : source.left, span.y > 0 ? source.bottom : source.top};
        if (fabsf(span.x) > fabsf(span.y))
            to.y = span.y < 0 ? target.bottom : target.top, draw_arrow(frame, from, (Point){from.x, to.y}, to);
        else
            to.x = span.x < 0 ? target.right : target.left, draw_arrow(frame, from, (Point){to.x, from.y}, to);
        return;
    }
    Point gap = {span.x * clearance / length, span.y * clearance / length};
    from = (Point){from.x + gap.x, from.y + gap.y};
    draw_arrow(frame, from, from, (Point){to.x - gap.x, to.y - gap.y});
}

static Box ringed(const Frame *frame, const Lens *lens, Cell cell)
{
    return box_at_least(lens_cell_box(lens, cell), 1.75F * frame->size);
}

// From where a thread stands in the grid to where its store went, when that is somewhere else.
static void draw_stray_store(const Frame *frame, const Lens *lens, const Access *access)
{
    Touch touch = touch_of(frame->launch, access);
    Position home;
    Cell to;
    if (touch.is_load || touch.buffer != frame->shown || !subject_home(frame, access->thread, &home)) return;
    if (!touched_cell(frame, &touch, touch.offset, &to) || (to.x == home.x && to.y == home.y)) return;
    Box from = ringed(frame, lens, (Cell){home.x, home.y});
    draw_frame(frame, from, box_width(from) > 2 * frame->size ? 0 : box_width(from), COLOUR_BRIGHT);
    join_cells(frame, from, lens_cell_box(lens, to));
}

static void draw_thread(const Frame *frame, const Lens *lens, const Inspection *inspection)
{
    Cell last[2] = {{-1, INT64_MIN}, {-1, INT64_MIN}};
    size_t drawn = 0;
    const Access *first_store = NULL;
    for (size_t i = 0; i < inspection->warp.accesses.count && drawn < MOST_MARKS; i++) {
        const Access *access = &inspection->warp.accesses.items[i];
        if (access->thread != inspection->thread) continue;
        draw_touch(frame, lens, access, last);
        drawn++;
        if (!first_store && !touch_of(frame->launch, access).is_load) first_store = access;
    }
    if (first_store && !frame->subject.written) draw_stray_store(frame, lens, first_store);
    const Access *visitors = inspection->visitors.accesses.items;
    for (size_t i = 0, arrows = 0; i < inspection->visitors.accesses.count && arrows < MOST_ARROWS; i++)
        if (i == 0 || visitors[i].thread != visitors[i - 1].thread)
            draw_stray_store(frame, lens, &visitors[i]), arrows++;
}

void marks_draw(const Frame *frame, const Lens *lens)
{
    const Subject *subject = &frame->subject;
    if (subject->kind == SUBJECT_NONE) return;
    const Inspection *inspection = subject_inspection(frame);
    if (inspection) draw_thread(frame, lens, inspection);
    for (size_t i = 0; i < COUNT_OF(subject->nearest); i++) {
        Box box = box_at_least(lens_cell_box(lens, plane_cell(&frame->plane, subject->nearest[i].at)), frame->size);
        if (subject->nearest[i].found) draw_frame(frame, box, 0, COLOUR_GOOD);
    }
    Box box = ringed(frame, lens, plane_cell(&frame->plane, subject->at));
    draw_frame(frame, box, box_width(box) > 2 * frame->size ? 0 : box_width(box), COLOUR_BRIGHT);
}
