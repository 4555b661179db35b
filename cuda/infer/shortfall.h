// Allocations that are too small for their launch.
#pragma once

#include "cuda/infer/outline.h"
#include "cuda/launch/launch.h"

// What a launch is evidently meant to cover, where its buffer cannot hold that; otherwise zeros.
typedef struct {
    uint64_t elements;
    uint32_t element_bytes;
} Shortfall;

Shortfall shape_shortfall(const Launch *launch, const Outline *outline, const Shape *shape);
