// An mbarrier, as cuda::barrier and a block's cuda::pipeline use it, becomes atomics on its 64-bit word. So both back
// ends run it, and the check for races sees the order that it makes. For cuda/checks/check_async.c, MOD_ASYNC marks the
// atomic that ties a thread's copies to a barrier, and the load that waits for one.
#pragma once

#include "cuda/ptx/statement.h"

// For `mbarrier` and `cp.async.mbarrier.arrive`, once the operands have been read.
bool mbarrier_lower(Lowering *lowering, Statement *statement);

static inline bool is_mbarrier(const Instruction *instruction)
{
    return instruction->opcode == OPCODE_MBARRIER || starts_with(instruction->spelling, "cp.async.mbarrier.");
}
