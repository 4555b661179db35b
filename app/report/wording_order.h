// The wording of findings about races and bad barriers.
#pragma once

#include "app/report/wording_template.h"

extern const Wording order_wordings[];
