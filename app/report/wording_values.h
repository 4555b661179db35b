// The wording of findings about wrong reads and wrong values.
#pragma once

#include "app/report/wording_template.h"

extern const Wording values_wordings[];
