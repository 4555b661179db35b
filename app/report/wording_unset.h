// The wording of findings about values that were never set.
#pragma once

#include "app/report/wording_template.h"

extern const Wording unset_wordings[];
