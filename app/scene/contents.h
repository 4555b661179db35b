// What buffers and variables hold when a launch starts, and what `out` should hold when it ends.
#pragma once

#include "app/scene/plan.h"

// For a valid launch. It is the only step that allocates much.
bool plan_make_contents(Plan *plan, Error *error);
