// What the host makes of suspected clashes in shared memory.
#pragma once

#include "cuda/checks/outcome.h"

// Replays the suspected blocks, which ascend, until some show an error, and marks the elements that depend on it.
bool order_shared_judge(const CheckOutcome *outcome, const uint32_t *blocks, size_t count, GArray *findings);
