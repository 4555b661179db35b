// The line at the window's foot: a notice, or playback's progress, or the keys that apply.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void status_draw(const Frame *frame, Painter *painter);
