// The search for the launch candidate that suits a kernel best.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/infer/fit_state.h"

// Makes a new record of the candidate's launch at the stage FIT_TRIAL, and sets the candidate's counts. Gives NULL
// where that launch is refused.
typedef Record *TrialMaker(void *context, LaunchCandidate *candidate);

// Traces on the CPU, so that every machine finds the same candidate. Where no trial can be made it gives the likeliest.
// `cancel` may be NULL.
bool fit_search(TrialMaker *make_trial, void *context, const atomic_bool *cancel, LaunchCandidate *best, Error *error);

// Of a traced kernel alone: the share of `out` that is not written once, plus the share of threads that leave their
// memory. Infinite for a launch that was cut short.
double fit_misfit(const Record *record);
