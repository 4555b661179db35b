// What hangs on one conditional branch: the instructions between it and the place where its two ways meet again.
#pragma once

#include <glib.h>

#include "cuda/ir/kernel.h"

typedef struct {
    uint32_t join;     // the first instruction on every way out; the kernel's instruction_count where there is none
    GArray *registers; // the numbers of those that it may write: uint32_t, ascending
} Detour;

// It takes time in proportion to the kernel's length.
Detour *detour_find(const Kernel *kernel, uint32_t branch);
void detour_free(Detour *detour); // NULL is fine

bool detour_writes(const Detour *detour, const Operand *operand);
