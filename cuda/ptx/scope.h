// Names inside functions. Each pair of braces, in each inlined copy of a function, is a scope.
#pragma once

#include "cuda/ptx/lowering.h"

bool scope_open(Lowering *lowering, uint32_t parent);
void scope_close(Lowering *lowering);
bool scope_define(Lowering *lowering, PtxToken name, PtxSymbol symbol);
bool scope_declare(Lowering *lowering, const Declaration *declaration);
// Valid until the next definition.
PtxSymbol *scope_look_up(const Lowering *lowering, uint32_t scope, Span name);
// OPERAND_NONE where it names none.
bool scope_find_register(Lowering *lowering, PtxToken name, Operand *operand);
