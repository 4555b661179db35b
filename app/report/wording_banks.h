// The wording of findings about bank conflicts.
#pragma once

#include "app/report/wording_template.h"

extern const Wording bank_wordings[];
