#include "tests/support/value_sums.h"

PORTABLE void hear(const Event *event)
{
    ValueSums *sums = (ValueSums *)event->launch_state;
    EACH_EVENT_LANE (lane, event) {
        atomic_add64(&sums->sums[event->watch], event_value(event, lane) * (event->first_thread + lane + 1));
        atomic_add64(&sums->phases[event->watch], event->phase);
    }
    if (!event_leads(event)) return;
    for (uint32_t rest = event->lanes; rest; rest &= rest - 1) atomic_add64(&sums->lanes[event->watch], 1);
}

DEFINE_CHECK(value_sums, hear, .stage = CHECK_WITH_OWNERS);

#ifndef __CUDACC__
#include "tests/support/witness.h"

Check value_sums_check(bool for_gpu)
{
    static Blob *ptx;
    if (for_gpu && !ptx) ptx = test_check_compile("tests/support/value_sums.c");
    Check check = check_value_sums;
    check.ptx = ptx ? (const char *)ptx->data : NULL;
    return check;
}
#endif
