// Findings in words. Each function returns a new string, which may be empty, for the caller to g_free().
#pragma once

#include "cuda/diagnose/diagnosis.h"

char *finding_summary(const Finding *finding); // "8,959 threads store outside out"
char *finding_message(const Finding *finding); // why, in a sentence or two
char *finding_fix(const Finding *finding);

char *observed_index_text(const ObservedIndex *index); // "out[288*y + x]  (rows are 257 long)"
