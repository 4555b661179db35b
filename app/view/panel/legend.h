// What each colour and pattern on the canvas stands for.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void legend_draw(const Frame *frame, Painter *painter); // needs a picture
