#include "cuda/ptx/statement.h"

static const char *feature_of(const Instruction *instruction)
{
    Opcode opcode = instruction->opcode;
    if (strstr(instruction->spelling, "cluster") && opcode != OPCODE_CP) return "clusters of blocks are";
    if (opcode == OPCODE_TXQ || opcode == OPCODE_SUQ) return "queries of textures and surfaces are";
    if (opcode == OPCODE_SURED) return "reductions in surfaces are";
    if (opcode >= OPCODE_WMMA && opcode <= OPCODE_TCGEN05) return "tensor cores are";
    if (opcode == OPCODE_MBARRIER || instruction_has_modifier(instruction, MOD_BULK)) return "bulk copies are";
    return "this instruction is";
}

bool statement_refuse(Lowering *lowering, const Statement *statement)
{
    Opcode opcode = statement->instruction.opcode;
    const char *older = opcode == OPCODE_CP || opcode == OPCODE_MBARRIER
                            ? "With --arch sm_80, cuda::memcpy_async and Thrust do without them. "
                            : "";
    return REFUSE(lowering, "cannot trace `%.*s`: %s not supported. %s" REFUSAL_ADVICE, SHOWN(statement->opcode.text),
                  feature_of(&statement->instruction), older);
}

bool statement_wrong_operands(Lowering *lowering, const Statement *statement)
{
    return FAIL_AT(&lowering->lexer, statement->opcode, "these operands do not suit `%.*s`",
                   SHOWN(statement->opcode.text));
}

void statement_respell(Lowering *lowering, Statement *statement, const char *spelling)
{
    Instruction *instruction = &statement->instruction;
    *instruction = lowering_instruction(lowering, spelling, instruction->guard, instruction->operand_count);
}
