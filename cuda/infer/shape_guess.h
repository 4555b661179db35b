// The shape of one of a program's buffers, when all that the program says is how many bytes it has.
#pragma once

#include "cuda/infer/outline.h"
#include "cuda/infer/shape_hints.h"
#include "cuda/infer/strides.h"

// The likeliest shape, or one line where nothing is plausible. Sets *assumed unless the program has said as much. Of
// the launch it reads only the grid and the block.
Shape shape_guess(const Launch *launch, const Outline *outline, const ShapeHints *hints, const AccessStrides *strides,
                  bool *assumed);

// False where shape_guess() gives the same whatever strides are observed.
bool shape_guess_needs_strides(const Kernel *kernel, const Outline *outline);
