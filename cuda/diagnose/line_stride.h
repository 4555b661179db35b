// Tests of a walk's step from line to line, which both a wrong pitch and a wrong row stride need.
#pragma once

#include "cuda/diagnose/inquiry.h"

// Whether the walk's stride is there, and can be trusted.
bool line_stride_is_shown(const Walk *walk);

// Another buffer whose lines are `stride` bytes apart, or as many pixels as that makes here; or NULL.
const Buffer *line_stride_owner(const Inquiry *inquiry, int64_t stride);

// Whether a thread goes `step` bytes from its own place, as if to the next line, where no line is.
bool line_stride_of_neighbours_is(const Inquiry *inquiry, int64_t step);
