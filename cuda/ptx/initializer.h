// The starting contents of __device__ and __constant__ variables.
#pragma once

#include "cuda/ptx/lowering.h"

// Once for each variable.
bool initializer_read(Lowering *lowering, const Declaration *declaration);
bool initializer_place_module(Lowering *lowering);
