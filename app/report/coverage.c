#include "app/report/coverage.h"

static bool is_compared(const Record *record)
{
    return record && record->output < record->launch.buffer_count && record->launch.buffers[record->output].expected;
}

char *coverage_checked(const Record *record)
{
    return g_strconcat(record ? "this one launch" : "the host's calls, and each launch",
                       ", for bounds, alignment, padding, unwritten and twice-written elements, races, barriers, "
                       "unset values, wrapped and missed reads, overflow, NaN, bank conflicts, runaway loops and traps",
                       is_compared(record) ? ", and out against --expect" : "", NULL);
}

char *coverage_not_checked(const Record *record)
{
    bool alone = record && !record->of_program, local = !record || record->launch.kernel->local_bytes;
    return g_strconcat(is_compared(record) ? "" : "the values written",
                       is_compared(record) ? ""
                       : alone             ? " (--expect), "
                                           : ", ",
                       local ? "overruns from one local array into the next, " : "",
                       alone ? "other sizes (--awkward), the host code" : "other inputs, races between streams", NULL);
}
