// A block's barriers.
#pragma once

#include "cuda/cpu/worker.h"

// For a warp none of whose lanes is ready: it arrives if they all stand at one barrier.
void barriers_note_stall(CpuWorker *worker, Warp *warp);

// After a warp has ended and left worker->live_warps.
void barriers_note_exit(CpuWorker *worker);
