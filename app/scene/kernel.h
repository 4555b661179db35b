// From a file or a lesson to its kernel, compiled only when something that it depends on has changed.
#pragma once

#include "app/scene/plan.h"

// Also completes the request by the file's `// gridlens:` lines. The request has a kernel_path or a lesson.
bool plan_load_kernel(Plan *plan, Error *error);
