// The search for a launch that suits a kernel, among the parts that no option gives. It is what --fit runs, and what
// `check` offers when a launch that rests on defaults fails.
#pragma once

#include "app/scene/scene.h"
#include "cuda/checks/tracer.h"

// Sets the dials by tracing small launches on the CPU, so that every machine finds the same ones.
bool fit_settle(SceneCache *cache, const Request *request, const atomic_bool *cancel, Fit *fit, Error *error);

// A launch that suits the kernel far better than the one that was checked.
typedef struct {
    Scene fitted;                                 // analysed; its record is NULL where there is no advice
    const Finding *remaining;                     // its first error, or NULL
    char options[sizeof((Scene *)NULL)->options]; // of a launch that suits the kernel far better; or ""
    char error[sizeof((Finding *)NULL)->fact];    // its first error, or ""
} FitAdvice;

// Replaces the tracer's last run. `scene` is `request`'s, and `allowed` is as for diagnose().
void fit_advise(SceneCache *cache, Tracer *tracer, const Request *request, const Scene *scene, uint32_t allowed,
                FitAdvice *advice);
void fit_advice_release(FitAdvice *advice); // a zeroed one is fine
