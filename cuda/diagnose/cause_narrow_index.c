// An index that does not fit the 16 bits that it is held in.
#include "cuda/checks/narrow_index.h"
#include "cuda/diagnose/inquiry.h"

static bool index_is_narrow(const Inquiry *inquiry)
{
    const Launch *launch = inquiry->launch;
    uint32_t buffer = inquiry->symptom->buffer;
    if (buffer == NO_BUFFER) return false;
    NarrowIndex index = narrow_index_in(launch, 1U << buffer);
    if (!narrow_index_wraps(index) || shape_elements(&launch->buffers[buffer].shape) <= (uint64_t)index.limit + 1)
        return false;
    finding_set(inquiry->verdict, PART_EXPLANATION, "narrow-index", fact_name("buffer", launch->buffers[buffer].name),
                fact_count("limit", (uint64_t)index.limit), fact_count("largest", (uint64_t)index.largest));
    return true;
}

const CauseRule cause_narrow_index_rules[] = {
    {5, index_is_narrow, SUSPECT_NONE, KINDS_MISREAD | SET_OF(KIND_UNREAD), 0},
    {0},
};
