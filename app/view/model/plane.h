// The plane is what the canvas shows of a buffer: one slice's pixels, or in the memory view its elements, line by line.
#pragma once

#include "cuda/launch/shape.h"

typedef struct {
    int64_t x, y;
} Cell;

typedef struct {
    Shape shape; // of one slice
    uint32_t slice;
    bool of_memory;
    Cell size;
    Cell reach;    // with the grid's overhang
    double aspect; // a cell's width over its height
} Plane;

// `grid` is how far the launch's threads reach over the image, or zeros. The shape must have that slice.
Plane plane_of(const Shape *shape, uint32_t slice, bool of_memory, Cell grid);

Cell plane_cell(const Plane *plane, Position at);       // whatever its z
Position plane_position(const Plane *plane, Cell cell); // neither of the cell's numbers may be negative

static inline bool cell_within(Cell cell, Cell size)
{
    return cell.x >= 0 && cell.y >= 0 && cell.x < size.x && cell.y < size.y;
}
