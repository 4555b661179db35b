#include "cuda/checks/repeated_walk.h"

#include "cuda/base/intern.h"
#include "cuda/checks/order_sites.h"
#include "cuda/checks/replay.h"
#include "cuda/ir/dataflow.h"

enum { LONG_WALK = 256 }; // different elements

static FlowFact differs_as_leaf(const FlowSolver *solver, const Operand *leaf)
{
    (void)solver;
    return (FlowFact){.bits = leaf->kind == OPERAND_SPECIAL &&
                              (leaf->index <= SPECIAL_TID_Z || leaf->index >= SPECIAL_LANEID)};
}

static FlowFact differs_as_result(const FlowSolver *solver, const Instruction *at, uint32_t item)
{
    (void)item;
    bool is_plain = at->role == ROLE_COMPUTE || at->role == ROLE_LOAD;
    return is_plain ? flow_sources(solver, at, UINT32_MAX) : (FlowFact){.bits = 1};
}

static bool takes_what_differs(const FlowSolver *solver, const Instruction *at)
{
    uint64_t differs = flow_fact(solver, &at->base).bits;
    for (uint32_t i = instruction_result(at) != NULL; i < at->operand_count; i++)
        differs |= flow_fact(solver, &at->operands[i]).bits;
    return differs;
}

static bool leaves(const Kernel *kernel, const Instruction *at)
{
    const Instruction *next = at->role == ROLE_BRANCH ? &kernel->instructions[at->target] : NULL;
    return next ? next->role == ROLE_EXIT && next->guard.kind == OPERAND_NONE : at->role == ROLE_EXIT;
}

static Repetition repeated_by(const Instruction *at)
{
    if (at->space > SPACE_GLOBAL) return REPEATS_NOTHING;
    if (at->role == ROLE_ATOMIC && (instruction_has_modifier(at, MOD_ADD) || instruction_has_modifier(at, MOD_INC)))
        return REPEATS_SUMS;
    return at->role == ROLE_STORE && !at->ordered ? REPEATS_STORES : REPEATS_NOTHING;
}

// From the first loop on, nothing may take a value that differs, so one pass in the order of the text is enough.
Repetition repetition_of(const Kernel *kernel)
{
    uint32_t first_loop = UINT32_MAX;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        if (at->polls) return REPEATS_NOTHING;
        if (at->role == ROLE_BRANCH && at->steps) first_loop = MIN(first_loop, at->target);
    }
    if (first_loop == UINT32_MAX) return REPEATS_NOTHING;
    FlowSolver solver = flow_start(kernel, (FlowProblem){.of_leaf = differs_as_leaf, .of_result = differs_as_result});
    Repetition most = REPEATS_NOTHING;
    bool alike = true;
    for (uint32_t i = 0; alike && i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        alike = (!flow_fact(&solver, &at->guard).bits || (i < first_loop && leaves(kernel, at))) &&
                (!takes_what_differs(&solver, at) || (i < first_loop && at->role == ROLE_COMPUTE));
        most = MAX(most, repeated_by(at));
        flow_step(&solver, at);
    }
    flow_clear(&solver);
    return alike ? most : REPEATS_NOTHING;
}

typedef struct {
    const Kernel *kernel;
    const OrderSite *sites;
    GHashTable *read; // addresses
    bool has_written;
    uint32_t input, output, instruction, thread, rival;
} SharedWalk;

static bool is_found(const SharedWalk *walk)
{
    return walk->has_written && g_hash_table_size(walk->read) == LONG_WALK;
}

static bool hear(const Event *event)
{
    SharedWalk *walk = event->launch_state;
    uint32_t lane = lowest_bit(event->lanes), others = event->lanes & (event->lanes - 1);
    if (!others || event->faulty) return false;
    if (event->access == ACCESS_LOAD && g_hash_table_size(walk->read) < LONG_WALK) {
        g_hash_table_add(walk->read, GSIZE_TO_POINTER(event->origin + event_offset(event, lane)));
        walk->input = event->window->buffer;
    }
    if (!walk->has_written && repeated_by(&walk->kernel->instructions[event->instruction]) &&
        !walk->sites[event->instruction].constant) {
        walk->has_written = true;
        walk->output = event->window->buffer;
        walk->instruction = event->instruction;
        walk->thread = event->first_thread + lane;
        walk->rival = event->first_thread + lowest_bit(others);
    }
    return !is_found(walk);
}

static Finding describe(const Launch *launch, const SharedWalk *walk)
{
    const Instruction *write = &launch->kernel->instructions[walk->instruction];
    const char *output = launch->buffers[walk->output].name;
    Finding finding = {
        .kind = KIND_RUNAWAY, .severity = SEVERITY_ERROR, .buffer = intern_text(output), .source = write->source};
    finding_add(&finding, PART_ALL, "repeated-walk", fact_name("buffer", output),
                fact_name("input", launch->buffers[walk->input].name), fact_thread("thread", launch, walk->thread),
                fact_thread("rival", launch, walk->rival), fact_count("adds", write->role == ROLE_ATOMIC),
                fact_count("threads", launch_threads(launch)),
                fact_number("steps", (int64_t)launch_step_limit(launch)));
    return finding;
}

bool repeated_walk_find(const Launch *launch, const Trace *trace, const atomic_bool *cancel, PileUp *pile_up,
                        Error *error)
{
    OrderSurvey survey = order_survey_make(launch->kernel, true);
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    SharedWalk walk = {launch->kernel, survey.sites, .read = read};
    Replay replay = {.hear = hear,
                     .events = {.buffers = (1U << LIMIT_BUFFERS) - 1},
                     .state = &walk,
                     .blocks = &(uint32_t){0},
                     .block_count = 1,
                     .idle_warps = ~1U};
    bool done = replay_once(launch, trace, cancel, &replay, error);
    if (is_found(&walk)) *pile_up = (PileUp){PILE_UP_FOUND, describe(launch, &walk)};
    order_survey_release(&survey);
    return done;
}
