// The embedded kernels, loaded one entry at a time and then kept.
#pragma once

#include "cuda/ir/kernel.h"

// A new reference to an entry of mappings.cu, such as "xy_u8x3". The kernel takes `operation`, which must outlive it,
// as its name.
Kernel *builtin_entry(const char *operation, const char *entry, Error *error);
