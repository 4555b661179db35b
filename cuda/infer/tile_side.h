// The block that a kernel's shared arrays are sized for.
#pragma once

#include "cuda/ir/kernel.h"

// N where the first such array is [N][N] or [N][N + 1], or for a `linear` kernel [N], and N is a block's usual side.
// Otherwise 0.
uint32_t tile_side(const Kernel *kernel, bool linear);
