// What --constant puts into a kernel's __constant__ and __device__ variables.
#pragma once

#include "app/scene/plan.h"

// The parts of NAME=[TYPE:]FILL, interned.
typedef struct {
    const char *name;
    const char *type; // "" where it is not given
    const char *fill; // a file's name is as seen from the working folder
} ConstantOption;

// `option` is one of the request's.
ConstantOption plan_constant(const Plan *plan, const char *option);

bool plan_fill_variables(Plan *plan, Error *error);
