// How many registers a kernel needs, which only ptxas knows, and how many threads that leaves room for.
#pragma once

#include "cuda/ir/kernel.h"

enum { REGISTERS_ALWAYS_FIT = 256 }; // threads in a block, whatever the kernel

// For each thread, on the GPU that its PTX targets. It takes a tenth of a second or so, and gives 0 where ptxas cannot
// be asked. `cancel` may be NULL.
uint32_t registers_needed(const Kernel *kernel, const atomic_bool *cancel);

// In a block, or in all the blocks of one multiprocessor. `registers` is above 0.
uint32_t registers_most_threads(uint32_t registers);
