// The state of guess_binding(), for the files that it is made of.
#pragma once

#include "app/scene/plan.h"
#include "cuda/infer/names.h"

enum { NONE = -1, MOST_PARAMETERS = 64 };

typedef struct {
    Plan *plan;
    const Kernel *kernel;
    char values[MOST_PARAMETERS][NAME_CAPACITY + 32]; // "" while unbound
    Meaning meanings[MOST_PARAMETERS];
    uint32_t found;                          // a bit for each Meaning among the parameters
    int input, output, filter;               // parameters, or NONE
    const char *w, *h, *c;                   // the main picture's, in an expression
    char pixels[32], count[64], added[1024]; // likewise its pixels and elements; the --buffer options guessed
} Binder;

static inline bool has(const Binder *binder, Meaning meaning)
{
    return binder->found >> meaning & 1;
}

// Each fills in the `values` that it can. Pointers come first, since numbers tell of their buffers.
bool bind_pointers(Binder *binder, Error *error);
void bind_numbers(Binder *binder);
