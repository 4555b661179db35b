// What can be said of a symptom with no hypothesis. It stands where no rule holds.
#pragma once

#include "cuda/diagnose/evidence.h"

// Sharpens the symptom's own message and fix, and says where it shows.
void plain_facts_apply(const Evidence *evidence, Symptom *symptom);
