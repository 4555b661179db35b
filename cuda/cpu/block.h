// Runs one block.
#pragma once

#include "cuda/cpu/worker.h"

// Runs worker->block to its end, or until it is abandoned.
extern void (*const cpu_block_run[VECTORS_COUNT])(CpuWorker *worker);
