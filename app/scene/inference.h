// Between a plan and cuda/infer, for a kernel from a file or a lesson.
#pragma once

#include "app/scene/plan.h"

// Sets the plan's `given` and `inferred`, once its buffers are declared. Where an argument cannot be told, it fails
// with a line of options for the person to complete.
bool plan_infer(Plan *plan, Error *error);

// Completes the request and the buffers, and leaves the arguments split.
bool plan_apply_inference(Plan *plan, Error *error);
