// A variable's bytes in the source's own terms, such as tile[3][0].
#pragma once

#include "cuda/ir/kernel.h"

enum { MOST_DIMENSIONS = 4 };

typedef struct {
    uint32_t value_bytes;              // 0 where nothing is known
    uint32_t rank;                     // 0 for a variable that is no array
    uint32_t extents[MOST_DIMENSIONS]; // the outermost first, which is 0 where the launch decides it
} VariableLayout;

// An array whose declaration cannot be made to agree with its size counts as flat.
VariableLayout variable_layout(const Variable *variable);

typedef struct {
    bool in_bytes; // nothing is known, and the one index is the byte's offset
    uint8_t rank;
    uint32_t indexes[MOST_DIMENSIONS];
} VariableCell;

VariableCell variable_cell(const Variable *variable, uint64_t offset);
