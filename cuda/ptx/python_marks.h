// The statements that tell of functions and variables in a kernel in Python (cuda/ptx/remarks.h). Each is read from
// just after its first word, and needs Lowering.mapper.
#pragma once

#include "cuda/ptx/lowering.h"

bool python_marks_parse_function(Lowering *lowering);
bool python_marks_parse_variable(Lowering *lowering);
