// The checks whose findings rest on how buffers are cut into lines.
#pragma once

#include "cuda/checks/unread_plan.h"
#include "cuda/checks/wrapped_plan.h"

static inline bool shape_checks_are_wanted(const Launch *launch)
{
    return wrapped_plan_make(launch, &(WrappedPlan){0}, NULL) || unread_plan_make(launch, &(UnreadPlan){0});
}
