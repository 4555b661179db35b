// Which buffers besides `out` a kernel is meant to fill.
#pragma once

#include "app/scene/plan.h"

// Sets Buffer.must_be_filled. Needs the shapes, the threads and the arguments.
void plan_find_outputs(Plan *plan);
