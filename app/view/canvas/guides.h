// The edges of the image and of the grid, and the blocks' indexes.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void guides_draw(const Frame *frame, Painter *painter, const Viewport *viewport);
