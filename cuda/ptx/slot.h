// Where calls keep their parameters and results: in registers where possible, else in a stack in local memory.
#pragma once

#include "cuda/ptx/lowering.h"

bool slot_new(Lowering *lowering, const Declaration *declaration, uint32_t *slot);
bool slot_address(Lowering *lowering, uint32_t slot, uint64_t *address);
bool slot_emit_access(Lowering *lowering, uint32_t slot, Instruction access, Operand value);
// After the last instruction has been emitted.
bool slots_settle(Lowering *lowering);
