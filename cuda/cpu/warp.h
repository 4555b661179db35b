// Runs one warp.
#pragma once

#include "cuda/cpu/worker.h"

// Runs it until none of its lanes is ready.
extern void (*const cpu_warp_run[VECTORS_COUNT])(CpuWorker *worker, Warp *warp);
