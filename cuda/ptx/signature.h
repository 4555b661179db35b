// Names and types for a kernel's parameters and variables, which PTX has lost: from the symbol and the source.
#pragma once

#include "cuda/ptx/lowering.h"

void signature_describe(Lowering *lowering, const PtxEntry *entry);
