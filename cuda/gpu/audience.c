#include "cuda/gpu/audience.h"

#include <string.h>

Audience audience_of(const Pass *pass)
{
    Audience audience = {.count = pass->listener_count,
                         .follows_blocks = pass->block_state_bytes > 0,
                         .repeats = pass->claims == CLAIMS_NONE};
    for (uint32_t i = 0; i < pass->listener_count; i++) {
        const Listener *listener = &pass->listeners[i];
        g_assert(listener->ptx);
        EventFilter filter = listener->subscription.filter;
        filter.buffers = filter.buffers != 0;
        filter.faults = filter.faults != 0;
        audience.members[i] = (AudienceMember){listener->ptx, listener->name, filter};
        audience.follows_blocks |=
            filter_takes_kind(&filter, EVENT_BLOCK_START) || filter_takes_kind(&filter, EVENT_BLOCK_END);
    }
    return audience;
}

bool audiences_equal(const Audience *a, const Audience *b)
{
    return a->count == b->count && a->repeats == b->repeats && a->follows_blocks == b->follows_blocks &&
           memcmp(a->members, b->members, a->count * sizeof *a->members) == 0;
}
