// Each walk's index as a formula in the kernel's own terms.
#pragma once

#include "cuda/diagnose/evidence.h"

void observed_indexes(const Evidence *evidence, Diagnosis *diagnosis);
