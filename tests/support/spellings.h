// Every spelling that the instruction set accepts for an instruction that makes a value from values.
#pragma once

#include "cuda/ir/forms.h"

typedef struct {
    char text[64];
    const InstructionForm *form;
    Instruction decoded; // without its spelling
} Spelled;

typedef struct {
    Spelled *items; // g_free() them
    size_t count;
} Spellings;

Spellings list_spellings(void);
bool spelled_has(const Spelled *spelled, const char *word);
