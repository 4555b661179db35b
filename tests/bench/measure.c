// Times one thing about the launch that its options describe, and prints the seconds: measure WHAT [OPTIONS].
// With GRIDLENS_CLOCK=processor the viewer is timed in core-seconds, which other work on the machine disturbs less.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/options/options.h"
#include "app/scene/build.h"
#include "app/scene/scene.h"
#include "cuda/base/clock.h"
#include "cuda/base/median.h"
#include "cuda/gpu/timing.h"
#include "tests/bench/measure.h"
#include "tests/bench/turns.h"

enum { WARM_UPS = 2, FEWEST_RUNS = 5, MOST_RUNS = 201, GPU_RUNS = 11 };

static const double ENOUGH_SECONDS = 0.5, MOST_SECONDS = 2;

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool time_by(double (*now)(void), bool (*work)(void *context, Error *error), void *context, double *seconds,
                    Error *error)
{
    double times[MOST_RUNS], total = 0;
    size_t count = 0;
    for (int i = 0; i < WARM_UPS; i++)
        if (!work(context, error)) return false;
    turns_begin();
    while (count < MOST_RUNS && total < (count < FEWEST_RUNS ? MOST_SECONDS : ENOUGH_SECONDS)) {
        double start = now();
        if (!work(context, error)) return false;
        total += times[count++] = now() - start;
    }
    turns_end();
    *seconds = median(times, count);
    return true;
}

bool time_repeatedly(bool (*work)(void *context, Error *error), void *context, double *seconds, Error *error)
{
    bool by_processor = g_strcmp0(getenv("GRIDLENS_CLOCK"), "processor") == 0;
    return time_by(by_processor ? processor_seconds : clock_seconds, work, context, seconds, error);
}

typedef struct {
    Tracer *tracer;
    const Launch *launch;
    TraceOptions options;
    Trace trace;
} Tracing;

static bool trace_once(void *context, Error *error)
{
    Tracing *tracing = context;
    trace_release(&tracing->trace);
    return tracer_run(tracing->tracer, tracing->launch, &tracing->options, &tracing->trace, error);
}

static bool time_trace(double (*now)(void), const Options *options, const Scene *scene, TraceOptions asked,
                       double *seconds, Error *error)
{
    static Tracing tracing;
    tracing = (Tracing){tracer_create(options->backend, error), &scene->record->launch, .options = asked};
    bool done = tracing.tracer && time_by(now, trace_once, &tracing, seconds, error);
    trace_release(&tracing.trace);
    tracer_destroy(tracing.tracer);
    return done;
}

// As `check` traces it, by the wall clock: clearing, the probed kernel, the summary and every wait.
static bool measure_trace(const Options *options, const Scene *scene, double *seconds, Error *error)
{
    return time_trace(clock_seconds, options, scene, (TraceOptions){.no_owners = true}, seconds, error);
}

// The same in core-seconds, which other work on the machine disturbs less.
static bool measure_work(const Options *options, const Scene *scene, double *seconds, Error *error)
{
    return time_trace(processor_seconds, options, scene, (TraceOptions){.no_owners = true}, seconds, error);
}

// As the viewer does.
static bool measure_picture(const Options *options, const Scene *scene, double *seconds, Error *error)
{
    TraceOptions asked = {.with_trace_buffer = true, .shown = scene->record->output};
    return time_trace(clock_seconds, options, scene, asked, seconds, error);
}

static bool measure_bare(const Options *options, const Scene *scene, double *seconds, Error *error)
{
    (void)options;
    static Launch one_block; // loads the kernel and its buffers
    one_block = scene->record->launch;
    one_block.grid = (Dim3){1, 1, 1};
    Stopwatch *stopwatch = stopwatch_create(error);
    bool done = stopwatch && stopwatch_time_launch(stopwatch, &one_block, 1, seconds, error);
    turns_begin();
    done = done && stopwatch_time_launch(stopwatch, &scene->record->launch, GPU_RUNS, seconds, error);
    turns_end();
    stopwatch_destroy(stopwatch);
    return done;
}

// A device copy that moves as many bytes as the launch's buffers hold.
static bool measure_copy(const Options *options, const Scene *scene, double *seconds, Error *error)
{
    (void)options;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < scene->record->launch.buffer_count; i++)
        bytes += shape_bytes(&scene->record->launch.buffers[i].shape);
    Stopwatch *stopwatch = stopwatch_create(error);
    turns_begin();
    bool done = stopwatch && stopwatch_time_copy(stopwatch, bytes / 2, GPU_RUNS, seconds, error);
    turns_end();
    stopwatch_destroy(stopwatch);
    return done;
}

static const struct {
    const char *name;
    bool (*measure)(const Options *options, const Scene *scene, double *seconds, Error *error);
} measures[] = {
    {"trace", measure_trace},
    {"bare", measure_bare},
    {"copy", measure_copy},
    {"frame", measure_frame},
    {"classic", measure_classic_frame},
    {"follow", measure_follow},
    {"hover", measure_hover},
    {"key", measure_key},
    {"save", measure_save},
    {"work", measure_work},
    {"picture", measure_picture},
    {"draw", measure_drawing},
};

// WHAT is one of the names above, or several with commas between.
static bool measure_all(char *what, const Options *options, const Scene *scene, Error *error)
{
    for (const char *name; (name = strsep(&what, ","));) {
        size_t i = 0;
        double seconds;
        while (i < COUNT_OF(measures) && strcmp(measures[i].name, name) != 0) i++;
        if (i == COUNT_OF(measures)) return FAIL(error, "cannot measure %s", name);
        if (!measures[i].measure(options, scene, &seconds, error)) return false;
        printf("%s %.9f\n", name, seconds);
        fflush(stdout);
    }
    return true;
}

int main(int count, char **words)
{
    static Options options;
    static Scene scene;
    g_auto(Error) error = {0};
    turns_join();
    error_set(&error, "usage: measure WHAT [OPTIONS]");
    char *what = count > 1 ? words[1] : NULL;
    SceneCache *cache = what && options_parse(count - 1, words + 1, &options, &error) ? scene_cache_new() : NULL;
    bool done = cache && scene_build(cache, &options.request, NULL, &scene, &error) &&
                measure_all(what, &options, &scene, &error);
    if (!done) fprintf(stderr, "%s\n", error.text);
    scene_release(&scene);
    if (cache) scene_cache_destroy(cache);
    return !done;
}
