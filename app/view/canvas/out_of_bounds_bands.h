// In the memory view: the out-of-bounds map, as bands before and after the buffer.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void out_of_bounds_draw(const Frame *frame, Painter *painter, const Viewport *viewport);
