// The wording of what the rules in cuda/diagnose/cause_*.c state.
#pragma once

#include "app/report/wording_template.h"

extern const Wording cause_wordings[];
