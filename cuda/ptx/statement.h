// What the files that lower one instruction share.
#pragma once

#include "cuda/ptx/lowering.h"

// An instruction as it is written.
typedef struct {
    PtxToken opcode;
    Instruction instruction; // with its guard and operand count
    Operand operands[MAX_OPERANDS];
    uint32_t address_position; // how many operands precede the address, or UNSET
    PtxAddress address;
} Statement;

// This and the next set the error, and are false.
bool statement_refuse(Lowering *lowering, const Statement *statement);
bool statement_wrong_operands(Lowering *lowering, const Statement *statement);
void statement_respell(Lowering *lowering, Statement *statement, const char *spelling);
