#pragma once

#include "cuda/diagnose/evidence.h"

// If the kernel splits threadIdx.x into a tile's column and row, fits again as if blocks had that shape, and says so.
bool regroup_evidence(Evidence *evidence);
