// Which functions a call through a pointer could reach: those whose address the file takes, and that fit the call.
#pragma once

#include "cuda/ptx/lowering.h"

// Fills `addressed`, once.
void callees_find(Lowering *lowering);
uint32_t call_value_size(const Lowering *lowering, CallValue value);
bool callee_fits(const Lowering *lowering, const Function *function, GArray *results, GArray *arguments);
