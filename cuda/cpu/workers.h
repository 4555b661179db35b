// What workers tell each other while they run.
#pragma once

#include "cuda/cpu/worker.h"

// Ends the worker's block, and calls off all later ones.
void cpu_worker_halt(CpuWorker *worker, Stop stop, uint32_t thread, const Op *op);
bool cpu_worker_called_off(const CpuWorker *worker);
void cpu_worker_report(CpuWorker *worker);       // to the meter
void cpu_worker_rest(CpuWorker *worker);         // it no longer counts as busy
void cpu_worker_await_others(CpuWorker *worker); // until a block ends, or no worker is busy
