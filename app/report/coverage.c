#include "app/report/coverage.h"

#include "cuda/checks/heap_memory.h"

static bool is_compared(const Record *record)
{
    return record && record->output < record->launch.buffer_count && record->launch.buffers[record->output].expected;
}

char *coverage_checked(const Record *record)
{
    return g_strconcat(
        record ? "this one launch" : "the host's calls, and each launch",
        ", for bounds, alignment, padding, unwritten and twice-written elements, races, barriers, "
        "unset values, reads that wrap into another row, unread inputs, overflow, NaN, division by zero, "
        "bank conflicts, endless loops and traps",
        is_compared(record) ? ", and the output against --expect" : "", NULL);
}

const char *coverage_of_heap(const Record *record)
{
    const Tally *tally = &record->trace.tally;
    if (!launch_uses_heap(&record->launch)) return "";
    bool large = (record->launch.heap || tally->heap.top) && !heap_unshared_bytes(&record->launch, tally);
    return large ? "races in the device heap, " : "";
}

char *coverage_untried(const ArchitectureTest *test)
{
    if (!test->path) return g_strdup("");
    g_autofree char *name = g_path_get_basename(test->path);
    g_autofree char *choice = test->architecture ? g_strdup_printf(" sm_%u", test->architecture) : g_strdup("");
    return g_strdup_printf("the code for other GPUs at %s:%u (--arch%s), ", name, test->line, choice);
}

char *coverage_not_checked(const Record *record)
{
    bool alone = record && !record->of_program;
    GString *text = g_string_new(NULL);
    g_autofree char *untried = record ? coverage_untried(&record->launch.kernel->untried) : NULL;
    if (record) g_string_append(text, coverage_of_heap(record));
    if (record) g_string_append(text, untried);
    if (alone && launch_opts_in_to_shared(&record->launch))
        g_string_append(text, "the opt-in to shared memory past 48 KiB, ");
    if (!is_compared(record)) g_string_append(text, alone ? "the values written (--expect), " : "the values written, ");
    if (record && record->launch.kernel->pools_local_arrays)
        g_string_append(text, "overruns from one local array into the next, ");
    g_string_append(text, alone && record->sizes.passed + record->sizes.failed ? "the host code"
                          : alone ? "other sizes (--awkward), the host code"
                                  : "other inputs, races between streams");
    return g_string_free(text, FALSE);
}
