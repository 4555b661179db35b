// Why the last launch failed, over the last good picture.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void failure_draw(const Frame *frame, Painter *painter); // only if the results have a failure
