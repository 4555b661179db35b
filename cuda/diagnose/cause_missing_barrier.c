// Two accesses of one block that a barrier would order. The check that found them has said where it belongs.
#include "cuda/diagnose/inquiry.h"
#include "cuda/trace/pass.h"

static bool barrier_is_missing(const Inquiry *inquiry)
{
    const Symptom *symptom = inquiry->symptom;
    if (!symptom->raised || symptom->raised->cause != CAUSE_MISSING_BARRIER) return false;
    // A race on what threads contest is a symptom of that, whatever its cause.
    return symptom->from_check || symptom->finding.kind != KIND_RACE ||
           !inquiry->evidence->sample.trace->buffers[symptom->buffer].marked[MARK_CONTESTED].count;
}

// A kernel that stages its values, or has other barriers, is meant to work within its block, even if in place.
static bool staging_lacks_barrier(const Inquiry *inquiry)
{
    const Finding *finding = &inquiry->symptom->finding;
    bool writes_first = finding->kind == KIND_RACE && finding->other.line < finding->source.line;
    return !inquiry->symptom->from_check && (writes_first || kernel_has_role(inquiry->launch->kernel, ROLE_BARRIER)) &&
           barrier_is_missing(inquiry);
}

const CauseRule cause_missing_barrier_rules[] = {
    {215, staging_lacks_barrier, SUSPECT_NONE, KINDS_UNORDERED, 0},
    {810, barrier_is_missing, SUSPECT_NONE, KINDS_UNORDERED, 0},
    {0},
};
