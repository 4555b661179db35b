// Warp-wide operations.
#pragma once

#include "cuda/cpu/worker.h"

// Carries out those that all their members have reached, and makes those lanes ready.
void collectives_complete(const Op *ops, Warp *warp);
