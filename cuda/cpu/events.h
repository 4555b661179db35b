// Tells a pass's listeners what its warps do. Callers look at worker->heard first, so that silence costs nothing.
#pragma once

#include "cuda/cpu/worker.h"

// Gives worker->event, with what every event of these lanes has filled in.
Event *cpu_event_start(CpuWorker *worker, EventKind kind, const Warp *warp, const Op *op, uint32_t lanes);

// Tells worker->event, which is one part of a request. `told` has a bit for each listener that has heard an earlier
// part; the result is the same after this one.
uint32_t cpu_tell_access(CpuWorker *worker, uint32_t told);

// Lanes have come to a barrier or a warp-wide operation, or go on from it.
void cpu_tell_arrival(CpuWorker *worker, Warp *warp, const Op *op, uint32_t lanes);
void cpu_tell_passing(CpuWorker *worker, const Warp *warp, const Op *op, uint32_t lanes);

void cpu_tell_fence(CpuWorker *worker, const Warp *warp, const Op *op, uint32_t lanes);
void cpu_tell_value(CpuWorker *worker, const Warp *warp, const Op *op, uint32_t lanes);
void cpu_tell_step(CpuWorker *worker, const Warp *warp, const Op *op, uint32_t lanes);
void cpu_tell_block(CpuWorker *worker, EventKind kind); // its start or its end
