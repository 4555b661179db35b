// Which buffer each of a kernel's pointers gets.
#pragma once

#include "cuda/infer/inference.h"

// Each is NULL where the kernel has none.
typedef struct {
    const Parameter *input, *output; // those that get `in` and `out`
    const Parameter *filter;         // the last
} PointerRoles;

// Needs the traits. Adds the buffers that are missing, and fails where they would be too many.
bool infer_pointer_arguments(const GivenLaunch *given, InferredLaunch *inferred, PointerRoles *roles, Error *error);
