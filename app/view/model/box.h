// Places on the screen, in framebuffer pixels from the top left.
#pragma once

#include <math.h>

#include "cuda/base/util.h"

typedef struct {
    float x, y;
} Point;

typedef struct {
    float left, top, right, bottom;
} Box;

static inline Box box_at(float left, float top, float width, float height)
{
    return (Box){left, top, left + width, top + height};
}

static inline float box_width(Box box)
{
    return box.right - box.left;
}

static inline float box_height(Box box)
{
    return box.bottom - box.top;
}

static inline Point box_middle(Box box)
{
    return (Point){(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

static inline bool box_is_empty(Box box)
{
    return box.right <= box.left || box.bottom <= box.top;
}

static inline bool box_holds(Box box, Point point)
{
    return point.x >= box.left && point.x < box.right && point.y >= box.top && point.y < box.bottom;
}

static inline Box box_inset(Box box, float x, float y)
{
    return (Box){box.left + x, box.top + y, box.right - x, box.bottom - y};
}

static inline Box box_overlap(Box a, Box b)
{
    return (Box){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right), MIN(a.bottom, b.bottom)};
}

static inline Box box_rounded(Box box)
{
    return (Box){roundf(box.left), roundf(box.top), roundf(box.right), roundf(box.bottom)};
}

// Grown about its middle, where it is smaller.
static inline Box box_at_least(Box box, float side)
{
    return box_inset(box, fminf(0, (box_width(box) - side) / 2), fminf(0, (box_height(box) - side) / 2));
}

static inline double clamp(double value, double lowest, double highest)
{
    return fmax(lowest, fmin(value, highest));
}

static inline float clampf(float value, float lowest, float highest)
{
    return fmaxf(lowest, fminf(value, highest));
}
