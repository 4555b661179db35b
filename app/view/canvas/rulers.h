// The numbers above a viewport and to its left. One that would touch an earlier one is left out.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void rulers_draw(const Frame *frame, Painter *painter, const Viewport *viewport);
