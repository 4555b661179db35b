// Marks the elements that depend on a race, for the picture.
#pragma once

#include "cuda/checks/taint.h"

// `loads` names the racing loads and the blocks that make them: its `buffers`, `spaces`, `source_bytes`, `context` and
// `blocks`, which may not be NULL. Their values are followed through as many blocks as a moment allows. If the blocks
// are `alike`, the same threads of the others are taken to be affected.
bool order_marks_make(const CheckOutcome *outcome, const TaintQuery *loads, bool alike);
