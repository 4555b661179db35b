// How a kernel that was compiled with -G relates to the user's source: which instructions each call and scope has, and
// where each variable is. Libraries' functions and their variables are left out.
#pragma once

#include "cuda/ir/debug_info.h"
#include "cuda/ir/instruction.h"

enum { NO_CALL = INT32_MAX };

typedef struct {
    uint32_t first, end;
} InstructionRange;

static inline bool range_has_instruction(InstructionRange range, uint32_t instruction)
{
    return instruction >= range.first && instruction < range.end;
}

// The kernel, or one inlined copy of a function. Calls nest as their ranges do, and each is listed after those in it.
typedef struct {
    InstructionRange range;
    SourceLine head;
} SourceCall;

typedef struct {
    const char *name;
    const DebugType *type;
    uint32_t line;
    uint32_t call; // NO_CALL for a variable of the file
    InstructionRange scope;
    bool is_parameter;
    enum { HELD_NOWHERE, HELD_IN_REGISTERS, HELD_IN_MEMORY, HELD_AS_CONSTANT } held;
    uint64_t bits; // its address, or the constant
} SourceVariable;

// Once the instruction is done, the variable has the value that the register then holds. The register may later be used
// for something else.
typedef struct {
    uint32_t instruction, variable, reg;
    const DebugType *type; // in Python, where each value has its own; otherwise NULL
} SourceBinding;

typedef struct {
    uint32_t column; // 0 while a function sets up its parameters
    bool is_own;     // its line is its own, and not that of a call to a library, or left over from the last instruction
    bool follows_loc; // the first since a `.loc`
    bool only_binds;  // a move that was added to carry bindings
} InstructionPlace;

typedef struct SourceMap {
    const SourceCall *calls;
    const SourceVariable *variables;
    const SourceBinding *bindings; // by instruction
    uint32_t call_count, variable_count, binding_count;
    const InstructionPlace *places; // one for each instruction
} SourceMap;
