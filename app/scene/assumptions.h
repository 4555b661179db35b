// The words for what a scene takes for granted.
#pragma once

#include "app/scene/plan.h"

// A line for each of a finished plan's assumptions, with the option that settles it; to g_free().
char *plan_word_assumptions(const Plan *plan);
