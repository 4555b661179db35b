// Branches.
#pragma once

#include "cuda/cpu/builder.h"

// To the instruction `target`, in the lanes where the guard holds, or else in those where it does not.
void control_emit_branch(Builder *builder, bool if_guard_holds, uint32_t target);
