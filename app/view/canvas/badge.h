// A finding's letter, on the canvas and in the panel.
#pragma once

#include "app/view/gl/painter.h"
#include "cuda/diagnose/diagnosis.h"

Colour badge_colour(Severity severity);

// A square as high as the box, at its left. `number` is the finding's in the frame.
void badge_draw(Painter *painter, Box box, float size, Severity severity, size_t number);
