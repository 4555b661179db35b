// Has a back end sum up one buffer after a launch.
#pragma once

#include "cuda/checks/store.h"

// Sets trace->buffers[index], and marks the pyramid of the shown buffer. Adds the cells that have owners to *cells.
bool buffer_summary_make(const Store *store, const Launch *launch, const TraceOptions *options, uint32_t index,
                         Trace *trace, uint64_t *cells, Error *error);

// The same once its owner words have changed.
bool buffer_summary_redo(const Store *store, const Launch *launch, const TraceOptions *options, uint32_t index,
                         Trace *trace, Error *error);
