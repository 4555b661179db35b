#include "cuda/checks/order_witnesses.h"

#include "cuda/base/intern.h"
#include "cuda/checks/order_flow.h"

ClashWitness *order_witnesses_create(const Kernel *kernel)
{
    return g_new0(ClashWitness, LIMIT_BUFFERS + kernel->variable_count);
}

uint32_t order_witness_index(const Kernel *kernel, const Event *access)
{
    if (!access->window) return LIMIT_BUFFERS + (uint32_t)(access->origin >> SMALL_WINDOW_BITS) - 1;
    if (access->window->buffer != NO_BUFFER) return access->window->buffer;
    return LIMIT_BUFFERS + kernel->small_variable_count + window_of(access->origin) - FIRST_GLOBAL_WINDOW;
}

static bool exists(const Clash *clash)
{
    return clash->later.lanes != 0;
}

static bool in_one_warp(const Clash *clash)
{
    return clash->earlier.first_thread == clash->later.first_thread;
}

static uint64_t block_of(const Launch *launch, const ClashSide *side)
{
    return side->first_thread / dim3_volume(launch->block);
}

static bool in_one_block(const Launch *launch, const Clash *clash)
{
    return block_of(launch, &clash->earlier) == block_of(launch, &clash->later);
}

// The less a barrier could mend it, the more it says: a fix for it is likely to mend the others too.
static uint32_t weight_of(const Launch *launch, const Clash *clash)
{
    uint32_t reach = clash->together ? 3 : !in_one_block(launch, clash) ? 2 : !in_one_warp(clash);
    return exists(clash) ? 4 * (SEVERITY_COUNT - clash->severity) + reach : 0;
}

static void keep_better(const Launch *launch, Clash *kept, const Clash *clash)
{
    uint32_t had = weight_of(launch, kept), offered = weight_of(launch, clash);
    if (offered > had || (offered == had && block_of(launch, &clash->later) < block_of(launch, &kept->later)))
        *kept = *clash;
}

void order_witness_offer(const Launch *launch, ClashWitness *witness, const Clash *clash)
{
    keep_better(launch, &witness->best[clash->kind], clash);
    if (clash->own_load && clash->earlier.instruction == clash->later.instruction)
        keep_better(launch, &witness->update, clash);
}

void order_witnesses_merge(const Launch *launch, ClashWitness *witnesses, const ClashWitness *more)
{
    for (uint32_t i = 0; i < LIMIT_BUFFERS + launch->kernel->variable_count; i++) {
        for (ClashKind kind = 0; kind < CLASH_KIND_COUNT; kind++)
            keep_better(launch, &witnesses[i].best[kind], &more[i].best[kind]);
        keep_better(launch, &witnesses[i].update, &more[i].update);
    }
}

bool order_witness_is_error(const ClashWitness *witness, ClashKind kind)
{
    return exists(&witness->best[kind]) && witness->best[kind].severity == SEVERITY_ERROR;
}

bool order_witnesses_hold_error(const Kernel *kernel, const ClashWitness *witnesses)
{
    for (uint32_t i = 0; i < LIMIT_BUFFERS + kernel->variable_count; i++)
        if (order_witness_is_error(&witnesses[i], CLASH_RACE) || order_witness_is_error(&witnesses[i], CLASH_CONTEST))
            return true;
    return false;
}

// Two writes that no barrier could part: the threads are at the same point of their work, or in different blocks.
static bool is_simultaneous(const Launch *launch, const Clash *clash)
{
    uint32_t store = clash->later.instruction;
    if (clash->together || !in_one_block(launch, clash)) return true;
    return clash->earlier.instruction == store && !order_flow_leads_to(launch->kernel, store, store);
}

// Equal values do not excuse this: two threads that add one to a count both store the same.
static bool loses_updates(const Launch *launch, const ClashWitness *witness)
{
    const Clash *update = &witness->update;
    return exists(update) && exists(&witness->best[CLASH_RACE]) && is_simultaneous(launch, update) &&
           order_flow_leads_to(launch->kernel, update->own_load - 1, update->later.instruction);
}

static const Instruction *instruction_of(const Launch *launch, const ClashSide *side)
{
    return &launch->kernel->instructions[side->instruction];
}

// Whether the code has one access before the other, rather than after it.
static bool is_meant_first(const Kernel *kernel, const ClashSide *side, const ClashSide *other)
{
    bool before = order_flow_leads_to(kernel, side->instruction, other->instruction);
    bool after = order_flow_leads_to(kernel, other->instruction, side->instruction);
    return before != after ? before : side->instruction <= other->instruction;
}

static void advise_barrier(const Launch *launch, const Clash *clash, Finding *finding)
{
    bool as_replayed = is_meant_first(launch->kernel, &clash->earlier, &clash->later);
    const ClashSide *first = as_replayed ? &clash->earlier : &clash->later;
    const ClashSide *second = as_replayed ? &clash->later : &clash->earlier;
    uint32_t from = instruction_of(launch, first)->source.line, to = instruction_of(launch, second)->source.line;
    bool follows = order_flow_leads_to(launch->kernel, first->instruction, second->instruction);
    bool loops = second->instruction <= first->instruction;
    const char *barrier = in_one_warp(clash) && clash->severity != SEVERITY_ERROR ? "__syncwarp()" : "__syncthreads()";
    finding->cause = CAUSE_MISSING_BARRIER;
    finding_add(finding, PART_FIX,
                !follows     ? "barrier-between-branches"
                : loops      ? "barrier-in-loop"
                : from == to ? "barrier-within-line"
                             : "barrier-between",
                fact_name("barrier", barrier), fact_number("first", from), fact_number("second", to));
}

static void advise(const Launch *launch, const ClashWitness *witness, const Clash *clash, Finding *finding)
{
    const Clash *contest = &witness->best[CLASH_CONTEST];
    bool misplaced = exists(contest) && contest->severity <= clash->severity && is_simultaneous(launch, contest);
    if (loses_updates(launch, witness)) {
        finding->cause = CAUSE_MISSING_ATOMIC;
        finding_add(finding, PART_EXPLANATION, "lost-updates", fact_name("buffer", finding->buffer));
    } else if (clash->severity == SEVERITY_NOTE) {
        finding_add(finding, PART_EXPLANATION, "same-value");
    } else if (misplaced) {
        finding_add(finding, PART_FIX, "one-writer-each");
    } else if (in_one_block(launch, clash)) {
        advise_barrier(launch, clash, finding);
    } else {
        finding_add(finding, PART_FIX, "blocks-are-not-ordered");
    }
}

#define FACTS_SIDES(launch, finding, own, rival)                                                                       \
    fact_thread("thread", launch, clash_side_thread(own)), fact_number("line", (finding).source.line),                 \
        fact_thread("other", launch, clash_side_thread(rival)), fact_number("other_line", (finding).other.line),       \
        fact_number("load", (finding).kind == KIND_RACE)

static Finding finding_of(const Launch *launch, uint32_t index, const ClashWitness *witness, const Clash *clash)
{
    bool read_first = instruction_of(launch, &clash->earlier)->role == ROLE_LOAD;
    const ClashSide *own = read_first ? &clash->earlier : &clash->later;
    const ClashSide *rival = read_first ? &clash->later : &clash->earlier;
    Finding finding = {.kind = clash->kind == CLASH_RACE ? KIND_RACE : KIND_CONTESTED,
                       .severity = clash->severity,
                       .source = instruction_of(launch, own)->source,
                       .other = instruction_of(launch, rival)->source,
                       .space = SPACE_GLOBAL};
    if (index < LIMIT_BUFFERS) {
        const Buffer *buffer = &launch->buffers[index];
        finding.buffer = intern_text(buffer->name);
        finding_add(&finding, PART_MESSAGE, "unordered-pair", FACTS_SIDES(launch, finding, own, rival),
                    fact_element("cell", launch, buffer, (int64_t)clash->offset));
    } else {
        const Variable *variable = &launch->kernel->variables[index - LIMIT_BUFFERS];
        finding.buffer = intern_text(variable->name);
        finding.space = variable->space;
        finding_add(&finding, PART_SUMMARY, clash->kind == CLASH_RACE ? "raced-variable" : "contested-variable",
                    fact_name("variable", variable->name), fact_number("shared", variable->space == SPACE_SHARED));
        finding_add(&finding, PART_MESSAGE, "unordered-pair", FACTS_SIDES(launch, finding, own, rival),
                    fact_cell("cell", variable, clash->offset));
    }
    if (in_one_warp(clash) && clash->severity != SEVERITY_NOTE && !clash->together)
        finding_add(&finding, PART_MESSAGE, "one-warp", fact_number("volatile", clash->severity == SEVERITY_WARNING));
    advise(launch, witness, clash, &finding);
    return finding;
}

static void raise_for(const Launch *launch, uint32_t index, ClashWitness witness, GArray *findings)
{
    Clash *race = &witness.best[CLASH_RACE], *contest = &witness.best[CLASH_CONTEST];
    if (loses_updates(launch, &witness) && race->severity < contest->severity) contest->severity = race->severity;
    bool contest_leads = exists(contest) && is_simultaneous(launch, contest);
    const Clash *clashes[] = {contest_leads ? contest : race, contest_leads ? race : contest};
    for (size_t i = 0; i < COUNT_OF(clashes); i++) {
        if (!exists(clashes[i])) continue;
        Finding finding = finding_of(launch, index, &witness, clashes[i]);
        g_array_append_val(findings, finding);
    }
}

void order_witnesses_raise(const Launch *launch, const ClashWitness *witnesses, GArray *findings)
{
    guint first = findings->len;
    bool within_warps = true;
    for (uint32_t i = 0; i < LIMIT_BUFFERS + launch->kernel->variable_count; i++) {
        raise_for(launch, i, witnesses[i], findings);
        for (ClashKind kind = 0; kind < CLASH_KIND_COUNT; kind++)
            within_warps &= !order_witness_is_error(&witnesses[i], kind) || in_one_warp(&witnesses[i].best[kind]);
    }
    for (guint i = first; within_warps && i < findings->len; i++) {
        Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->cause == CAUSE_MISSING_BARRIER && finding->severity == SEVERITY_ERROR)
            finding_add(finding, PART_FIX, "syncwarp-is-enough");
    }
}
