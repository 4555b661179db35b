// A threadIdx or blockIdx that never reaches the index, so that threads repeat one another.
#include "cuda/diagnose/inquiry.h"
#include "cuda/diagnose/what_if.h"

static bool dimension_is_unused(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    Coordinates extents = launch_extents(inquiry->launch);
    LaunchIndex unused[INDEX_COUNT];
    size_t count = 0;
    uint64_t copies = 1;
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++) {
        if (!pattern_ignores(walk->pattern, index)) continue;
        unused[count++] = index;
        copies *= extents.of[index];
    }
    // One element that all threads write is a flag or a total, which no index would mend.
    bool one_result = !walk->axis_count && walk->pattern->fit != FIT_NONE &&
                      (!walk->buffer->must_be_filled || !inquiry_region(inquiry, MARK_UNWRITTEN)->count);
    if (!count || !inquiry_region(inquiry, MARK_CONTESTED)->count || one_result ||
        evidence_accumulates(inquiry->evidence, walk->pattern->buffer))
        return false;

    Finding *verdict = inquiry->verdict;
    bool gaps = walk->buffer->must_be_filled && inquiry_region(inquiry, MARK_UNWRITTEN)->count;
    finding_withdraw(verdict, PART_MESSAGE);
    for (size_t i = 0; i < count; i++)
        finding_add(verdict, PART_MESSAGE,
                    i == 0          ? "list-first"
                    : i + 1 < count ? "list-next"
                                    : "list-last",
                    fact_name("item", index_names[unused[i]]));
    finding_add(verdict, PART_MESSAGE, "indexes-unused", fact_count("count", count),
                fact_name("buffer", walk->buffer->name), FACTS_LAUNCH(inquiry->launch), fact_count("copies", copies),
                fact_number("gaps", gaps));
    bool flat_launch = extents.of[THREAD_Y] * extents.of[BLOCK_Y] == 1;
    if (gaps && flat_launch && what_if_short_index(inquiry->evidence, walk) % BLOCK_X == THREAD_Y)
        finding_set(verdict, PART_FIX, "launch-with-dim3");
    else if (gaps)
        finding_set(verdict, PART_FIX, "use-every-axis", fact_name("axis", index_letters[unused[0] % BLOCK_X]));
    else
        finding_set(verdict, PART_FIX, "drop-or-use-index", fact_name("extent", extent_names[unused[0]]),
                    fact_name("index", index_names[unused[0]]));
    return true;
}

const CauseRule cause_unused_dimension_rules[] = {
    {10, dimension_is_unused, SUSPECT_THREADS, KINDS_GAPS | KINDS_CLASHES, 0},
    {0},
};
