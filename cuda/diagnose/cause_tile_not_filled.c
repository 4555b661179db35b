// A block that fills some cells of a shared tile and uses others.
#include "cuda/checks/unset_finding.h"
#include "cuda/diagnose/inquiry.h"

static bool tile_is_not_filled(const Inquiry *inquiry)
{
    Finding *verdict = inquiry->verdict;
    if (verdict->space != SPACE_SHARED || !unset_fact(verdict, "filled") || unset_fact(verdict, "updated"))
        return false;
    uint64_t absent = (uint64_t)unset_fact(verdict, "absent");
    if (absent)
        finding_add(verdict, PART_EXPLANATION, "return-before-load", fact_count("absent", absent),
                    fact_name("name", verdict->buffer));
    else
        finding_add(verdict, PART_FIX, "fill-the-tile", fact_name("name", verdict->buffer));
    return true;
}

const CauseRule cause_tile_not_filled_rules[] = {
    {900, tile_is_not_filled, SUSPECT_NONE, SET_OF(KIND_UNINITIALISED), 0},
    {0},
};
