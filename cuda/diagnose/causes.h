// Tries the rules on each symptom, and says which symptoms come of the same mistake.
#pragma once

#include "cuda/diagnose/evidence.h"

typedef struct {
    const Symptom *symptom;
    Finding finding; // with the cause's message and fix, where a rule held
    int mistake;     // equal for symptoms of one mistake; the lower, the nearer the root
    int place;       // among those
} SymptomVerdict;

typedef struct {
    SymptomVerdict items[DIAGNOSIS_MAX_FINDINGS];
    uint32_t count;
} SymptomVerdicts;

void causes_judge(Evidence *evidence, const Symptoms *symptoms, SymptomVerdicts *verdicts);
