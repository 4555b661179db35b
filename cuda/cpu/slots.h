// The last steps in building a Program.
#pragma once

#include "cuda/cpu/builder.h"

// Removes arithmetic whose results nothing reads.
void slots_drop_unused_ops(Program *program, const Word *words, size_t word_count);

// Turns the numbers of words into offsets of slots. Words share a slot where no thread needs both at once, which keeps
// a warp's registers in the processor's first cache. False where the offsets would not fit in 32 bits.
bool slots_assign(Program *program, const Word *words, size_t word_count);
