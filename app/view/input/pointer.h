// What the mouse does on the canvas. `frame` is arranged, has a picture, and shows `state`.
#pragma once

#include "app/view/model/frame.h"

// The pixel, padding or overhang under a point; false where there is none.
bool pointer_position(const Frame *frame, Point point, Position *at);

void pointer_pin(ViewState *state, const Frame *frame, Point point); // unpins on the pin, or off the plane
void pointer_pan(ViewState *state, const Frame *frame, Point from, Point to);
void pointer_zoom(ViewState *state, const Frame *frame, Point point, double notches);
