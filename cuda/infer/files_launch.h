// Taking the parts of a launch from the file's own host code, where they hold. Each does nothing without such code.
#pragma once

#include "cuda/infer/draft.h"

// The size that the host passes. Zeros where it does not tell every side.
Dim3 files_size(const Draft *draft);

// Whether its launch holds only at that size.
bool files_launch_is_tied(const Draft *draft);

// Zeros where it is not known.
Dim3 files_block(const Draft *draft);

// The block at a large picture's size, if it grows past CUDA's limit while the grid stays as it is; otherwise zeros.
Dim3 files_outgrown_block(const Draft *draft);

// `at_own_size` says whether the draft has the size that the host passes. False where the grid is not taken.
bool take_files_grid(Draft *draft, bool at_own_size);

// The values of the extents besides the picture's, for a draft at the host's size.
void take_files_extents(Draft *draft);

// A buffer that the host makes smaller than inferred gets that size, and so does one that only then holds the accesses.
void take_files_allocations(Draft *draft, bool at_own_size);

// False if the host code would not launch at the draft's size, as after assert(w % 16 == 0).
bool files_condition_holds(const Draft *draft);

// The name of the first pointer that the kernel follows, and that the file passes the host's own memory. Or NULL.
const char *files_host_pointer(const Draft *draft);

// As in <<<height, width>>>. An inferred launch has one block for all sizes.
bool files_block_varies(const Draft *draft);
