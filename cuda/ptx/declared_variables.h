// Types and extents for a kernel's variables, which PTX declares as bytes.
#pragma once

#include "cuda/ptx/ctypes.h"
#include "cuda/ptx/lowering.h"

// Fills in what `source`, the text that declares the entry, says of each variable.
void declared_variables_describe(Lowering *lowering, const char *source, const Aliases *aliases);
