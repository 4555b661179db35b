// Finding the way to a buffer's faults.
#pragma once

#include "app/view/gl/renderer.h"
#include "app/view/model/frame.h"

// Where the next patch of faults starts after the pin: in reading order, slice after slice, and round again. With no
// pin the search starts at the top of the slice on show. A located finding counts too. False, with the reason, where
// there is none.
bool fault_after_pin(const Frame *frame, Renderer *renderer, Position *at, Error *error);
