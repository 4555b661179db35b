// One whole frame: which parts it has, and in what order they are drawn.
#pragma once

#include "app/view/gl/renderer.h"
#include "app/view/model/frame.h"

// Draws an arranged frame into the renderer's target. Of the frame, it changes only the labels and the layouts.
bool compose_frame(Frame *frame, Renderer *renderer, Error *error);
