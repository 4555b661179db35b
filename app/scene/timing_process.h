// Times users' kernels without probes in a child process, where a crash, a hang or a sticky CUDA error costs nothing.
// The child is this program started afresh, since CUDA does not survive a fork.
#pragma once

#include <sys/types.h>

#include "cuda/launch/launch.h"

enum { TIMING_REPEATS = 15 };

// A zeroed one has no child yet.
typedef struct {
    pid_t child;
    int socket;
    Launch last;
} TimingProcess;

// Gives up after `patience` seconds. After a failure the child is gone, and the next call starts another.
bool timing_process_time(TimingProcess *timing, const Launch *launch, double patience, const atomic_bool *cancel,
                         double *seconds, Error *error);
void timing_process_dismiss(TimingProcess *timing);

// The child's side: answers on standard input, which is the socket, until it closes.
bool timing_process_serve(Error *error);
