// What a traced launch did, for a person.
#pragma once

#include "app/report/report.h"
#include "app/report/verdict.h"

// The launch, what it writes and its first finding, on one line. Free it.
char *launch_summary_text(const Record *record);

// How much of its name to show in such a line: a library's template arguments can fill a screen.
int kernel_brief_length(const Kernel *kernel);

// What the reports on a file's several kernels leave out, since it holds for them all. `scene` is one kernel's.
void report_print_for_file(FILE *stream, const Scene *scene);

// The verdict, the findings, the launch and the counts.
void report_print(FILE *stream, Verdict verdict, const Report *report);
