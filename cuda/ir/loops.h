// What each backward branch costs against the step limit, and whether its loop may be waiting for another thread.
#pragma once

#include "cuda/ir/kernel.h"

// For a kernel being made: sets `steps` and `polls`. `instructions` are its own.
void loops_describe(const Kernel *kernel, Instruction *instructions);
