#pragma once

#include "cuda/diagnose/walk.h"

// For walk_of(): makes the walk's first axes, by finding the threadIdx that each blockIdx goes with.
void pairing_make_axes(Walk *walk, const Launch *launch);
