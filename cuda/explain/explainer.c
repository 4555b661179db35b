#include "cuda/explain/explainer.h"

#include "cuda/explain/compare.h"
#include "cuda/explain/statement_text.h"
#include "cuda/explain/walk.h"
#include "cuda/ptx/module.h"

// One compile of the kernel.
typedef struct {
    KernelOutline *outline; // lasts while the kernel is the same
    Launch launch;          // these are made once they are needed
    MemoryNames *names;
    StepLog *log;
} FollowedCompile;

struct Explainer {
    Launch launch;
    Trace trace; // only what its tally has touched, and its buffers' summaries
    Blob *source;
    FollowedCompile optimised, debug;
    Error debug_failure;
    uint64_t work;
};

Explainer *explainer_new(void)
{
    return g_new0(Explainer, 1);
}

static void forget_launch(FollowedCompile *compile, bool and_kernel)
{
    g_clear_pointer(&compile->log, step_log_free);
    g_clear_pointer(&compile->names, memory_names_free);
    launch_release(&compile->launch);
    compile->launch = (Launch){0};
    if (and_kernel) g_clear_pointer(&compile->outline, outline_free);
}

static void forget(Explainer *explainer, bool and_kernel)
{
    forget_launch(&explainer->optimised, and_kernel);
    forget_launch(&explainer->debug, and_kernel);
    if (and_kernel) error_clear(&explainer->debug_failure);
    launch_release(&explainer->launch);
    blob_release(explainer->source);
}

void explainer_free(Explainer *explainer)
{
    if (explainer) forget(explainer, true);
    g_free(explainer);
}

void explainer_set_launch(Explainer *explainer, const Launch *launch, const Trace *trace, Blob *source)
{
    forget(explainer, explainer->launch.kernel != launch->kernel || explainer->source != source);
    launch_copy(&explainer->launch, launch);
    memcpy(explainer->trace.tally.touched, trace->tally.touched, sizeof trace->tally.touched);
    memcpy(explainer->trace.buffers, trace->buffers, sizeof trace->buffers);
    explainer->source = blob_retain(source);
}

void explainer_await_compile(const Kernel *kernel, const atomic_bool *cancel)
{
    g_auto(Error) kept_by_the_build = {0};
    if (kernel->debug_build) debug_build_ptx(kernel->debug_build, cancel, &kept_by_the_build);
}

static uint32_t same_variable(const Kernel *kernel, const Variable *wanted)
{
    uint32_t found = kernel->variable_count;
    for (uint32_t i = 1; i < kernel->variable_count; i++) {
        const Variable *variable = &kernel->variables[i];
        if (strcmp(variable->symbol, wanted->symbol) == 0) return i;
        if (variable->space == wanted->space && variable->size == wanted->size &&
            strcmp(variable->name, wanted->name) == 0)
            found = i;
    }
    return found;
}

void launch_other_compile(Launch *launch, const Launch *original, Kernel *kernel)
{
    const Kernel *from = original->kernel;
    launch_copy(launch, original);
    kernel_release(launch->kernel);
    launch->kernel = kernel_retain(kernel);
    if (kernel == from) return;
    launch->step_limit = UINT64_MAX / 2; // the log has a limit of its own, and -G takes many more steps
    // It keeps the shared variables that the optimiser drops, which must not push the block past CUDA's limit.
    g_auto(Error) too_large = {0};
    if (!launch_fits_cuda(launch, &too_large) && kernel->shared_bytes > from->shared_bytes)
        launch->shared_bytes -= MIN(launch->shared_bytes, kernel->shared_bytes - from->shared_bytes);
    launch->variable_count = 0;
    for (const VariableContents *set = original->variables; set < original->variables + original->variable_count;
         set++) {
        uint32_t index = same_variable(kernel, &from->variables[set->variable]);
        if (index < kernel->variable_count)
            launch->variables[launch->variable_count++] = (VariableContents){index, set->contents};
        else
            blob_release(set->contents);
    }
}

static bool follow(Explainer *explainer, FollowedCompile *compile, uint32_t thread, const atomic_bool *cancel,
                   StepReader *reader, Error *error)
{
    if (!compile->log) {
        launch_other_compile(&compile->launch, &explainer->launch, compile->outline->kernel);
        compile->names = memory_names_new(compile->outline, &compile->launch, explainer->launch.kernel);
        compile->log = step_log_new(compile->outline, &compile->launch, &explainer->trace);
    }
    if (!step_log_follow(compile->log, thread, cancel, reader, error)) return false;
    explainer->work += reader->work;
    return true;
}

uint64_t explainer_work(const Explainer *explainer)
{
    return explainer->work;
}

static ExplanationDetail outline_kernels(Explainer *explainer)
{
    Kernel *kernel = explainer->launch.kernel;
    if (!explainer->optimised.outline) explainer->optimised.outline = outline_new(kernel, kernel, explainer->source);
    if (!kernel->debug_build) return DETAIL_NO_DEBUG_INFO;
    if (!debug_build_is_ready(kernel->debug_build)) return DETAIL_PENDING;
    if (!explainer->debug.outline && !explainer->debug_failure.text) {
        Kernel *described = kernel_with_debug_info(kernel, NULL, &explainer->debug_failure);
        if (described) explainer->debug.outline = outline_new(kernel, described, explainer->source);
        kernel_release(described);
    }
    return explainer->debug.outline ? DETAIL_VARIABLES : DETAIL_DEBUG_FAILED;
}

// A line of only braces is part of a statement, and yet nothing to run.
static LineValues *start_lines(const KernelOutline *outline, Arena **arena)
{
    const ListedSource *source = outline->source;
    LineValues *lines = arena_allocate(arena, source->listing.line_count * sizeof *lines);
    for (uint32_t i = 0; i < source->statement_count; i++) {
        const ListedStatement *statement = &source->statements[i];
        for (uint32_t at = 0; at < statement->token_count && outline->has_code[i]; at++)
            if (!token_is(statement, at, "{ } ) ;")) lines[statement->tokens[at].line].has_code = true;
    }
    return lines;
}

Explanation *explainer_explain(Explainer *explainer, const ExplanationQuery *query, const atomic_bool *cancel,
                               Error *error)
{
    ExplanationDetail detail = outline_kernels(explainer);
    FollowedCompile *compile = detail == DETAIL_VARIABLES ? &explainer->debug : &explainer->optimised;
    ExplanationStorage *result = g_new0(ExplanationStorage, 1);
    g_autoptr(Explanation) explanation = &result->explanation;
    result->source = listed_source_retain(compile->outline->source);
    LineValues *lines = start_lines(compile->outline, &result->arena);
    *explanation = (Explanation){&result->source->listing, lines, UINT32_MAX, .detail = detail};
    if (detail == DETAIL_DEBUG_FAILED)
        explanation->failure = arena_format(&result->arena, "%s", explainer->debug_failure.text);
    if (query->thread >= launch_threads(&explainer->launch)) return g_steal_pointer(&explanation);

    StepReader steps, optimised_steps;
    if (!follow(explainer, compile, query->thread, cancel, &steps, error)) return NULL;
    explanation->thread = query->thread;
    walk_thread(steps, &compile->launch, compile->names, query, lines, result);
    if (detail != DETAIL_VARIABLES || steps.is_cut_short || query->only_variables) return g_steal_pointer(&explanation);
    if (!follow(explainer, &explainer->optimised, query->thread, cancel, &optimised_steps, error)) return NULL;
    explanation->difference = compare_stores(steps, optimised_steps, &compile->launch, compile->names, &result->arena);
    return g_steal_pointer(&explanation);
}
