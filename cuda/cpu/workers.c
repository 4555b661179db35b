#include "cuda/cpu/workers.h"

#include <unistd.h>

#include "cuda/trace/work_meter.h"

void cpu_worker_halt(CpuWorker *worker, Stop stop, uint32_t thread, const Op *op)
{
    worker->halt = (Halt){true, stop, thread, op->instruction};
    worker->abandoned = true;
    size_t lowest = worker->run->lowest_halt;
    while (worker->slot < lowest && !atomic_compare_exchange_weak(&worker->run->lowest_halt, &lowest, worker->slot))
        continue;
}

bool cpu_worker_called_off(const CpuWorker *worker)
{
    return worker->slot > worker->run->lowest_halt || (worker->pass->cancel && *worker->pass->cancel);
}

void cpu_worker_report(CpuWorker *worker)
{
    WorkMeter *meter = worker->pass->meter;
    worker->run->blocks_done += worker->blocks_done;
    if (meter) {
        meter->work += worker->work;
        meter->blocks_done += worker->blocks_done;
        meter->blocks_left -= worker->blocks_done;
    }
    worker->work = worker->blocks_done = 0;
}

void cpu_worker_rest(CpuWorker *worker)
{
    if (--worker->run->busy_workers == 0) worker->run->progress++;
}

void cpu_worker_await_others(CpuWorker *worker)
{
    enum { NAP_MICROSECONDS = 50 };
    size_t seen = worker->run->progress;
    cpu_worker_rest(worker);
    while (worker->run->progress == seen && !cpu_worker_called_off(worker)) usleep(NAP_MICROSECONDS);
    worker->run->busy_workers++;
}
