// On the canvas: the subject, what its thread read and wrote, and where its writers stand in the grid.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void marks_draw(const Frame *frame, Painter *painter, const Viewport *viewport);
