// Decides whether the blocks that a screen suspects let an unset value reach a buffer.
#pragma once

#include "cuda/checks/unset_survey.h"

// Appends a finding for each buffer or variable that such values come from, and marks the elements that they reach.
bool unset_inquire(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, GArray *findings);
