// An accumulator that is not cleared, or memory that nothing was put in. It is what is left when no tile is at fault.
#include "cuda/diagnose/inquiry.h"

static bool is_never_set(const Inquiry *inquiry)
{
    Finding *verdict = inquiry->verdict;
    finding_add(verdict, PART_FIX,
                verdict->space == SPACE_SHARED  ? "clear-shared"
                : verdict->space == SPACE_LOCAL ? "clear-local"
                : *verdict->buffer              ? "clear-buffer"
                                                : "clear-heap",
                fact_name("name", verdict->buffer));
    return true;
}

const CauseRule cause_never_set_rules[] = {
    {910, is_never_set, SUSPECT_NONE, SET_OF(KIND_UNINITIALISED), 0},
    {0},
};
