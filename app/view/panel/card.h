// A card that covers the canvas for a while.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

// Centred, and no larger than fits. Gives the room inside it.
Box card_draw(const Frame *frame, Painter *painter, Box within, float width, float height);
