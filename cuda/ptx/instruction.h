// Gives each written instruction its role, and checks the operands that the back ends rely on.
#pragma once

#include "cuda/ptx/lowering.h"

// From just after the opcode, up to the `;`.
bool instruction_lower(Lowering *lowering, PtxToken opcode, Operand guard);
