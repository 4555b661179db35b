// Experiments: single blocks of a launch with other extents are run, to see where they would write.
#pragma once

#include "cuda/diagnose/evidence.h"

// The first index along which a larger launch would write something that this one misses; or NO_INDEX.
LaunchIndex what_if_short_index(Evidence *evidence, const Walk *walk);

// How far from `position` the kernel's test stops the axis; INT64_MAX unless that is within two positions.
int64_t what_if_guard_distance(Evidence *evidence, const Walk *walk, const WalkAxis *axis, int64_t position);

// A threadIdx for which a larger block would do more, though the second along `block` does nothing; or NO_INDEX.
LaunchIndex what_if_distant_blocks(Evidence *evidence, const Walk *walk, LaunchIndex *block);

// Whatever becomes of a flat index, how far it steps between blocks, if they overlap or leave a gap; otherwise 0.
uint32_t what_if_flat_block_step(Evidence *evidence, const Walk *walk);

// Whether the step along `block` changes with the grid's extent along `grown`.
bool what_if_step_follows_grid(Evidence *evidence, const Walk *walk, LaunchIndex block, LaunchIndex grown);
