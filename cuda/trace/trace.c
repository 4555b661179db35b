#include "cuda/trace/trace.h"

#include <string.h>

void trace_copy(Trace *copy, const Trace *original)
{
    *copy = *original;
    blob_retain(copy->faults_by_instruction);
    blob_retain(copy->printed);
    blob_retain(copy->findings);
    blob_retain(copy->flaws);
}

void trace_release(Trace *trace)
{
    blob_release(trace->faults_by_instruction);
    blob_release(trace->printed);
    blob_release(trace->findings);
    blob_release(trace->flaws);
    memset(trace, 0, sizeof *trace);
}
