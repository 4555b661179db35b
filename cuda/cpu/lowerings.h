// A OpLowering for each meaning in cuda/ir/instruction_set.h. Any file of this folder may define one.
#pragma once

#include "cuda/cpu/operands.h"

#define FORM(pattern, operands, meaning) OpLowering cpu_lower_##meaning;
#define INSTRUCTION(opcode, name, role, carried, ...) __VA_ARGS__
#include "cuda/ir/instruction_set.h"
