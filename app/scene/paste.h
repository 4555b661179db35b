// A plan as options that give the same launch again. Expressions stay as they were, so they follow a changed --size.
#pragma once

#include "app/scene/plan.h"

// Both need a finished plan, and give words for a shell, to g_free().
char *plan_paste_files(const Plan *plan);
char *plan_paste_options(const Plan *plan);
