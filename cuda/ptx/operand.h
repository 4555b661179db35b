// Operands and addresses, with each name replaced by a register's number or a variable's address.
#pragma once

#include "cuda/ptx/lowering.h"

bool operand_parse_symbol(Lowering *lowering, PtxAddress *address);
bool operand_parse_address(Lowering *lowering, PtxAddress *address);
// Into a register, where it is a special one.
bool operand_copy_special(Lowering *lowering, Operand *operand);
bool operand_parse(Lowering *lowering, Operand *operand);
