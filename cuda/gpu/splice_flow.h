// A probed kernel's control flow.
#pragma once

#include "cuda/gpu/audience.h"
#include "cuda/gpu/writer.h"

// All the kernel's instructions. Every lane that has not left early comes out at the end.
void splice_body(PtxWriter *writer, const Audience *audience);
