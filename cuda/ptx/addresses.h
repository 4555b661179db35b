// A launch's arguments and memory hold addresses: of variables, of tables of virtual functions, of functions. Another
// compile of the file can run that launch only if it gives each of them the same address.
#pragma once

#include "cuda/ptx/outline.h"

// Call it before the entries are listed. `model` must outlast the lowering of `module`.
void addresses_copy(Module *module, const Module *model);
