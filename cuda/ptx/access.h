// Loads, stores and atomics.
#pragma once

#include "cuda/ptx/statement.h"

bool access_lower(Lowering *lowering, Statement *statement);
