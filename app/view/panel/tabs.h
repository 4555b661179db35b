// The views' tabs above the canvas, with the buffer's name and the zoom.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void tabs_draw(const Frame *frame, Painter *painter);
