// The wording of findings about a program's host code.
#pragma once

#include "app/report/wording_template.h"

extern const Wording host_wordings[];
