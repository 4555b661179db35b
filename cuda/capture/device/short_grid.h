// Tells a launch whose grid falls short of a buffer from one that is meant for only a part of it.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/capture/device/types.h"

typedef enum {
    GRID_SUFFICES,     // nothing says that the kernel would rightly write more
    GRID_MAY_BE_SHORT, // more blocks would fill the buffer, but the grid may have been chosen to pick a part
    GRID_IS_SHORT,
} GridFit;

// The record has been traced, and still has its buffers' contents. The tracer loses what its last run left.
bool short_grid_test(const Record *record, uint32_t buffer, const DeviceOptions *options, GridFit *fit, Error *error);
