// Faults in a kernel that are really the host code's doing.
#pragma once

#include "cuda/capture/device/binding.h"

// Reports the pointers behind accesses that fell in no buffer, and sets the failure that a GPU would have had.
bool blame_pointers(Device *device, const MemoryBinding *binding);

// Reports allocations that are too small for the launch, and marks them in its record.
void blame_allocations(Device *device, const MemoryBinding *binding);
