// To be deleted once cpu.c no longer defines cpu_supports().
#pragma once

#include "cuda/cpu/program.h"

typedef InstructionForm Form;

static inline Form *rules_read_kernel(const Kernel *kernel, Error *error)
{
    return kernel_runnable(kernel, error) ? g_new0(Form, 1) : NULL;
}
