// A launch's diagnosis, in the light of what was assumed for a kernel alone.
#pragma once

#include "cuda/analyse/recording.h"

void kernel_premises_apply(Record *record, const Allowances *allowed);
