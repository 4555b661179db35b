// cuda/analyse/size_search.h chooses the sizes. This builds and traces each, and tells a failure of the kernel from one
// of a launch that did not follow the size.
#include "app/scene/size_trials.h"

#include <math.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/awkward.h"
#include "cuda/analyse/size_search.h"
#include "cuda/analyse/work.h"
#include "cuda/checks/narrow_index.h"
#include "cuda/diagnose/symptoms.h"
#include "cuda/infer/inference.h"
#include "cuda/launch/pointer_fields.h"

// Work is counted in lanes' accesses, so that every machine stops at the same point.
enum { WORK_BUDGET = 1 << 24, WORK_OF_A_TRIAL = 1 << 15, STEPS_OF_A_TRIAL = 1 << 27 };

typedef struct {
    SceneCache *cache;
    const Request *request;
    const Scene *own;
    const DiagnosisOptions *options;
    Tracer *tracer;
    uint64_t work_left;
    double work_of_a_pixel, work_of_an_element; // in the last launch
} SizeTrials;

static Dim3 size_of(const Scene *scene)
{
    return (Dim3){scene->settled.width, scene->settled.height, MAX(scene->settled.depth, 1)};
}

static double elements_of(const Launch *launch)
{
    uint64_t elements = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) elements += shape_elements(&launch->buffers[i].shape);
    return (double)elements;
}

static void note_rates(SizeTrials *trials, const Scene *scene)
{
    double work = (double)record_work(scene->record);
    trials->work_of_a_pixel = work / (double)dim3_volume(size_of(scene));
    trials->work_of_an_element = work / elements_of(&scene->record->launch);
}

// No one size may take more than a share of what is left, since many small ones tell more.
static bool can_afford(const SizeTrials *trials, double work)
{
    return WORK_OF_A_TRIAL + work <= (double)trials->work_left / 4;
}

// As in --args in,out,600,375, which gives the size by other means.
static bool keeps_own_size(const SizeTrials *trials, const Launch *launch)
{
    const Launch *own = &trials->own->record->launch;
    const Request *request = trials->request;
    Dim3 size = size_of(trials->own);
    if (request->grid && size_equals(launch->grid, own->grid)) return true;
    for (uint32_t i = 0; i < own->kernel->field_count && (request->arguments || request->named_arguments.count); i++) {
        const Parameter *field = &own->kernel->fields[i];
        if (field->pointer || field->size > sizeof(uint64_t) || type_is_float(field->scalar)) continue;
        uint64_t value = launch_field_bits(own, field);
        bool of_size = value && (value % size.x == 0 || (size.y > 1 && value == size.y));
        if (of_size && value == launch_field_bits(launch, field)) return true;
    }
    return false;
}

// A file that changes meanwhile is left for the next build to notice.
static bool trace_request(SizeTrials *trials, const Request *request, Scene *scene)
{
    g_auto(Error) refusal = {0};
    const atomic_bool *cancel = trials->options->cancel;
    if (was_cancelled(cancel) || scene_cache_is_stale(trials->cache) ||
        !scene_build(trials->cache, request, cancel, scene, &refusal))
        return false;
    Launch *launch = &scene->record->launch;
    if (launch->kernel != trials->own->record->launch.kernel || keeps_own_size(trials, launch) ||
        !can_afford(trials, elements_of(launch) * trials->work_of_an_element))
        return false;
    launch->step_limit = MIN(launch_step_limit(launch), STEPS_OF_A_TRIAL / MAX(launch_threads(launch), WARP_SIZE));
    return analyse_trace(scene->record, trials->tracer, &(TraceOptions){.cancel = cancel}, &refusal);
}

static bool trace_at(SizeTrials *trials, Dim3 size, Scene *scene)
{
    Request request = scene_resized(trials->own, size);
    return trace_request(trials, &request, scene);
}

// A diagnosis costs more than a small launch does.
static bool may_have_error(const Record *record)
{
    Symptoms *symptoms = g_new(Symptoms, 1);
    symptoms_list(&record->launch, &record->trace, symptoms);
    bool found = record->unoptimised != NULL;
    for (uint32_t i = 0; i < symptoms->count; i++) found |= symptoms->items[i].finding.severity == SEVERITY_ERROR;
    g_free(symptoms);
    return found;
}

static bool has_like_error(const Diagnosis *diagnosis, const Finding *error)
{
    for (const Finding *own = diagnosis->findings; own < diagnosis->findings + diagnosis->finding_count; own++)
        if (own->severity == SEVERITY_ERROR && own->kind == error->kind && strcmp(own->buffer, error->buffer) == 0)
            return true;
    return false;
}

// An output that keeps its size is no excuse where it only gathers totals.
static bool is_kernels_fault(const Scene *own, const Scene *resized, const Finding *error)
{
    const Record *record = resized->record;
    const Buffer *behind = buffer_left_behind(own, resized, error);
    if (!behind || has_like_error(&own->record->diagnosis, error)) return true;
    bool stored = record->trace.tally.touched[ACCESS_STORE] >> (behind - record->launch.buffers) & 1;
    return strcmp(behind->name, error->buffer) != 0 && (!stored || shape_pixel_count(&behind->shape) == 1);
}

// `blamed` is set to the error that makes it fail.
static SizeOutcome judge(const SizeTrials *trials, const Scene *scene, const Finding **blamed)
{
    g_auto(Error) refusal = {0};
    Record *record = scene->record;
    if (record->trace.tally.stops[STOP_RUNAWAY].first) return SIZE_UNTOLD;
    if (!may_have_error(record)) return SIZE_PASSES;
    if (!analyse(record, NULL, trials->options, &refusal)) return SIZE_UNTOLD;
    for (uint32_t i = 0; i < record->diagnosis.finding_count; i++) {
        *blamed = &record->diagnosis.findings[i];
        if ((*blamed)->severity == SEVERITY_ERROR && is_kernels_fault(trials->own, scene, *blamed)) return SIZE_FAILS;
    }
    return diagnosis_has_error(&record->diagnosis) ? SIZE_UNTOLD : SIZE_PASSES;
}

static SizeOutcome try_size(void *context, Dim3 size)
{
    SizeTrials *trials = context;
    if (!can_afford(trials, (double)dim3_volume(size) * trials->work_of_a_pixel)) return SIZE_UNTOLD;
    Scene scene = {0};
    SizeOutcome outcome = SIZE_UNTOLD;
    uint64_t work = WORK_OF_A_TRIAL;
    if (trace_at(trials, size, &scene)) {
        const Finding *blamed;
        outcome = judge(trials, &scene, &blamed);
        note_rates(trials, &scene);
        work = scene.record->trace.tally.stops[STOP_RUNAWAY].first ? UINT64_MAX : work + record_work(scene.record);
    }
    trials->work_left -= MIN(work, trials->work_left);
    scene_release(&scene);
    return outcome;
}

// What `opening` says then comes first in each part, if there is room for it.
static void prepend(Finding *finding, const Finding *opening)
{
    Finding rest = *finding;
    if (opening->fact_count + rest.fact_count > FINDING_MAX_FACTS) return;
    finding_withdraw(finding, PART_ALL);
    finding_adopt(finding, PART_ALL, opening);
    finding_adopt(finding, PART_ALL, &rest);
}

static void state_condition(const SizeSurvey *survey, Finding *finding)
{
    Finding opening = {0};
    size_survey_state(survey, &opening);
    prepend(finding, &opening);
}

static Finding as_warning(const Finding *error)
{
    Finding warning = *error;
    warning.severity = SEVERITY_WARNING;
    warning.symptom = warning.located = false;
    return warning;
}

static void add_warning(Record *record, const Finding *error)
{
    Finding warning = as_warning(error), opening = {0};
    finding_add(&opening, PART_SUMMARY, "at-another-size", FACTS_SIZE(record->sizes.fails_at));
    prepend(&warning, &opening);
    state_condition(&record->sizes, &warning);
    if (warning.fact_count < FINDING_MAX_FACTS) finding_add(&warning, PART_FIX, "never-that-size");
    diagnosis_insert(&record->diagnosis, &warning);
}

static void warn_of_other_size(SizeTrials *trials)
{
    Record *record = trials->own->record;
    Scene scene = {0};
    const Finding *blamed;
    trials->work_left = UINT64_MAX; // it was afforded before
    if (trace_at(trials, record->sizes.fails_at, &scene) && judge(trials, &scene, &blamed) == SIZE_FAILS)
        add_warning(record, blamed);
    scene_release(&scene);
}

// The guessed angle of 0 keeps every read inside, so it says nothing of the guard. 1 turns degrees and radians alike.
static void warn_of_other_angle(SizeTrials *trials)
{
    const InferredLaunch *own = trials->own->settled.inferred;
    Diagnosis *diagnosis = &trials->own->record->diagnosis;
    if (!own || !own->angles || diagnosis_has_error(diagnosis)) return;
    g_autofree InferredLaunch *turned = g_memdup2(own, sizeof *own);
    EACH_FIELD (field, own->angles) turned->numbers[field] = formula_integer(1);
    turned->premises.guessed_numbers = false;
    Request request = scene_resized(trials->own, size_of(trials->own));
    request.inferred = turned;
    Scene scene = {0};
    g_auto(Error) refusal = {0};
    trials->work_left = UINT64_MAX; // as much as its own launch
    bool fails = trace_request(trials, &request, &scene) && may_have_error(scene.record) &&
                 analyse(scene.record, NULL, trials->options, &refusal) &&
                 diagnosis_has_error(&scene.record->diagnosis);
    const Finding *blamed = fails ? scene.record->diagnosis.findings : NULL;
    if (blamed && blamed->kind == KIND_OUT_OF_BOUNDS) {
        const char *name = scene.record->launch.kernel->fields[field_set_first(own->angles)].name;
        Finding warning = as_warning(blamed), opening = {0};
        warning.cause = CAUSE_UNKNOWN;
        finding_set(&warning, PART_EXPLANATION, "turned-outside");
        finding_add(&opening, PART_SUMMARY, "at-another-angle", fact_name("name", name));
        prepend(&warning, &opening);
        diagnosis_insert(diagnosis, &warning);
    }
    scene_release(&scene);
}

// The usual sizes are small, and an index of 16 bits that counts pixels wraps only in a larger one.
static size_t list_sizes(const Scene *scene, Dim3 sizes[static AWKWARD_MAX_SIZES + 1])
{
    const Launch *launch = &scene->record->launch;
    size_t count = awkward_volumes(launch->block, sizes);
    NarrowIndex index = narrow_index_in(launch, UINT32_MAX);
    Dim3 own = size_of(scene);
    if (narrow_index_wraps(index) || (uint64_t)index.largest < dim3_volume(own) / 2) return count;
    double growth = 1.25 * (double)index.limit / (double)MAX(index.largest, 1),
           side = own.y > 1 ? sqrt(growth) : growth;
    sizes[count] = (Dim3){(uint32_t)ceil(own.x * side), own.y > 1 ? (uint32_t)ceil(own.y * side) : 1, own.z};
    return count + (index.largest != 0);
}

static bool size_may_vary(const Request *request, const Scene *scene)
{
    bool given = request->width || request->image_path || request_expects_file(request);
    return request->kernel_path && !given && !scene->has_directives && !scene->size_is_fixed;
}

bool size_trials_run(SceneCache *cache, const Request *request, const Scene *scene, const DiagnosisOptions *options,
                     Error *error)
{
    Record *record = scene->record;
    if (!size_may_vary(request, scene) || record->sizes.passed + record->sizes.failed) return true;
    SizeTrials trials = {cache, request, scene, options, tracer_create(BACKEND_CPU, error), .work_left = WORK_BUDGET};
    if (!trials.tracer) return false;
    note_rates(&trials, scene);
    Dim3 awkward[AWKWARD_MAX_SIZES + 1];
    SizeExperiment experiment = {.try_size = try_size,
                                 .context = &trials,
                                 .size = size_of(scene),
                                 .grid = record->launch.grid,
                                 .block = record->launch.block,
                                 .has_one_side = scene_has_one_side(cache, scene),
                                 .fails = diagnosis_has_error(&record->diagnosis),
                                 .awkward = awkward,
                                 .awkward_count = list_sizes(scene, awkward)};
    SizeSurvey survey = size_search(&experiment);
    bool cancelled = was_cancelled(options->cancel);
    if (!cancelled) record->sizes = survey;
    if (experiment.fails && record->sizes.passed) state_condition(&record->sizes, &record->diagnosis.findings[0]);
    if (!experiment.fails && record->sizes.fails_at.x) warn_of_other_size(&trials);
    if (!record->sizes.failed) warn_of_other_angle(&trials);
    tracer_destroy(trials.tracer);
    return !cancelled || FAIL(error, "cancelled");
}
