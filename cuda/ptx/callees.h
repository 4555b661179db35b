// Which functions a call through a pointer could reach: those whose address the file takes, and that fit the call.
#pragma once

#include "cuda/ptx/lowering.h"

// Distinct, not null, and the same for each kernel of a module.
static inline uint64_t function_address(uint64_t index)
{
    return 8 * (index + 1);
}

// Fills `addressed`, once.
void callees_find(Lowering *lowering);
uint32_t call_value_size(const Lowering *lowering, CallValue value);
bool callee_fits(const Lowering *lowering, const Function *function, GArray *results, GArray *arguments);
