// The side panel. Where the window is short, its sections leave out what matters least until it is scrolled.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

// Needs a picture. Gives the frame's scroll, cut to how far the panel can go.
float panel_draw(const Frame *frame, Painter *painter);
