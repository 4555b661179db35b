// What shape a launch's buffers have, when all that the program says is how many bytes.
#pragma once

#include "cuda/capture/memory.h"

typedef struct {
    uint64_t key;
    uint32_t assumed;
    Shape shapes[LIMIT_BUFFERS];
} KnownShapes;

// So that a loop's launches are worked out once. A zeroed one is empty.
typedef struct {
    KnownShapes slots[256];
} ShapeCache;

// Gives the record's buffers their shapes, and traces it. A launch is traced twice if what it does shows the first
// guess to be wrong in a way that matters.
bool shapes_trace(ShapeCache *cache, Record *record, const Outline *outlines, const CaptureOptions *options,
                  Error *error);
