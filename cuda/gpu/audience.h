// What a probed kernel's text depends on, of a pass's listeners. Without any, it has no trace of them.
#pragma once

#include "cuda/trace/pass.h"

typedef struct {
    const char *ptx, *name;
    EventFilter filter; // `buffers` and `faults` are 0 or 1
    uint32_t watch_count;
    Watch watches[MOST_WATCHES];
} AudienceMember;

// A zeroed one is empty.
typedef struct {
    AudienceMember members[MOST_LISTENERS];
    uint32_t count;
    bool follows_blocks; // some listener has state for each block, or hears of its start or end
    bool repeats;        // the pass has CLAIMS_NONE, and is run for its listeners alone
} Audience;

// Every listener must have PTX.
Audience audience_of(const Pass *pass);
bool audiences_equal(const Audience *a, const Audience *b);
