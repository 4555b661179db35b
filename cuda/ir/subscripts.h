// The subscripts of an access such as tile[y][x], which a compile with -G keeps apart and the optimiser merges.
#pragma once

#include <glib.h>

#include "cuda/ir/kernel.h"

enum { MOST_SUBSCRIPTS = 4 };

typedef struct {
    Operand bytes;           // the index times the stride: a register of 64 bits, or an immediate
    uint64_t stride, length; // of its dimension. The length is 0 where the type does not tell
} Subscript;

typedef struct {
    const char *array; // the variable's or the member's name
    uint32_t instruction;
    uint32_t count; // 2 or more, the outermost first
    Subscript subscripts[MOST_SUBSCRIPTS];
} SubscriptedAccess;

// Of SubscriptedAccess, in the order of the instructions, for a kernel that has a source map. An access through a plain
// pointer is left out, and so is one whose row is the constant 0, since both may treat the array as flat on purpose.
GArray *subscripted_accesses(const Kernel *kernel);
