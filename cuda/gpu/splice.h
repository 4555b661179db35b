// Writes a kernel back out as PTX, with probes at its accesses, loops, barriers and exits.
#pragma once

#include "cuda/gpu/audience.h"
#include "cuda/gpu/probe.h"
#include "cuda/ir/kernel.h"

#define SPLICED_ENTRY "gl_kernel" // takes the launch's argument bytes as one parameter
#define SPLICED_SETUP "gl_setup"  // its ProbeSetup

typedef struct {
    char *ptx;                              // g_free() it
    uint32_t hinted_parameters[HINT_SLOTS]; // whose buffers go in ProbeSetup.hinted
    uint32_t hint_count;
    uint32_t block_state_bytes;
} Spliced;

// For a kernel that is kernel_runnable().
void splice_probes(const Kernel *kernel, const Audience *audience, Spliced *spliced);
