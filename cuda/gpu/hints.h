// Guesses which pointer parameter or shared variable each register's value came from, so that a probe need not search.
#pragma once

#include "cuda/gpu/splice.h"

// A slot of Spliced.hinted_parameters; or FIRST_SHARED_HINT plus a variable's index; or one of the two between.
typedef uint16_t Hint;
enum { NO_HINT = HINT_SLOTS, RIVAL_HINTS, FIRST_SHARED_HINT };

// One for each register. Fills `spliced->hinted_parameters`. g_free() it.
Hint *hints_find(const Kernel *kernel, Spliced *spliced);
