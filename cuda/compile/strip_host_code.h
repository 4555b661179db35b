// A file's kernels can often be compiled when its host code cannot, as when OpenCV is not installed.
#pragma once

#include "cuda/base/blob.h"

// `text` without the missing includes and the host code that the compiler's `messages` blame, and without any function
// that is plainly the host's. Every line keeps its number. NULL where the messages blame no host code.
Blob *strip_failing_host_code(const Blob *text, const char *path, const char *messages);

// Whether the compiler's `messages` say that an include was not found.
bool log_reports_missing_header(const char *messages);
