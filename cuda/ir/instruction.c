#include "cuda/ir/instruction.h"

#include <string.h>

const OpcodeInfo opcodes[OPCODE_COUNT] = {
    {"", ROLE_COMPUTE, CARRIES_NONE, (const InstructionForm[]){{0}}},
#define FORM(pattern, operands, meaning) {pattern, operands},
#define INSTRUCTION(opcode, name, role, carried, ...)                                                                  \
    {name, ROLE_##role, CARRIES_##carried, (const InstructionForm[]){__VA_ARGS__{0}}},
#include "cuda/ir/instruction_set.h"
};

#define MODIFIER_WORD(name, word) word,
const char *const modifier_names[MODIFIER_COUNT] = {MODIFIERS(MODIFIER_WORD)};

int instruction_choice(const Instruction *instruction, Modifier first, Modifier last)
{
    for (Modifier modifier = first; modifier <= last; modifier++)
        if (instruction_has_modifier(instruction, modifier)) return (int)(modifier - first);
    return -1;
}

bool instructions_alike(const Instruction *a, const Instruction *b)
{
    return a->opcode == b->opcode && memcmp(&a->modifiers, &b->modifiers, sizeof a->modifiers) == 0 &&
           a->type == b->type && a->source_type == b->source_type && a->third_type == b->third_type &&
           a->vector == b->vector && a->space == b->space;
}

// The forms that one spelling fits agree on whether there is a result.
const Operand *instruction_result(const Instruction *instruction)
{
    if (!instruction->operand_count || instruction->role == ROLE_STORE) return NULL;
    if (!instruction->spelled_forms) return instruction->operands;
    const char *letters = opcodes[instruction->opcode].forms[__builtin_ctzll(instruction->spelled_forms)].operands;
    return strchr(letters, '=') ? instruction->operands : NULL;
}
