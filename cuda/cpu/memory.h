// The instructions that reach memory.
#pragma once

#include "cuda/cpu/worker.h"

// The runner of accesses that does what this pass needs and no more.
AccessRunner *cpu_access_runner(const Pass *pass, Vectors vectors);

// Keeps a PrintRecord for each lane.
void cpu_record_print(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes);
