// A formula for each size, count and pitch among a kernel's parameters.
#pragma once

#include "cuda/infer/pointer_arguments.h"

// Comes after the pointers, since numbers tell of their buffers. Leaves unknown those that it cannot tell.
void infer_number_arguments(const GivenLaunch *given, const PointerRoles *pointers, InferredLaunch *inferred);
