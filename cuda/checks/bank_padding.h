// A closer look at a line with bank conflicts: what it costs in one block, and which padding would end them.
#pragma once

#include "cuda/checks/banks.h"
#include "cuda/checks/outcome.h"

typedef struct {
    const Variable *variable; // NULL where the block no longer conflicts when it is run alone
    BankCost line;            // summed over the line's requests for that variable
    uint64_t rivals[2];       // offsets of two cells in one bank that one request wants
    uint32_t row;             // the array's last extent
    uint32_t padding;         // the fewest cells to add to that; 0 where it has no rows, or no padding helps
} BankStudy;

// `first` is a warp's first thread, and the instruction at which it conflicts.
bool bank_study(const CheckOutcome *outcome, Culprit first, BankStudy *study);
