// A launch for a kernel alone, from the kernel and from what is given. Nothing that is given is changed.
#pragma once

#include "cuda/infer/inference.h"

// Arguments and formats are always inferred where they are open; size, block, grid and shared memory only when
// fitting. Appends to `assumptions`. Fails past a limit, but not for an argument that it cannot tell.
bool infer_launch(const GivenLaunch *given, GArray *assumptions, InferredLaunch *inferred, Error *error);
