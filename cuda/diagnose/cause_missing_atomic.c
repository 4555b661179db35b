// Threads that update one element by a plain read and a plain write.
#include "cuda/diagnose/inquiry.h"

static bool atomic_is_missing(const Inquiry *inquiry)
{
    const Symptom *symptom = inquiry->symptom;
    if (!symptom->raised || symptom->raised->cause != CAUSE_MISSING_ATOMIC) return false;
    if (symptom->from_check) return true;
    // Spare threads that work in place also update others' elements, and no atomic would mend that.
    const Offence *faults = inquiry->evidence->sample.trace->tally.buffers[symptom->buffer].faults;
    bool strays = faults[FAULT_OOB_STORE].first || faults[FAULT_PADDING_STORE].first;
    return symptom->finding.kind == KIND_CONTESTED &&
           (!strays || evidence_accumulates(inquiry->evidence, symptom->buffer));
}

const CauseRule cause_missing_atomic_rules[] = {
    {800, atomic_is_missing, SUSPECT_NONE, KINDS_UNORDERED, 0},
    {0},
};
