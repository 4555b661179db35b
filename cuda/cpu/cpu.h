// The warp executor: runs a Kernel 32 lanes at a time, blocks in parallel.
#pragma once

#include "cuda/trace/pass.h"

// The kernel must be kernel_runnable(). Several threads may call this at once. A fault in the kernel is no failure: it
// goes in the tally.
bool cpu_execute(const Pass *pass, Error *error);
