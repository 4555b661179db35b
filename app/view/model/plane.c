#include "app/view/model/plane.h"

#include <glib.h>

Plane plane_of(const Shape *shape, uint32_t slice, bool of_memory, Cell grid)
{
    g_assert(slice < shape->depth);
    Plane plane = {shape_slice(shape), slice, of_memory, {shape->width, shape->height}, {0, 0}, 1};
    if (of_memory) {
        plane.size =
            (Cell){(int64_t)(shape_pitch(shape) / element_size(shape->type)), (int64_t)shape_slice_lines(shape)};
        if (shape->layout == LAYOUT_ROWS) plane.aspect = 1.0 / shape->channels;
        grid = plane.size;
    }
    plane.reach = (Cell){MAX(plane.size.x, grid.x), MAX(plane.size.y, grid.y)};
    return plane;
}

Cell plane_cell(const Plane *plane, Position at)
{
    const Shape *shape = &plane->shape;
    if (!plane->of_memory) return (Cell){at.x, at.y};
    int64_t channel = MIN(at.channel, shape->channels - 1);
    if (shape->layout == LAYOUT_ROWS) return (Cell){(int64_t)at.x * shape->channels + channel, at.y};
    return shape->layout == LAYOUT_COLS ? (Cell){at.y, channel * shape->width + at.x}
                                        : (Cell){at.x, channel * shape->height + at.y};
}

Position plane_position(const Plane *plane, Cell cell)
{
    Position at = {.x = (uint32_t)cell.x, .y = (uint32_t)cell.y};
    if (plane->of_memory)
        at =
            shape_position_in_line(&plane->shape, (uint32_t)cell.y, (uint64_t)cell.x * element_size(plane->shape.type));
    at.z = plane->slice;
    return at;
}
