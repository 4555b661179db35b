// What kind of kernel it is, from its names and from the indexes that it reads.
#pragma once

#include "cuda/infer/inference.h"

// Sets inferred->traits. The kernel has at most MOST_INFERRED_PARAMETERS.
void infer_traits(const GivenLaunch *given, InferredLaunch *inferred);
