// The one cause whose symptom the trace's counts do not show, so that its file finds both.
#pragma once

#include "cuda/diagnose/evidence.h"

// Adds at most one symptom, of the kind `uncoalesced`, with its cause named.
void coalescing_check(const Evidence *evidence, Symptoms *symptoms);
