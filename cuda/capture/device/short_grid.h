// Tells a launch whose grid falls short of a buffer from one that is meant for only a part of it.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/capture/device/types.h"

// The record has been traced, and still has its buffers' contents. The tracer loses what its last run left.
bool short_grid_test(const Record *record, uint32_t buffer, const DeviceOptions *options, bool *is_short, Error *error);
