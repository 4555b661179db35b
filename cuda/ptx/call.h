// Calls: the runtime's own become instructions, and the rest are inlined, through a pointer too.
#pragma once

#include "cuda/ptx/lowering.h"

// From just after `call`, up to the `;`.
bool call_lower(Lowering *lowering);
