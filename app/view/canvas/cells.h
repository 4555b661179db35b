// Zoomed in, each cell carries its owner and its value.
#pragma once

#include "app/view/gl/renderer.h"
#include "app/view/model/frame.h"

bool cells_have_room(const Frame *frame); // for those numbers
bool cells_draw(const Frame *frame, Renderer *renderer, const Viewport *viewport, Error *error);
