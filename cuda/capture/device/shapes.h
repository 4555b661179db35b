// The shapes of a launch's buffers, inferred once for all the launches of a loop that would get the same.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/capture/device/steering.h"
#include "cuda/capture/device/types.h"
#include "cuda/infer/outline.h"

// A zeroed one is empty.
typedef struct {
    GHashTable *known;
    SteeringCache steering;
} ShapeCache;

// Gives the record's buffers the shapes that infer_shapes() would, and traces it.
bool shape_cache_trace(ShapeCache *cache, Record *record, const Outline *outlines, const DeviceOptions *options,
                       Error *error);

void shape_cache_release(ShapeCache *cache);
