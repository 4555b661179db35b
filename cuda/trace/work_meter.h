// How far the CPU has got with a launch, for another thread to watch.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct WorkMeter {
    // About the instructions that warps have run, over all passes. Once they have ended, it depends neither on timing
    // nor on the number of cores, unless threads race or wait for each other.
    _Atomic uint64_t work;

    // Of the pass in hand.
    _Atomic double began;
    _Atomic uint64_t blocks_left, blocks_done, workers;
} WorkMeter;

// At the pace so far, taking the blocks in hand to be half done.
static inline double work_meter_seconds_left(const WorkMeter *meter, double now)
{
    double done = (double)meter->blocks_done + (double)meter->workers / 2;
    return done > 0 ? (now - meter->began) * (double)meter->blocks_left / done : 0;
}
