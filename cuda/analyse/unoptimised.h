// Mistakes that the optimiser hides. It may assume that no variable is read before it is set and that no array is
// overrun, and so can leave no trace of `int sum;` or of `window[9]` in the code that is traced. It also merges the
// subscripts of `tile[y][x]`. A compile with -G keeps all that. Some blocks of that are run once for each kernel, and
// if they show such a mistake, the whole launch.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/checks/tracer.h"

// After the record has been traced. It may compile. A kernel whose -G compile cannot be traced is left as it is.
void unoptimised_screen(const Record *record, const atomic_bool *cancel);

// Sets Record.unoptimised if its kernel has failed the screen, and marks the pixels that depend on the mistake.
bool unoptimised_trace(Record *record, const TraceOptions *options, Error *error);

// Puts what that found into the record's diagnosis, in place of its own findings about locals, which know no names.
bool unoptimised_report(Record *record, const DiagnosisOptions *options, Error *error);
