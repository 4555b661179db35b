#include "app/scene/fit.h"

#include <math.h>
#include <string.h>

#include "app/scene/plan.h"

enum { TRIAL_STEPS = 1 << 30, FIT_ROUNDS = 3, RESTART_WORK = 1 << 26 };

// A launch that does not suit a kernel misses by a quarter or more. A mistake at an edge misses by less than these
// prices, so no dial is turned to hide it.
#define PRICE_OF_DIAL 0.02
#define PRICE_OF_CHANNEL 0.03 // a kernel that reads three also stays within four
#define PRICE_OF_IDLE_BLOCKS 0.05
#define PRICE_OF_GOOD_FIT 0.1

#define POOR_MISFIT 0.26 // more than an alpha channel that is left alone

// The shares of `out` that are not written once, plus the shares of threads that leave their memory.
static double misfit(const Record *record)
{
    const Launch *launch = &record->launch;
    const Trace *trace = &record->trace;
    if (!trace_is_complete(trace)) return INFINITY;
    const Tally *tally = &trace->tally;
    const Region *marked = trace->buffers[BUFFER_OUT].marked;
    bool only_atomic = (tally->touched[ACCESS_ATOMIC] & ~tally->touched[ACCESS_STORE]) >> BUFFER_OUT & 1;
    uint64_t elements = marked[MARK_CONTESTED].count + (only_atomic ? 0 : marked[MARK_UNWRITTEN].count), threads = 0;
    for (size_t i = 0; i < COUNT_OF(tally->buffers); i++)
        threads += tally->buffers[i].faults[FAULT_OOB_LOAD].threads + tally->buffers[i].faults[FAULT_OOB_STORE].threads;
    return (double)elements / (double)shape_elements(&launch->buffers[BUFFER_OUT].shape) +
           (double)threads / (double)launch_threads(launch);
}

static double price_of_dials(const Scene *scene)
{
    const Trace *trace = &scene->record->trace;
    const Launch *launch = &scene->record->launch;
    double sum = PRICE_OF_IDLE_BLOCKS * (1 - (double)trace->tally.storing_blocks / (double)dim3_volume(launch->grid));
    for (Dial dial = 0; dial < DIAL_COUNT; dial++)
        if (scene->fit.settings[dial])
            sum += dial == DIAL_CHANNELS ? PRICE_OF_CHANNEL * launch->buffers[BUFFER_IN].shape.channels : PRICE_OF_DIAL;
    return sum;
}

typedef struct {
    SceneCache *cache;
    Tracer *tracer;
    const atomic_bool *cancel;
    Request request;
    uint64_t work; // threads and accesses so far: a count, so that every machine stops at the same point
} Search;

typedef struct {
    Fit fit;
    double misfit, price; // infinite where the launch is refused or runs away
} Trial;

static Trial try_dials(Search *search, Fit fit)
{
    Trial trial = {fit, INFINITY, INFINITY};
    Scene scene;
    g_auto(Error) refusal = {0};
    search->request.fit = fit;
    if (!scene_build(search->cache, &search->request, search->cancel, &scene, &refusal)) return trial;
    trial.fit = scene.fit;
    Record *record = scene.record;
    record->launch.step_limit = divide_up(TRIAL_STEPS, launch_threads(&record->launch));
    if (analyse_trace(record, search->tracer, &(TraceOptions){.cancel = search->cancel}, &refusal)) {
        trial.misfit = misfit(record);
        trial.price = trial.misfit + price_of_dials(&scene);
    }
    const Tally *tally = &record->trace.tally;
    search->work += launch_threads(&record->launch) + WARP_SIZE * (tally->loads.requests + tally->stores.requests);
    scene_release(&scene);
    return trial;
}

// One dial at a time from `first` to before `end`, since what each gets wrong mostly adds up.
static Trial turn_dials(Search *search, Trial best, Dial first, Dial end)
{
    double before = INFINITY;
    for (int round = 0; round < FIT_ROUNDS && best.price < before; round++) {
        before = best.price;
        for (Dial dial = first; dial < end; dial++) {
            Fit fit = best.fit;
            const uint8_t start = fit.settings[dial];
            for (uint8_t setting = 0; setting < fit.counts[dial] && best.price > PRICE_OF_DIAL; setting++) {
                fit.settings[dial] = setting;
                Trial trial = setting == start ? best : try_dials(search, fit);
                if (trial.price < best.price) best = trial;
            }
        }
    }
    return best;
}

// Wrong channels can make a wrong grid look better, so a poor result starts again from each choice of channels. A
// request that cannot be built keeps its dials at rest, and the real build then says why.
bool fit_settle(SceneCache *cache, const Request *request, const atomic_bool *cancel, Fit *fit, Error *error)
{
    Search search = {cache, tracer_create(BACKEND_CPU, error), cancel, *request, 0};
    if (!search.tracer) return false;
    const Fit at_rest = {.stage = FIT_TRIAL};
    const Trial first = try_dials(&search, at_rest);
    Trial best = turn_dials(&search, first, DIAL_CHANNELS, DIAL_COUNT);
    for (Fit start = at_rest; start.settings[DIAL_CHANNELS] < best.fit.counts[DIAL_CHANNELS] &&
                              best.price > PRICE_OF_GOOD_FIT && search.work < RESTART_WORK;
         start.settings[DIAL_CHANNELS]++) {
        Trial trial = turn_dials(&search, try_dials(&search, start), DIAL_CHANNELS + 1, DIAL_COUNT);
        if (trial.price < best.price) best = trial;
    }
    // Where nothing suits, the kernel is at fault, and an odd launch would only blur its mistake.
    if (best.misfit > POOR_MISFIT) best = turn_dials(&search, first, DIAL_CHANNELS, DIAL_CHANNELS + 1);
    tracer_destroy(search.tracer);
    *fit = best.fit;
    fit->stage = FIT_SETTLED;
    return true;
}

void fit_advise(SceneCache *cache, Tracer *tracer, const Request *request, const Scene *scene, uint32_t allowed,
                FitAdvice *advice)
{
    *advice = (FitAdvice){0};
    if (!scene->partly_assumed || scene->fit.stage != FIT_OFF) return;
    Request fitting = *request;
    fitting.fit.stage = FIT_WANTED;
    Scene fitted;
    g_auto(Error) refusal = {0};
    if (scene_build(cache, &fitting, NULL, &fitted, &refusal) && strcmp(fitted.options, scene->options) != 0 &&
        analyse(fitted.record, tracer, &(DiagnosisOptions){.allowed = allowed}, &refusal)) {
        const Diagnosis *diagnosis = &fitted.record->diagnosis;
        if (diagnosis_has_error(diagnosis)) memcpy(advice->error, diagnosis->findings[0].fact, sizeof advice->error);
        if (!*advice->error || misfit(fitted.record) < misfit(scene->record) / 2) {
            memcpy(advice->options, fitted.options, sizeof advice->options);
            scene_copy(&advice->fitted, &fitted);
            advice->remaining = *advice->error ? &diagnosis->findings[0] : NULL;
        }
    }
    scene_release(&fitted);
}

void fit_advice_release(FitAdvice *advice)
{
    scene_release(&advice->fitted);
    *advice = (FitAdvice){0};
}
