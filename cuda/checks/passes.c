// A launch is traced in one pass or a few. The first finds each cell's owner, and guesses which buffers are written and
// that no two writes overlap; it is repeated, more carefully, if a guess proves wrong. Checks that need the owners then
// listen to one more pass, and at the end every check concludes. On the GPU there may be a bolder guess before those:
// that the launch fills its outputs (filling_guess.h).
//
// Most blocks of a large launch take one of a few courses (course_plan.h). The first pass then only digests each
// block's course, and the checks that depend on nothing else hear one block of each class, in a replay.
#include "cuda/checks/passes.h"

#include <string.h>

#include "cuda/base/clock.h"
#include "cuda/base/pages.h"
#include "cuda/checks/aftermath.h"
#include "cuda/checks/buffer_summary.h"
#include "cuda/checks/filling_guess.h"
#include "cuda/checks/pile_up.h"
#include "cuda/checks/print.h"
#include "cuda/cpu/cpu.h"

// One call of tracer_run().
typedef struct {
    Tracer *tracer;
    const Launch *launch;
    const TraceOptions *options;
    Trace *trace;
    Pass pass;
    uint64_t cells_written;
    double loading_seconds;
    Error *error;
    bool lacks_owners; // it has failed for that, and must be made again
    bool sorts_blocks;
    BlockClasses classes; // zeroed until they are sorted
    PileUp pile_up;
} TraceRun;

// Sorting pays only with many blocks, and a replay beats a pass on the GPU only if it has few of them.
enum { FEWEST_SORTED_BLOCKS = 32, MOST_SORTED_BLOCKS = 1 << 24, GPU_BLOCKS_A_REPLAYED_ONE = 32 };

enum { LEAST_FORGOTTEN_BYTES = 16 << 20 };

static bool summarise(TraceRun *run)
{
    run->cells_written = 0;
    for (uint32_t i = 0; i < run->launch->buffer_count; i++)
        if (!buffer_summary_make(&run->tracer->store, run->launch, run->options, i, run->trace, &run->cells_written,
                                 run->error))
            return false;
    return true;
}

static ActiveChecks *choose_checks(TraceRun *run, CheckStage stage)
{
    ActiveChecks *active = &run->tracer->checks[stage];
    active_checks_clear(active);
    active_checks_choose(active, run->tracer->offered, stage, run->options->counts_only, run->launch,
                         stage == CHECK_AFTER_OWNERS ? run->trace : NULL);
    return active;
}

static bool can_sort_blocks(TraceRun *run)
{
    Tracer *tracer = run->tracer;
    uint64_t blocks = dim3_volume(run->launch->grid);
    if (run->options->blocks || blocks < FEWEST_SORTED_BLOCKS || blocks > MOST_SORTED_BLOCKS) return false;
    if (!tracer->planned) tracer->course = course_plan_make(tracer->kernel);
    tracer->planned = true;
    return tracer->course != NULL;
}

static ActiveChecks *choose_first_checks(TraceRun *run)
{
    ActiveChecks *first = choose_checks(run, CHECK_WITH_OWNERS), *by_course = choose_checks(run, CHECK_BY_COURSE);
    run->sorts_blocks = (by_course->count || first->reads_classes) && can_sort_blocks(run);
    if (!run->sorts_blocks) active_checks_merge(first, by_course);
    return first;
}

static bool clear_courses(TraceRun *run)
{
    Tracer *tracer = run->tracer;
    if (!run->sorts_blocks || !tracer->course->notes_any) return true;
    size_t size = dim3_volume(run->launch->grid) * sizeof(uint64_t);
    if (!backend_memory_reserve_zeros(tracer->store.backend, &tracer->courses, size, run->error)) return false;
    run->pass.noted_registers = tracer->course->noted;
    run->pass.courses = (uint64_t *)tracer->courses.memory;
    return true;
}

static bool load(TraceRun *run, Backend *backend, const Pass *pass)
{
    if (!backend->load) return true;
    double start = clock_seconds();
    bool loaded = backend->load(backend, pass, run->error);
    run->loading_seconds += clock_seconds() - start;
    return loaded;
}

// Most of a tally is for buffers that the launch lacks.
static void clear_tally(Tally *tally, const Launch *launch)
{
    memset(tally, 0, offsetof(Tally, buffers) + launch->buffer_count * sizeof(BufferTally));
    memset(&tally->buffers[NO_BUFFER], 0, sizeof(BufferTally));
}

static bool execute(TraceRun *run, Backend *backend, Pass *pass, ActiveChecks *checks)
{
    clear_tally(pass->tally, pass->launch);
    if (!active_checks_attach(checks, backend, pass, run->error) || !load(run, backend, pass) ||
        !backend->execute(backend, pass, run->error))
        return false;
    // How many others got as far before the launch ended depends on timing.
    for (Stop stop = STOP_RUNAWAY; stop <= STOP_DEADLOCK; stop++)
        pass->tally->stops[stop].threads = pass->tally->stops[stop].first != 0;
    return !pass->cancel || !atomic_load(pass->cancel) || FAIL(run->error, "cancelled");
}

static StoreStart choose_start(const TraceRun *run, uint32_t writable)
{
    const Tracer *tracer = run->tracer;
    if (!tracer->fills || tracer->needs_owners || !tracer->store.backend->digests_filling ||
        !filling_is_possible(run->launch, writable))
        return START_CLEARED;
    return !tracer->has_owners ? START_WITHOUT_OWNERS : tracer->splits_pixels ? START_AS_THEY_ARE : START_BY_PIXELS;
}

static bool run_first_pass(TraceRun *run, ActiveChecks *checks, uint32_t writable, FillDigest *filling)
{
    Store *store = &run->tracer->store;
    Pass *pass = &run->pass;
    store->start = choose_start(run, writable);
    if (!store_prepare(store, run->launch, run->options, writable, run->error)) return false;
    pass->stored = store->notes_stores ? store->stored : NULL;
    if (run->options->with_trace_buffer) {
        const BufferStore *shown = &store->buffers[run->options->shown];
        run->trace->layout = shown->layout;
        pass->warps = (WarpTally *)(shown->data + shown->layout.warps);
    }
    memset(pass->faults_by_instruction, 0, run->trace->faults_by_instruction->size);
    pass->filling = store->start == START_CLEARED ? NULL : filling;
    bool done = clear_courses(run) && execute(run, store->backend, pass, checks);
    pass->filling = NULL;
    return done;
}

// Runs until its guesses hold: which buffers are written, that they are filled, and that no two writes overlap.
static bool find_owners(TraceRun *run)
{
    Tracer *tracer = run->tracer;
    Trace *trace = run->trace;
    Pass *pass = &run->pass;
    uint32_t writable = store_guess_writable(run->launch, run->options);
    ActiveChecks *checks = choose_first_checks(run);
    pass->claims = tracer->overlapping ? CLAIMS_ATOMIC : CLAIMS_OPTIMISTIC;
    for (;;) {
        FillDigest filling = {0};
        if (!run_first_pass(run, checks, writable, &filling)) return false;
        if (tally_written(&trace->tally) & ~writable) {
            writable |= tally_written(&trace->tally);
            continue;
        }
        if (!summarise(run)) return false;
        bool cells_agree = trace->tally.cells_claimed == run->cells_written;
        if (tracer->store.start != START_CLEARED) {
            bool digest_agrees = filling_is_proved(run->launch, writable, trace, filling);
            if (digest_agrees && cells_agree) return true;
            tracer->fills = digest_agrees && tracer->store.start == START_BY_PIXELS;
            tracer->splits_pixels |= tracer->fills;
            continue;
        }
        tracer->overlapping = !cells_agree;
        tracer->fills = !tracer->overlapping && filling_is_seen(run->launch, writable, trace);
        // A launch that was stopped has only partial owners anyway, and is too slow to run twice.
        if (pass->claims == CLAIMS_ATOMIC || !tracer->overlapping || !trace_is_complete(trace)) return true;
        pass->claims = CLAIMS_ATOMIC;
    }
}

// See pile_up.h. Most launches end within the low limit, and then it has cost nothing.
static bool find_owners_unless_piled_up(TraceRun *run)
{
    Tracer *tracer = run->tracer;
    void *id = GSIZE_TO_POINTER(tracer->kernel->id);
    uint64_t limit = run->pass.step_limit;
    if (!g_hash_table_contains(tracer->writing_apart, id)) run->pass.step_limit = pile_up_step_limit(run->launch);
    if (!find_owners(run)) return false;
    if (run->pass.step_limit < limit && run->trace->tally.stops[STOP_RUNAWAY].first) {
        if (!pile_up_find(run->launch, run->trace, run->options->cancel, &run->pile_up, run->error)) return false;
        if (run->pile_up.extent == PILE_UP_NONE) g_hash_table_add(tracer->writing_apart, id);
        if (run->pile_up.extent != PILE_UP_FOUND) run->pass.step_limit = limit;
        tracer->overlapping = run->pile_up.extent != PILE_UP_NONE;
        return find_owners(run); // for a pile-up too, whose owners only atomics can tell
    }
    run->pass.step_limit = limit;
    return true;
}

static bool stayed_shallow(const TraceRun *run)
{
    const Kernel *kernel = run->launch->kernel;
    Culprit trapped = run->trace->tally.stops[STOP_TRAP].first;
    const Instruction *at = trapped ? &kernel->instructions[culprit_instruction(trapped)] : NULL;
    return !at || at->opcode != OPCODE_TOO_DEEP ||
           FAIL(run->error,
                "%s:%u: this call recurses deeper than the limit of %d. If it is meant to, use a loop or a smaller "
                "depth",
                kernel->files[at->source.file], at->source.line, LIMIT_RECURSION);
}

static bool summarise_again(TraceRun *run)
{
    for (uint32_t i = 0; i < run->launch->buffer_count; i++)
        if (!buffer_summary_redo(&run->tracer->store, run->launch, run->options, i, run->trace, run->error))
            return false;
    return true;
}

// Where a launch has touched little of a large state, new pages cost less than clearing the old ones.
static void forget_sparse_states(const TraceRun *run, ActiveChecks *checks)
{
    const Store *store = &run->tracer->store;
    bool is_sparse = store->notes_stores;
    for (uint32_t i = 0; i < run->launch->buffer_count; i++)
        is_sparse &= !store->buffers[i].owners || byte_span_is_sparse(store->stored[i], store->buffers[i].bytes);
    if (is_sparse && checks->states.size >= LEAST_FORGOTTEN_BYTES)
        backend_memory_release(checks->backend, &checks->states);
}

// What this pass counts has been counted already, and is thrown away.
static bool run_again(TraceRun *run, ActiveChecks *checks)
{
    Tracer *tracer = run->tracer;
    Pass pass = run->pass;
    if (!checks->listener_count) return active_checks_attach(checks, tracer->store.backend, &pass, run->error);
    forget_sparse_states(run, checks);
    Blob *faults = blob_create(run->trace->faults_by_instruction->size, run->error);
    if (!faults) return false;
    pass.claims = CLAIMS_NONE;
    pass.tally = &tracer->discarded;
    pass.faults_by_instruction = (Culprit *)faults->data;
    pass.warps = NULL;
    pass.prints = NULL;
    pass.noted_registers = NULL;
    bool done =
        store_restart(&tracer->store, run->launch, run->error) && execute(run, tracer->store.backend, &pass, checks);
    blob_release(faults);
    return done && (!checks->marks_owners || summarise_again(run));
}

static bool sort_blocks(TraceRun *run)
{
    uint32_t blocks = (uint32_t)dim3_volume(run->launch->grid);
    uint64_t *digests = run->pass.courses ? g_new(uint64_t, blocks) : NULL;
    bool done =
        !digests || run->tracer->store.backend->copy(digests, run->pass.courses, blocks * sizeof *digests, run->error);
    if (done) run->classes = block_classes_make(digests, blocks);
    g_free(digests);
    return done;
}

static bool replay_firsts(TraceRun *run, ActiveChecks *checks, bool *stopped)
{
    const Trace *trace = run->tracer->course->reads_steer ? run->trace : NULL;
    Replayer *replayer = replayer_open(run->launch, trace, run->options->cancel, run->error);
    if (!replayer) return false;
    Pass pass = replayer_pass(replayer);
    pass.blocks = run->classes.firsts;
    pass.block_count = run->classes.count;
    pass.block_copies = run->classes.sizes;
    bool done = execute(run, cpu_backend(), &pass, checks);
    *stopped = pass.tally->stops[STOP_RUNAWAY].first || pass.tally->stops[STOP_DEADLOCK].first;
    replayer_close(replayer);
    return done;
}

static bool run_checks_by_course(TraceRun *run)
{
    if (!run->sorts_blocks) return true;
    if (!sort_blocks(run)) return false;
    ActiveChecks *checks = &run->tracer->checks[CHECK_BY_COURSE];
    uint32_t affordable = MAX(FEWEST_SORTED_BLOCKS, run->classes.block_count / GPU_BLOCKS_A_REPLAYED_ONE);
    bool needs_all = tracer_uses_gpu(run->tracer) && run->classes.count > affordable;
    if (checks->count && !needs_all && !replay_firsts(run, checks, &needs_all)) return false;
    return !needs_all || run_again(run, checks);
}

static bool run_later_checks(TraceRun *run)
{
    if (trace_is_complete(run->trace)) {
        if (!run_checks_by_course(run)) return false;
        ActiveChecks *later = choose_checks(run, CHECK_AFTER_OWNERS);
        run->lacks_owners = later->listener_count && run->tracer->store.start != START_CLEARED;
        return !run->lacks_owners && run_again(run, later);
    }
    active_checks_clear(&run->tracer->checks[CHECK_BY_COURSE]);
    active_checks_clear(&run->tracer->checks[CHECK_AFTER_OWNERS]);
    return true;
}

static bool conclude(TraceRun *run)
{
    const Tracer *tracer = run->tracer;
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    Aftermath aftermath = {.store = &tracer->store, .options = run->options, .trace = run->trace};
    CheckOutcome outcome = {.launch = run->launch,
                            .trace = run->trace,
                            .classes = run->classes.count ? &run->classes : NULL,
                            .course = tracer->course,
                            .cancel = run->options->cancel,
                            .error = run->error,
                            .aftermath = &aftermath};
    if (run->pile_up.extent == PILE_UP_FOUND) g_array_append_val(findings, run->pile_up.finding);
    bool done = true;
    static const CheckStage order[] = {CHECK_BY_COURSE, CHECK_WITH_OWNERS, CHECK_AFTER_OWNERS}; // as when merged
    for (size_t i = 0; done && i < COUNT_OF(order); i++)
        done = active_checks_conclude(&tracer->checks[order[i]], &outcome, findings);
    done = done && aftermath_keep_flaws(&aftermath, run->launch, run->error);
    run->lacks_owners = aftermath.lacks_owners;
    aftermath_release(&aftermath);
    if (!done || !findings->len) return done;
    run->trace->findings = blob_copy_of(findings->data, findings->len * sizeof(Finding), run->error);
    return run->trace->findings != NULL;
}

// A back end with its own memory does not note its stores, and the owners tell of them. But they are of the first pass,
// and where threads can see each other's progress, a second one may have stored elsewhere.
static void settle_stored_spans(const TraceRun *run)
{
    Store *store = &run->tracer->store;
    const Trace *trace = run->trace;
    bool raced = false;
    for (uint32_t i = 0; i < run->launch->buffer_count; i++) raced |= trace->buffers[i].marked[MARK_RACED].count > 0;
    bool varies = trace->findings || kernel_has_role(run->launch->kernel, ROLE_ATOMIC) ||
                  trace->tally.touched[ACCESS_ATOMIC] || launch_uses_heap(run->launch);
    for (uint32_t i = 0; i < run->launch->buffer_count; i++) {
        const Region *written = &trace->buffers[i].written;
        ByteSpan owned = {written->first, written->last + element_size(run->launch->buffers[i].shape.type)};
        if (!store->buffers[i].owners || (store->notes_stores && !raced)) continue;
        bool is_known =
            !raced && !varies && written->count && !trace->tally.buffers[i].faults[FAULT_PADDING_STORE].first;
        store->stored[i] = is_known ? owned : (ByteSpan){0, store->buffers[i].bytes};
    }
}

static bool adopt_kernel(Tracer *tracer, Kernel *kernel, bool in_series, Error *error)
{
    if (tracer->kernel == kernel) return true;
    if (!kernel_runnable(kernel, error)) return false;
    if (!tracer->prints && kernel_has_role(kernel, ROLE_PRINT)) {
        tracer->prints = pages_allocate(PRINTS_SIZE);
        if (!tracer->prints) return FAIL_NO_MEMORY(error);
    }
    kernel_release(tracer->kernel);
    tracer->kernel = kernel_retain(kernel);
    tracer->overlapping = tracer->splits_pixels = tracer->needs_owners = tracer->planned = false;
    tracer->fills = !in_series && filling_is_cheap_to_guess(kernel); // kernels that take turns would guess every time
    course_plan_free(tracer->course);
    tracer->course = NULL;
    return true;
}

bool passes_run(Tracer *tracer, const Launch *launch, const TraceOptions *options, Trace *trace, Error *error)
{
    if (!adopt_kernel(tracer, launch->kernel, options->in_series, error)) return false;
    double start = clock_seconds();
    trace->faults_by_instruction = blob_create(launch->kernel->instruction_count * sizeof(Culprit), error);
    if (!trace->faults_by_instruction) return false;
    tracer->shown = options->shown;
    tracer->has_owners = !options->no_owners || options->with_trace_buffer;
    TraceRun run = {tracer, launch, options, trace, window_table_open(&tracer->store.table, launch), .error = error};
    run.pass.tally = &trace->tally;
    run.pass.faults_by_instruction = (Culprit *)trace->faults_by_instruction->data;
    run.pass.prints = tracer->prints;
    run.pass.cancel = options->cancel;
    run.pass.meter = options->meter;
    run.pass.blocks = options->blocks;
    run.pass.block_count = options->block_count;
    bool done = find_owners_unless_piled_up(&run) && stayed_shallow(&run) && run_later_checks(&run) && conclude(&run);
    settle_stored_spans(&run);
    if (done && trace->tally.prints) {
        trace->printed = prints_format(&tracer->store, launch, tracer->prints, trace->tally.prints, error);
        done = trace->printed != NULL;
    }
    block_classes_release(&run.classes);
    window_table_close(&tracer->store.table, launch);
    trace->seconds = clock_seconds() - start - run.loading_seconds;
    if (!done || run.lacks_owners) trace_release(trace);
    tracer->needs_owners |= run.lacks_owners;
    return run.lacks_owners ? passes_run(tracer, launch, options, trace, error) : done;
}
