// What a traced launch did, for a person.
#pragma once

#include "app/report/report.h"
#include "app/report/verdict.h"

// "<<<(38,24), (16,16)>>>", or "<<<4, 256>>>". Free it.
char *launch_extents_text(const Launch *launch);

// The verdict, the findings, the launch and the counts.
void report_print(FILE *stream, Verdict verdict, const Report *report);
