// The launches that fitting chooses among.
#pragma once

#include "cuda/infer/inference.h"

// Sets the size, the size of `out`, the block, the grid and the shared memory of inferred->candidate, where they are
// not given. Needs the traits, and the pointer of `out`.
void infer_launch_candidate(const GivenLaunch *given, InferredLaunch *inferred);
