// OK, FAILED or INCOMPLETE, for a kernel alone and for a program. Launches with like findings count once.
#pragma once

#include <stdio.h>

#include "cuda/analyse/recording.h"

typedef struct {
    uint64_t counts[SEVERITY_COUNT];
    bool incomplete; // no launch ran, the program was interrupted, or a check did not finish
    bool undecided;  // for that last reason
} Verdict;

Verdict verdict_of(const Recording *recording);
Verdict verdict_of_launch(const Record *record);

static inline bool verdict_fails(Verdict verdict)
{
    return verdict.counts[SEVERITY_ERROR] > 0;
}

// "FAILED: 1 error, 2 warnings", for the caller to go on with what that is of.
void verdict_print(FILE *stream, Verdict verdict);

// How many launches have the findings of the record at `index`, or 0 if an earlier record has them too.
uint64_t verdict_launches_alike(const Recording *recording, size_t index);

bool launches_have_like_findings(const Record *a, const Record *b);
