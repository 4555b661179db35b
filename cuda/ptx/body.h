// A function's body: its statements, labels and branches.
#pragma once

#include "cuda/ptx/lowering.h"

// From its `{` to just after its `}`.
bool body_lower(Lowering *lowering);
