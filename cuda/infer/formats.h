// The buffers' element types and channels, from the pointers that they are passed to.
#pragma once

#include "cuda/infer/inference.h"

// For a launch with no given format, once each buffer knows its pointer. A buffer's own format stays.
void infer_formats(const GivenLaunch *given, InferredLaunch *inferred);
