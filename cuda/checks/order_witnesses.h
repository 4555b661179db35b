// The clash that best shows what is wrong with each buffer and variable, and the findings that tell of them.
#pragma once

#include "cuda/checks/order_shadow.h"

// A clash with no lanes is none.
typedef struct {
    Clash best[CLASH_KIND_COUNT];
    Clash update; // two threads that each read the cell and then wrote it, with one instruction
} ClashWitness;

// There is one for each buffer, and then one for each of the kernel's variables. g_free() them.
ClashWitness *order_witnesses_create(const Kernel *kernel);
uint32_t order_witness_index(const Kernel *kernel, const Event *access);

// Within a block the first of equals is kept, and between blocks the lowest, so the order of blocks does not matter.
void order_witness_offer(const Launch *launch, ClashWitness *witness, const Clash *clash);
void order_witnesses_merge(const Launch *launch, ClashWitness *witnesses, const ClashWitness *more);

bool order_witness_is_error(const ClashWitness *witness, ClashKind kind);
bool order_witnesses_hold_error(const Kernel *kernel, const ClashWitness *witnesses);

// A buffer's findings have no summary. They add to those that its marks give, which the diagnosis makes.
void order_witnesses_raise(const Launch *launch, const ClashWitness *witnesses, GArray *findings);
