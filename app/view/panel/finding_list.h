// The panel's findings: each root cause with its explanation and fix, and its symptoms beneath it.
#pragma once

#include "app/view/panel/section.h"

void finding_list_write(Panel *panel);
