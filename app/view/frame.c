#include "app/view/frame.h"

#include <string.h>

static Regions divide_window(const Frame *frame)
{
    float width = (float)frame->target.width, height = (float)frame->target.height;
    if (frame->bare) return (Regions){.canvas = {0, 0, width, height}};
    float size = frame->size, line = line_height(size);
    float panel_width = fminf(size * clampf(roundf(width / size * 0.29F), 44, 62), roundf(width / 2));
    float right = width - panel_width, columns = right / size;

    Regions regions;
    regions.status = (Box){0, height - line - size, width, height};
    regions.panel = (Box){right, 0, width, regions.status.top};
    regions.tabs = (Box){0, 0, right, line + roundf(1.5F * size)};
    float strip_height = height < 30 * line ? 0 : roundf(line * (height < 42 * line ? 6.2F : 7.6F));
    regions.strip = (Box){0, regions.status.top - strip_height, right, regions.status.top};
    float legend_lines = columns > 125 ? 2.0F : columns > 84 ? 3.0F : 4.0F;
    regions.legend = (Box){0, regions.strip.top - legend_lines * line - size, right, regions.strip.top};
    regions.canvas = (Box){0, regions.tabs.bottom, right, fmaxf(regions.legend.top, regions.tabs.bottom)};
    return regions;
}

static Room room_for_plane(const Frame *frame)
{
    Room room = {.canvas = frame->regions.canvas, .readable = 7 * frame->size};
    if (!frame->bare) {
        room.ruler_left = (frame->size - 1) * (float)(strlen(format("%lld", (long long)frame->plane.reach.y).text) + 2);
        room.ruler_top = line_height(frame->size) + frame->size / 2;
    }
    room.before = strays_height(frame, 0), room.after = strays_height(frame, 1);
    return room;
}

Cell grid_reach(const Launch *launch, Placement placement)
{
    if (!placement.known) return (Cell){0, 0};
    Cell reach = {(int64_t)launch->grid.x * launch->block.x, (int64_t)launch->grid.y * launch->block.y};
    return placement.swapped ? (Cell){reach.y, reach.x} : reach;
}

bool grid_stores_past_edge(const Launch *launch, const Trace *trace, Placement placement)
{
    const Shape *shape = &launch->buffers[placement.buffer].shape;
    Cell grid = grid_reach(launch, placement);
    uint64_t inside = (uint64_t)(MIN(grid.x, shape->width) * MIN(grid.y, shape->height));
    return trace->tally.storing_threads > inside * launch->grid.z * launch->block.z;
}

void frame_follow_picture(Frame *frame)
{
    const Picture *picture = &frame->results->picture;
    frame->scene = &picture->scene;
    frame->launch = &picture->scene.record->launch;
    frame->trace = &picture->scene.record->trace;
    frame->shown = picture->shown;
    frame->buffer = &frame->launch->buffers[frame->shown];
    frame->summary = &frame->trace->buffers[frame->shown];
}

void frame_arrange(Frame *frame, Placement placement, Cell grid)
{
    const Picture *picture = &frame->results->picture;
    frame->size = roundf(8 * frame->target.scale);
    frame->regions = divide_window(frame);
    frame->view = frame->state->view;
    if (!picture->serial) return;

    if (frame->view == VIEW_DIFFERENCE && !frame->buffer->expected) frame->view = VIEW_RESULT;
    frame->channel = frame->state->channel < (int)frame->buffer->shape.channels ? frame->state->channel : ALL_CHANNELS;
    frame->placement = placement;
    bool only_the_result = frame->bare && frame->view == VIEW_RESULT;
    frame->placement.known &= placement.buffer == frame->shown && !only_the_result;
    frame->plane = plane_of(&frame->buffer->shape, frame->view == VIEW_MEMORY, only_the_result ? (Cell){0, 0} : grid);
    frame->room = room_for_plane(frame);
    frame->lenses = lenses_arrange(&frame->plane, frame->state, &frame->room);
}

bool frame_is_close(const Frame *frame)
{
    return frame->lenses.camera.zoom * frame->plane.aspect >= 1.25F * frame->size;
}

bool frame_shows_input(const Frame *frame)
{
    return !frame->buffer->must_be_filled && frame->summary->written.count == 0;
}

uint32_t frame_marks(const Frame *frame)
{
    uint32_t marks = 0;
    for (Mark mark = 0; mark < MARK_COUNT; mark++) marks |= (uint32_t)(frame->summary->marked[mark].count > 0) << mark;
    if (!frame->buffer->must_be_filled) marks &= ~(1U << MARK_UNWRITTEN);
    if (frame->view != VIEW_DIFFERENCE) marks &= ~(1U << MARK_MISMATCH);
    if (frame->view == VIEW_DIFFERENCE) marks &= 1U << MARK_MISMATCH | 1U << MARK_NOT_FINITE;
    if (frame->view == VIEW_RESULT) marks &= 1U << MARK_NOT_FINITE;
    return marks;
}

// A thread that does several things wrong counts once for each.
uint64_t frame_faulty_threads(const Frame *frame)
{
    uint64_t threads = 0;
    for (size_t buffer = 0; buffer <= LIMIT_BUFFERS; buffer++)
        for (Fault fault = 0; fault < FAULT_COUNT; fault++)
            threads += frame->trace->tally.buffers[buffer].faults[fault].threads;
    return threads;
}

void frame_add_hotspot(Frame *frame, Box box, char key, const Finding *finding)
{
    if (frame->hotspot_count < MAX_HOTSPOTS)
        frame->hotspots[frame->hotspot_count++] = (Hotspot){box_overlap(box, frame->painter->clip), {key}, finding};
}

// Clearing costs a GPU far less than shading does.
static void clear(const Target *target, Box box, Colour colour)
{
    if (box_is_empty(box)) return;
    glEnable(GL_SCISSOR_TEST);
    glScissor((int)box.left, target->height - (int)box.bottom, (int)box_width(box), (int)box_height(box));
    glClearColor(colour_part(colour, 0), colour_part(colour, 1), colour_part(colour, 2), 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static void clear_around(const Target *target, Box box, Box hole, Colour colour)
{
    hole = box_overlap(box, hole);
    if (box_is_empty(hole)) hole = box_at(box.left, box.top, 0, 0);
    clear(target, (Box){box.left, box.top, hole.right, hole.top}, colour);
    clear(target, (Box){box.left, hole.top, hole.left, hole.bottom}, colour);
    clear(target, (Box){box.left, hole.bottom, hole.right, box.bottom}, colour);
    clear(target, (Box){hole.right, box.top, box.right, box.bottom}, colour);
}

static bool draw_lens(Frame *frame, const Lens *lens, Error *error)
{
    if (!canvas_draw(frame, lens, error)) return false;
    frame->painter->clip = lens->area;
    guides_draw(frame, lens);
    strays_draw(frame, lens);
    marks_draw(frame, lens);
    return cells_draw(frame, lens, error);
}

static void draw_surroundings(Frame *frame, Box window)
{
    const Regions *regions = &frame->regions;
    frame->painter->clip = regions->canvas;
    if (frame->scene) callouts_draw(frame);
    for (size_t i = 0; frame->scene && i < frame->lenses.count; i++) rulers_draw(frame, &frame->lenses.items[i]);
    frame->painter->clip = regions->legend;
    if (frame->scene) legend_draw(frame);
    frame->painter->clip = regions->strip;
    if (frame->scene && !box_is_empty(regions->strip)) strip_draw(frame);
    frame->painter->clip = regions->tabs;
    tabs_draw(frame);
    frame->painter->clip = regions->panel;
    panel_draw(frame);
    frame->painter->clip = window;
    status_draw(frame);

    float rule = roundf(frame->target.scale);
    paint_box(frame->painter, box_at(regions->panel.left, 0, rule, regions->panel.bottom), 0, COLOUR_RULE);
    paint_box(frame->painter, box_at(0, regions->strip.top, regions->strip.right, rule), 0, COLOUR_RULE);
    paint_box(frame->painter, box_at(0, regions->status.top, window.right, rule), 0, COLOUR_RULE);
}

bool frame_draw(Frame *frame, Error *error)
{
    const Target *target = &frame->target;
    Box window = {0, 0, (float)target->width, (float)target->height};
    frame->hotspot_count = 0;
    painter_begin(frame->painter, target);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    clear_around(target, window, frame->regions.canvas, COLOUR_PANEL);
    clear_around(target, frame->regions.canvas, frame->scene ? canvas_box(frame, frame->lenses.items) : (Box){0},
                 COLOUR_CANVAS);

    for (size_t i = 0; frame->scene && i < frame->lenses.count; i++)
        if (!draw_lens(frame, &frame->lenses.items[i], error)) return false;
    glFlush(); // the GPU shades the canvas while the text is laid out
    if (!frame->bare) draw_surroundings(frame, window);
    frame->painter->clip = window;
    if (frame->results->failed)
        failure_draw(frame);
    else if (frame->state->chart)
        chart_draw(frame);
    if (frame->state->help) help_draw(frame);
    return painter_flush(frame->painter, frame->shaders, target, error);
}
