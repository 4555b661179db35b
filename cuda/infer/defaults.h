// What a launch leaves to defaults that may not suit its kernel.
#pragma once

#include "cuda/analyse/premises.h"
#include "cuda/infer/inference.h"

// `launch` is the finished one, and `base` the shape that its buffers have by default. Appends to the assumptions, and
// says in `premises` which of them limit what a finding can claim.
void defaults_note(const GivenLaunch *given, const InferredLaunch *inferred, const Launch *launch, const Shape *base,
                   KernelPremises *premises);

// Whether arguments, channels or shared memory were left open, so that fitting may find another launch.
bool defaults_leave_room(const GivenLaunch *given, const InferredLaunch *inferred);
