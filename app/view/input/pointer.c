#include "app/view/input/pointer.h"

enum { NOTCHES_A_DOUBLING = 3 };

bool pointer_position(const Frame *frame, Point point, Position *at)
{
    const Viewport *viewport = viewports_at(&frame->viewports, point);
    if (!viewport) return false;
    Cell cell = viewport_cell(viewport, point);
    if (!cell_within(cell, frame->plane.reach)) return false;
    *at = plane_position(&frame->plane, cell);
    return true;
}

static bool share_a_cell(const Plane *plane, Position a, Position b)
{
    return plane_cell(plane, a).x == plane_cell(plane, b).x && plane_cell(plane, a).y == plane_cell(plane, b).y;
}

void pointer_pin(ViewState *state, const Frame *frame, Point point)
{
    Position at;
    if (state->camera.on_pin) state->camera = frame->viewports.camera;
    if (!pointer_position(frame, point, &at) || (state->pinned && share_a_cell(&frame->plane, at, state->pin)))
        state->pinned = false;
    else
        state_pin(state, at);
}

void pointer_pan(ViewState *state, const Frame *frame, Point from, Point to)
{
    const Viewports *viewports = &frame->viewports;
    state->camera = viewports_zoomed(viewports, &frame->plane, &frame->room, from, viewports->camera.zoom);
    state->camera.x -= (to.x - from.x) / viewports->items->scale_x;
    state->camera.y -= (to.y - from.y) / viewports->items->scale_y;
}

void pointer_zoom(ViewState *state, const Frame *frame, Point point, double notches)
{
    double zoom = frame->viewports.camera.zoom * exp2(notches / NOTCHES_A_DOUBLING);
    state->camera = viewports_zoomed(&frame->viewports, &frame->plane, &frame->room, point, zoom);
}
