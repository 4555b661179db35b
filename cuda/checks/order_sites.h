// What a kernel's text says of order: what each access counts as, and what there is that could order two of them.
#pragma once

#include "cuda/base/util.h"

// One for each instruction. Both back ends compile this.
typedef struct {
    uint32_t constant; // of a store that only ever sets a flag: not 0, and the same where the value is
    uint8_t unused;    // of a load: a bit for each item of its vector that nothing reads
    bool atomic_read;  // a load that counts as an atomic, and so races with nothing
    bool observes;     // such a load or an atomic, where the thread uses what it finds
    bool alone;        // a load with no store to shared memory between the barriers around it
} OrderSite;

#ifndef __CUDACC__

#include "cuda/ir/kernel.h"

typedef struct {
    OrderSite *sites;
    uint32_t shared_shift, global_shift; // every write there covers whole cells of 1 << shift bytes
    uint32_t narrowest_global_write;     // bytes
    bool writes_shared;
    bool named_barriers, warp_barriers, meetings, fences; // meetings are shuffles, votes and the like
    bool observes, observes_global;
    bool barrier_after_write; // to global memory; of any kind
    bool special_global;      // some access there is volatile, or a load that is partly unused
    bool flags;               // some site has a constant
} OrderSurvey;

// Flags take a dataflow analysis to find, so they are looked for only on request.
OrderSurvey order_survey_make(const Kernel *kernel, bool with_flags);
void order_survey_release(OrderSurvey *survey);

bool order_is_volatile(const Instruction *access);
bool order_releases(const Instruction *access); // by itself, with no fence before it

#endif
