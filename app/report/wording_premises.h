// The wording of what cuda/analyse adds to a finding: what was only assumed, and what only a whole program tells.
#pragma once

#include "app/report/wording_template.h"

extern const Wording premise_wordings[];
