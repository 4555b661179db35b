// The table of keys, on a card.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void help_draw(const Frame *frame, Painter *painter);
