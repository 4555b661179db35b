// Operands for testing an instruction: every pair of a type's edge values, and then seeded random ones.
#pragma once

#include "cuda/ir/kernel.h"

enum { OPERAND_PLACES = 4, OPERAND_SETS = 1024 };

// The bits of the source at `place` in one set. The same on every machine: a GPU's results for them are recorded.
uint64_t test_operand(PtxType type, uint32_t place, uint32_t set);
