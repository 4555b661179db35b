// The first few findings' facts, on the canvas, each with a line to where it shows.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void callouts_draw(const Frame *frame, Painter *painter);
