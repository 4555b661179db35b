// A best-first search over revisions. The proposers are asked about a revision's findings, and their edits are tried in
// waves, each with one run of the compiler: the likeliest alone, then the others, then the long shots. An edit that
// changes the findings without clearing them is a revision to ask about in its turn, which is how edits compose.
#include "cuda/mend/mend.h"

#include "cuda/analyse/work.h"
#include "cuda/base/intern.h"
#include "cuda/base/progress.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/mend/candidates.h"
#include "cuda/mend/diff.h"
#include "cuda/mend/trial.h"
#include "cuda/mend/workbench.h"

enum {
    MOST_ROUNDS = 6,
    MOST_TRIES = 64,
    MOST_IN_A_WAVE = 16,
    MOST_COMPILED_APART = 3, // in a wave
    FEWEST_TRIES = 2,
    WORK_OF_A_FOLLOWED_STEP = 256,
};

// In lanes' accesses (record_work()): of all tries together, and of a launch that is worth a GPU's start.
static const uint64_t WORK_BUDGET = 1ULL << 32, LARGE_WORK = 1ULL << 26;

// A revision that has been traced.
typedef struct {
    Mend *mend;
    Record *record;
    TrialScore score;
    uint32_t relapses;   // other sizes at which it still has what it is to mend
    uint32_t guessed;    // by all its steps
    bool is_copy;        // its kernel is one of a batch, with other lines than its text
    bool changes_launch; // some step does
    bool is_open;        // it is worth asking about
} Attempt;

typedef struct {
    const MendTask *task;
    DiagnosisOptions diagnosing;
    Tracer *cpu, *tracer;
    Workbench *workbench;
    Baseline baseline;
    bool has_baseline;
    HostLaunch *host; // as written; NULL until it is needed
    Record *other_sizes[MEND_MAX_SIZES + 1];
    GPtrArray *attempts, *seen; // of Attempt, the kernel as written first; of Revision
    Attempt *best;
    uint32_t tried, most_tries;
    uint64_t work; // of every trace so far. An edit that fails may cost far more than the launch as written
} MendSearch;

static void clear_mend(void *data)
{
    Mend *mend = data;
    revision_release(mend->revision);
    kernel_release(mend->relaunch.kernel);
    if (mend->workbench) workbench_free(mend->workbench);
}

Mend *mend_none(void)
{
    return g_atomic_rc_box_new0(Mend);
}

Mend *mend_retain(Mend *mend)
{
    return mend ? g_atomic_rc_box_acquire(mend) : NULL;
}

void mend_release(Mend *mend)
{
    if (mend) g_atomic_rc_box_release_full(mend, clear_mend);
}

static void free_attempt(void *data)
{
    Attempt *attempt = data;
    mend_release(attempt->mend);
    record_release(attempt->record);
    g_free(attempt);
}

static bool is_cancelled(const MendSearch *search)
{
    if (search->task->meanwhile) search->task->meanwhile(search->task->context);
    return search->diagnosing.cancel && atomic_load(search->diagnosing.cancel);
}

static Attempt *attempt_new(MendSearch *search, Revision *revision, Kernel *kernel)
{
    Attempt *attempt = g_new0(Attempt, 1);
    attempt->mend = mend_none();
    const Record *record = search->task->record;
    const Shape *output =
        record->output < record->launch.buffer_count ? &record->launch.buffers[record->output].shape : NULL;
    attempt->mend->of_program = record->of_program;
    attempt->mend->is_square = output && output->width > 1 && output->width == output->height;
    attempt->mend->revision = revision_retain(revision);
    attempt->mend->relaunch = (Relaunch){kernel_retain(kernel), .source = revision_file(revision, 0)->after};
    g_ptr_array_add(search->attempts, attempt);
    return attempt;
}

static void read_host_launch(MendSearch *search, Mend *mend)
{
    const MendTask *task = search->task;
    const Kernel *kernel = task->record->launch.kernel;
    if (!search->host) {
        search->host = g_new(HostLaunch, 1);
        host_launch_read(task->path, task->record->source, &task->compile, kernel, search->host);
    }
    mend->hosts[0] = *search->host;
    workbench_read_launch(search->workbench, mend->revision, &mend->hosts[1]);
    if (!task->follows_host || !host_launches_differ(&mend->hosts[0], &mend->hosts[1])) return;
    mend->relaunch.host_before = &mend->hosts[0];
    mend->relaunch.host_after = &mend->hosts[1];
}

// Not yet traced at another size, until a comparison needs that.
static Record *launch_as_written(MendSearch *search, size_t size)
{
    const MendTask *task = search->task;
    if (!size) return (Record *)task->record;
    if (!search->other_sizes[size])
        search->other_sizes[size] = task->make_launch(task->context, (const char *)task->record->source->data, size);
    return search->other_sizes[size];
}

// Diagnosed, or NULL.
static Record *trace_revised(MendSearch *search, const Attempt *attempt, size_t size)
{
    const MendTask *task = search->task;
    const Relaunch *relaunch = &attempt->mend->relaunch;
    g_autoptr(Record) pinned = attempt->changes_launch && task->make_launch
                                   ? task->make_launch(task->context, (const char *)relaunch->source->data, size)
                                   : record_retain(launch_as_written(search, size));
    g_autoptr(Record) record = pinned && !is_cancelled(search) ? relaunch_record(pinned, relaunch) : NULL;
    g_auto(Error) refusal = {0};
    if (!record || !analyse_trace(record, size ? search->cpu : search->tracer,
                                  &(TraceOptions){.cancel = search->diagnosing.cancel}, &refusal))
        return NULL;
    search->work += record_work(record) + WORK_OF_A_FOLLOWED_STEP * record->trace.followed_steps;
    relaunch_update_premises(record, pinned);
    return analyse(record, NULL, &search->diagnosing, &refusal) ? g_steal_pointer(&record) : NULL;
}

// False where it does harm at one.
static bool try_other_sizes(MendSearch *search, Attempt *attempt)
{
    for (size_t size = 1; size <= MIN(search->task->other_sizes, MEND_MAX_SIZES); size++) {
        g_autoptr(Record) revised = trace_revised(search, attempt, size);
        if (!revised) continue;
        g_auto(Error) refusal = {0};
        Record *before = diagnosis_has_error(&revised->diagnosis) ? launch_as_written(search, size) : revised;
        if (!before || !analyse(before, search->cpu, &search->diagnosing, &refusal)) continue;
        OtherSizeOutcome outcome = trial_compare_at_size(search->task->record, before, revised);
        if (outcome == OTHER_SIZE_IS_WORSE) return false;
        attempt->mend->sizes_passed += outcome == OTHER_SIZE_PASSES;
        attempt->mend->sizes_failing += outcome == OTHER_SIZE_FAILS_AS_BEFORE || outcome == OTHER_SIZE_RELAPSES;
        attempt->relapses += outcome == OTHER_SIZE_RELAPSES;
    }
    return true;
}

static bool is_better(const Attempt *a, const Attempt *b)
{
    if (a->score.left != b->score.left) return a->score.left < b->score.left;
    if (a->score.errors != b->score.errors) return a->score.errors < b->score.errors;
    if (a->score.harm != b->score.harm) return a->score.harm < b->score.harm;
    return a->relapses < b->relapses;
}

static bool is_settled(const MendSearch *search)
{
    return search->best && !search->best->score.left && !search->best->relapses;
}

static bool is_spent(const MendSearch *search)
{
    return search->tried >= FEWEST_TRIES && search->work > WORK_BUDGET;
}

static Span text_of_line(const Blob *source, uint32_t line)
{
    const char *at = (const char *)source->data;
    for (; line > 1 && *at; line--) at = strchrnul(at, '\n') + (strchr(at, '\n') != NULL);
    return (Span){at, strcspn(at, "\n")};
}

// As when one of two missing barriers is put in: the race is then between other lines, or other turns of a loop.
static bool has_moved(const Finding *old, const Record *before, const Finding *now, const Record *after)
{
    bool differs = old->fact_count != now->fact_count;
    for (uint32_t i = 0; i < old->fact_count && !differs; i++)
        differs = strcmp(old->facts[i].name, now->facts[i].name) != 0;
    return differs ||
           !spans_equal(text_of_line(before->source, old->source.line),
                        text_of_line(after->source, now->source.line)) ||
           !spans_equal(text_of_line(before->source, old->other.line), text_of_line(after->source, now->other.line));
}

static bool makes_progress(const Attempt *base, const Finding *target, const Attempt *attempt)
{
    const Finding *still = diagnosis_find_like(&attempt->record->diagnosis, target);
    if (!still) return true;
    if (attempt->score.errors != base->score.errors) return attempt->score.errors < base->score.errors;
    // What a race harms says little of how many barriers are still missing.
    bool may_have_moved = attempt->score.harm == base->score.harm || target->kind == KIND_RACE;
    return attempt->score.harm < base->score.harm ||
           (may_have_moved && has_moved(target, base->record, still, attempt->record));
}

static void note_step(const MendSearch *search, const Attempt *base, const EditCandidate *candidate, Attempt *attempt)
{
    const Diagnosis *original = &search->task->record->diagnosis;
    Mend *mend = attempt->mend;
    memcpy(mend->steps, base->mend->steps, sizeof mend->steps);
    mend->step_count = base->mend->step_count + 1;
    const Finding *target =
        base->mend->step_count ? diagnosis_find_like(original, candidate->finding) : candidate->finding;
    MendStep *step = &mend->steps[mend->step_count - 1];
    *step = (MendStep){candidate->proposal.cause, candidate->proposal.more_causes, candidate->proposal.words,
                       .target = target ? (uint32_t)(target - original->findings) : UINT32_MAX};
    for (uint32_t i = 0; i < original->finding_count; i++)
        if (original->findings[i].severity != SEVERITY_NOTE &&
            !diagnosis_find_like(&attempt->record->diagnosis, &original->findings[i]))
            step->removed |= 1U << i;
}

// Gives whether it led anywhere.
static bool try_candidate(MendSearch *search, const Attempt *base, const EditCandidate *candidate, Kernel *kernel,
                          const Blob *batch)
{
    g_auto(Error) refusal = {0};
    search->tried++;
    g_ptr_array_add(search->seen, revision_retain(candidate->revision));
    if (kernel && !search->has_baseline)
        search->has_baseline = baseline_measure(search->task->record, search->tracer, search->diagnosing.cancel,
                                                &search->baseline, &refusal);
    if (!kernel || !search->has_baseline) return false;
    Attempt *attempt = attempt_new(search, candidate->revision, kernel);
    attempt->is_copy = batch;
    attempt->guessed = base->guessed | candidate->proposal.guessed;
    attempt->mend->relaunch.cleared_buffers =
        base->mend->relaunch.cleared_buffers | candidate->proposal.cleared_buffers;
    attempt->changes_launch = base->changes_launch || candidate->proposal.changes_launch;
    if (attempt->changes_launch) read_host_launch(search, attempt->mend);
    if (!(attempt->record = trace_revised(search, attempt, 0))) return false;
    if (batch) { // its findings' lines are the batch's
        blob_release(attempt->record->source);
        attempt->record->source = blob_retain((Blob *)batch);
    }
    attempt->score = trial_score(&search->baseline, attempt->record, search->tracer);
    note_step(search, base, candidate, attempt);
    bool counts = attempt->score.counts && try_other_sizes(search, attempt);
    if (counts && (!search->best || is_better(attempt, search->best))) search->best = attempt;
    attempt->is_open = attempt->mend->step_count < MEND_MAX_STEPS && (attempt->score.errors || attempt->score.left) &&
                       makes_progress(base, candidate->finding, attempt);
    return counts || attempt->is_open;
}

// Edits to the launch alone need no compiler, and make a wave of their own.
static guint wave_end(const MendSearch *search, const GArray *candidates, guint first, bool has_compiled)
{
    const EditCandidate *all = (const void *)candidates->data;
    if (proposal_needs_compile(&all[first].proposal) && !has_compiled) return first + 1;
    guint end = first, most = MIN(MOST_IN_A_WAVE, search->most_tries - search->tried);
    while (end < candidates->len && end - first < most &&
           all[end].proposal.is_long_shot == all[first].proposal.is_long_shot &&
           (has_compiled || !proposal_needs_compile(&all[end].proposal)))
        end++;
    return end;
}

static bool try_wave(MendSearch *search, const Attempt *base, const Code *code, const EditCandidate *wave, guint count)
{
    Revision *revisions[MOST_IN_A_WAVE];
    CompiledRevision compiled[MOST_IN_A_WAVE];
    bool is_compiled[MOST_IN_A_WAVE], leads_on = false;
    size_t compiled_count = 0, apart = 0;
    for (guint i = 0; i < count; i++) {
        is_compiled[i] =
            proposal_needs_compile(&wave[i].proposal) &&
            (revision_stays_in_entry(code, base->mend->revision, wave[i].revision) || apart++ < MOST_COMPILED_APART);
        if (is_compiled[i]) revisions[compiled_count++] = wave[i].revision;
    }
    workbench_compile_all(search->workbench, code, base->mend->revision, revisions, compiled_count, compiled);
    for (guint i = 0, next = 0; i < count && !is_settled(search) && !is_spent(search); i++) {
        CompiledRevision own =
            is_compiled[i] ? compiled[next++] : (CompiledRevision){base->mend->relaunch.kernel, NULL};
        if (is_compiled[i] || !proposal_needs_compile(&wave[i].proposal))
            leads_on |= try_candidate(search, base, &wave[i], own.kernel, own.batch);
    }
    for (size_t i = 0; i < compiled_count; i++) compiled_revision_release(&compiled[i]);
    return leads_on;
}

// So that its lines are its text's, and what is offered is the very text that was traced.
static bool compile_by_itself(MendSearch *search, Attempt *attempt)
{
    if (!attempt->is_copy) return true;
    Kernel *kernel = workbench_compile(search->workbench, attempt->mend->revision);
    if (!kernel) return false;
    kernel_release(attempt->mend->relaunch.kernel);
    attempt->mend->relaunch.kernel = kernel;
    attempt->is_copy = false;
    Record *record = trace_revised(search, attempt, 0);
    if (!record) return false;
    record_release(attempt->record);
    attempt->record = record;
    attempt->score = trial_score(&search->baseline, record, search->tracer);
    return true;
}

static bool may_go_on(const MendSearch *search)
{
    return !is_settled(search) && !is_spent(search) && search->tried < search->most_tries && !is_cancelled(search);
}

static void expand(MendSearch *search, Attempt *base)
{
    base->is_open = false;
    if (!compile_by_itself(search, base)) return;
    const Mend *mend = base->mend;
    g_autoptr(Code) code = workbench_read(search->workbench, mend->revision, mend->relaunch.kernel);
    g_autoptr(GArray) candidates = candidates_collect(code, mend->revision, base->guessed, base->record, search->seen);
    bool has_compiled = false, leads_on = false;
    for (guint first = 0, end; first < candidates->len && may_go_on(search); first = end) {
        const EditCandidate *wave = &g_array_index(candidates, EditCandidate, first);
        if (wave->proposal.is_long_shot && leads_on) break;
        end = wave_end(search, candidates, first, has_compiled);
        leads_on |= try_wave(search, base, code, wave, end - first);
        has_compiled |= proposal_needs_compile(&wave->proposal);
    }
}

// Once some patch works, only what might beat it is followed.
static Attempt *next_to_expand(const MendSearch *search)
{
    Attempt *next = NULL;
    for (guint i = 0; i < search->attempts->len; i++) {
        Attempt *attempt = search->attempts->pdata[i];
        if (attempt->is_open && (!search->best || attempt == search->best) && (!next || is_better(attempt, next)))
            next = attempt;
    }
    return next;
}

// A guard would only hide an allocation that is too small, or a pointer that is not the device's.
static bool is_worth_trying(const Record *record)
{
    if (!record->source || (record->of_program && (record->program.too_small || record->program.bad_pointers)))
        return false;
    for (uint32_t i = 0; i < record->diagnosis.finding_count; i++)
        if (finding_is_target(&record->diagnosis, &record->diagnosis.findings[i])) return true;
    return false;
}

static void run_search(MendSearch *search)
{
    const MendTask *task = search->task;
    uint64_t work = record_work(task->record);
    search->most_tries = (uint32_t)CLAMP(WORK_BUDGET / MAX(work, 1), FEWEST_TRIES, MOST_TRIES);
    search->tracer = task->tracer && work > LARGE_WORK ? task->tracer : search->cpu;
    g_autoptr(Revision) original = revision_new(task->path, task->record->source);
    g_ptr_array_add(search->seen, revision_retain(original));
    search->workbench = workbench_new(original, &task->compile, task->record->launch.kernel);
    workbench_call_meanwhile(search->workbench, task->meanwhile, task->context);
    Attempt *next = attempt_new(search, original, task->record->launch.kernel);
    next->record = record_retain((Record *)task->record);
    next->score.harm = trial_harm(task->record);
    for (uint32_t i = 0; i < task->record->diagnosis.finding_count; i++)
        next->score.errors += task->record->diagnosis.findings[i].severity == SEVERITY_ERROR;
    for (int round = 0; next && round < MOST_ROUNDS && may_go_on(search); round++) {
        expand(search, next);
        next = next_to_expand(search);
    }
    if (search->best && (!compile_by_itself(search, search->best) || !search->best->score.counts)) search->best = NULL;
    if (search->best)
        search->best->mend->workbench = search->workbench;
    else
        workbench_free(search->workbench);
}

Mend *mend_search(const MendTask *task)
{
    g_auto(Error) never = {0};
    if (!is_worth_trying(task->record)) return mend_none();
    MendSearch search = {task,
                         {task->allowed, task->compile.cancel},
                         tracer_create(BACKEND_CPU, &never),
                         .attempts = g_ptr_array_new_with_free_func(free_attempt),
                         .seen = g_ptr_array_new_with_free_func((GDestroyNotify)revision_release)};
    g_auto(Activity) activity = {.verb = "trying fixes"};
    activity_begin(&activity);
    Dispatcher *dispatcher = tracer_dispatcher(task->tracer ? task->tracer : search.cpu);
    DispatchPolicy usual = dispatcher_set_policy(dispatcher, DISPATCH_AS_LAST);
    run_search(&search);
    dispatcher_set_policy(dispatcher, usual);
    Mend *mend = is_cancelled(&search) ? NULL : search.best ? mend_retain(search.best->mend) : mend_none();
    if (mend) mend->tried = search.tried;
    if (mend && search.best) {
        g_autofree char *diff = revision_diff(mend->revision, &mend->patch.folder);
        mend->patch.diff = intern_text(diff);
        mend->program = search.best->record->program;
        mend->id = unique_id();
    }
    for (size_t i = 0; i < COUNT_OF(search.other_sizes); i++) record_release(search.other_sizes[i]);
    baseline_release(&search.baseline);
    g_ptr_array_unref(search.attempts);
    g_ptr_array_unref(search.seen);
    g_free(search.host);
    tracer_destroy(search.cpu);
    return mend;
}
