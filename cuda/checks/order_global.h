// What the host makes of suspected clashes in buffers and __device__ variables.
#pragma once

#include "cuda/checks/order_look.h"

// Replays the whole launch, and clears the marks of the look's buffers where their accesses prove to be ordered.
bool order_global_judge(OrderLook *look, GArray *findings);

// For marks that are certain: looks in a few blocks, given in any order, for threads and lines to name.
bool order_global_explain(OrderLook *look, GArray *blocks, GArray *findings);

// Marks what other buffers take from the raced cells of these, which have marks of their own.
bool order_global_mark(const CheckOutcome *outcome, uint32_t raced);
