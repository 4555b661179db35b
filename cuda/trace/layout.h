// How much room the trace of a buffer takes. The launch must be valid.
#pragma once

#include "cuda/launch/launch.h"
#include "cuda/trace/trace_buffer.h"

TraceBufferLayout trace_buffer_layout(const Launch *launch, uint32_t shown);

// How many owner words the buffer has where it is writable, padding included.
uint64_t owner_cell_count(const Launch *launch, uint32_t buffer);

// Of the largest cells that never hold parts of two pixels.
uint32_t pixel_cell_shift(const Shape *shape);
