// Which of its opcode's forms (cuda/ir/instruction_set.h) an instruction has. This is the one test of what is
// supported.
#pragma once

#include <string.h>

#include "cuda/ir/instruction.h"

// Sets `form`, and returns NULL; or says what is wrong. What passes can be run with no further check.
const char *form_find(Instruction *instruction);

// For an instruction that has passed.
static inline const InstructionForm *form_of(const Instruction *instruction)
{
    return &opcodes[instruction->opcode].forms[instruction->form];
}

static inline bool form_has_result(const InstructionForm *form)
{
    return strchr(form->operands, '=');
}

// A letter for each source.
static inline const char *form_sources(const InstructionForm *form)
{
    return form_has_result(form) ? strchr(form->operands, '=') + 1 : form->operands;
}

// The type that a letter of a form's operands stands for.
PtxType form_letter_type(const Instruction *instruction, char letter);
