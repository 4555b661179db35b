// A candidate's price is its misfit on a small trial launch, plus a little for each departure from the likeliest
// choice. The search lowers the price by varying one part of the launch at a time, since what each gets wrong mostly
// adds up.
#include "cuda/infer/fit_search.h"

#include <math.h>

#include "cuda/analyse/analyse.h"
#include "cuda/infer/inference.h"

enum { TRIAL_STEPS = 1 << 30, FIT_ROUNDS = 3, RESTART_WORK = 1 << 26 };

// A launch that does not suit a kernel misses by a quarter or more. A mistake at an edge misses by less than these
// prices, so nothing is varied to hide it.
#define PRICE_OF_VARIATION 0.02
#define PRICE_OF_CHANNEL 0.03 // a kernel that reads three also stays within four
#define PRICE_OF_IDLE_BLOCKS 0.05
#define PRICE_OF_GOOD_FIT 0.1

#define POOR_MISFIT 0.26 // more than an alpha channel that is left alone

typedef struct {
    TrialMaker *make_trial;
    void *context;
    Tracer *tracer;
    const atomic_bool *cancel;
    uint64_t work; // threads and accesses so far: a count, so that every machine stops at the same point
} FitSearch;

typedef struct {
    LaunchCandidate candidate;
    double misfit, price; // infinite where the launch is refused or runs away
} FitTrial;

double fit_misfit(const Record *record)
{
    const Launch *launch = &record->launch;
    const Trace *trace = &record->trace;
    if (!trace_is_complete(trace)) return INFINITY;
    const Tally *tally = &trace->tally;
    const Region *marked = trace->buffers[BUFFER_OUT].marked;
    bool only_atomic = (tally->touched[ACCESS_ATOMIC] & ~tally->touched[ACCESS_STORE]) >> BUFFER_OUT & 1;
    uint64_t elements = marked[MARK_CONTESTED].count + (only_atomic ? 0 : marked[MARK_UNWRITTEN].count), threads = 0;
    elements += trace->buffers[BUFFER_OUT].flawed[FLAW_FROM_UNSET].count; // as from a block smaller than its tile
    for (size_t i = 0; i < COUNT_OF(tally->buffers); i++)
        threads += tally->buffers[i].faults[FAULT_OOB_LOAD].threads + tally->buffers[i].faults[FAULT_OOB_STORE].threads;
    return (double)elements / (double)shape_elements(&launch->buffers[BUFFER_OUT].shape) +
           (double)threads / (double)launch_threads(launch);
}

static double price_of_choices(const Record *record, const LaunchCandidate *candidate)
{
    const Launch *launch = &record->launch;
    double busy = (double)record->trace.tally.storing_blocks / (double)dim3_volume(launch->grid);
    double sum = PRICE_OF_IDLE_BLOCKS * (1 - busy);
    for (Variation variation = 0; variation < VARIATION_COUNT; variation++) {
        if (!candidate->choices[variation]) continue;
        sum += variation == VARY_CHANNELS ? PRICE_OF_CHANNEL * launch->buffers[BUFFER_IN].shape.channels
                                          : PRICE_OF_VARIATION;
    }
    return sum;
}

static FitTrial try_candidate(FitSearch *search, LaunchCandidate candidate)
{
    FitTrial trial = {candidate, INFINITY, INFINITY};
    g_autoptr(Record) record = search->make_trial(search->context, &trial.candidate);
    if (!record) return trial;
    g_auto(Error) refusal = {0};
    record->launch.step_limit = divide_up(TRIAL_STEPS, launch_threads(&record->launch));
    TraceOptions options = {.cancel = search->cancel, .counts_only = !record->launch.kernel->shared_bytes};
    if (analyse_trace(record, search->tracer, &options, &refusal)) {
        trial.misfit = fit_misfit(record);
        trial.price = trial.misfit + price_of_choices(record, &trial.candidate);
    }
    const Tally *tally = &record->trace.tally;
    search->work += launch_threads(&record->launch) + WARP_SIZE * (tally->loads.requests + tally->stores.requests);
    return trial;
}

static FitTrial vary_one(FitSearch *search, FitTrial best, Variation variation)
{
    LaunchCandidate candidate = best.candidate;
    const uint8_t start = candidate.choices[variation];
    for (uint8_t choice = 0; choice < candidate.counts[variation] && best.price > PRICE_OF_VARIATION; choice++) {
        if (choice == start) continue;
        candidate.choices[variation] = choice;
        FitTrial trial = try_candidate(search, candidate);
        if (trial.price < best.price) best = trial;
    }
    return best;
}

// From `first` to before `end`, and again while that helps.
static FitTrial vary_each(FitSearch *search, FitTrial best, Variation first, Variation end)
{
    double before = INFINITY;
    for (int round = 0; round < FIT_ROUNDS && best.price < before; round++) {
        before = best.price;
        for (Variation variation = first; variation < end; variation++) best = vary_one(search, best, variation);
    }
    return best;
}

// Wrong channels can make a wrong grid look better, so a poor result starts again from each choice of channels.
static FitTrial restart_from_channels(FitSearch *search, FitTrial best)
{
    for (uint8_t choice = 0; choice < best.candidate.counts[VARY_CHANNELS]; choice++) {
        if (best.price <= PRICE_OF_GOOD_FIT || search->work >= RESTART_WORK) break;
        FitTrial start = try_candidate(search, (LaunchCandidate){.choices[VARY_CHANNELS] = choice});
        FitTrial trial = vary_each(search, start, VARY_CHANNELS + 1, VARIATION_COUNT);
        if (trial.price < best.price) best = trial;
    }
    return best;
}

bool fit_search(TrialMaker *make_trial, void *context, const atomic_bool *cancel, LaunchCandidate *best, Error *error)
{
    FitSearch search = {make_trial, context, tracer_create(BACKEND_CPU, error), cancel, 0};
    if (!search.tracer) return false;
    const FitTrial likeliest = try_candidate(&search, (LaunchCandidate){0});
    FitTrial found = restart_from_channels(&search, vary_each(&search, likeliest, VARY_CHANNELS, VARIATION_COUNT));
    // Where nothing suits, the kernel is at fault, and an odd launch would only blur its mistake.
    if (found.misfit > POOR_MISFIT) found = vary_each(&search, likeliest, VARY_CHANNELS, VARY_CHANNELS + 1);
    tracer_destroy(search.tracer);
    *best = found.candidate;
    return true;
}
