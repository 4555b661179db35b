// All that the rules may look at, and what they have in common.
#pragma once

#include "cuda/diagnose/walk.h"

typedef struct {
    AccessSample sample;
    AccessPatterns patterns;
    Walk walks[MAX_PATTERNS]; // one for each pattern
    const Walk *lead;         // the writes that matter most: those that fill `out`; may be NULL
    Launch regrouped;         // borrows what the real launch holds
} Evidence;

// From a sample that has been collected.
void evidence_fit(Evidence *evidence);
void evidence_release(Evidence *evidence);

const Walk *evidence_main_walk(const Evidence *evidence, uint32_t buffer, bool load); // NULL where there is none
Placement evidence_placement(const Evidence *evidence);

// Whether a thread has a pixel of its own: it writes inside the lead's buffer, and without wrapping into another line.
bool evidence_thread_is_inside(const Evidence *evidence, uint32_t thread);

// The culprit's first access with the symptom's fault; NULL where the sample lacks it.
const Hit *evidence_culprit_hit(const Evidence *evidence, const Symptom *symptom);

// Whether a walk reads every n-th pixel, for a smaller result.
bool evidence_is_shrinking(const Evidence *evidence, const Walk *walk);

// Whether several threads read, change and write back an element with values of their own: a sum or a histogram.
bool evidence_accumulates(const Evidence *evidence, uint32_t buffer);

// One hit of a thread's that overlaps `hit`, and is a load if that is a write or the other way round; or NULL.
const Hit *evidence_counterpart(const Evidence *evidence, const Hit *hit);

static inline SourceLine evidence_source(const Evidence *evidence, uint32_t instruction)
{
    return evidence->sample.launch->kernel->instructions[instruction].source;
}
