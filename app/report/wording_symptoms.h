// The wording of what went wrong, before any cause is named; a check's findings belong here too.
#pragma once

#include "app/report/wording_template.h"

extern const Wording symptom_wordings[];
