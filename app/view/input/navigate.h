// Taking the view to a fault or a finding. `frame` is arranged, has a picture, and shows `state`.
#pragma once

#include "app/view/gl/renderer.h"
#include "app/view/input/press.h"
#include "app/view/model/frame.h"

void navigate_to_next_fault(ViewState *state, const Frame *frame, Renderer *renderer);

// It may change the view, and then arranges the frame again. A number that the frame has not got does nothing.
Effect navigate_to_finding(ViewState *state, Frame *frame, size_t number);
