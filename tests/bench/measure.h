#pragma once

#include "app/options/options.h"
#include "app/scene/scene.h"

// The median by the wall clock, after a warm-up.
bool time_repeatedly(bool (*work)(void *context, Error *error), void *context, double *seconds, Error *error);

// The viewer's whole frame, and the classic interop frame with no tracing or overlay.
bool measure_frame(const Options *options, const Scene *scene, double *seconds, Error *error);
bool measure_classic_frame(const Options *options, const Scene *scene, double *seconds, Error *error);
