// Counts the wavefronts of shared loads and stores, and warns of a line whose bank conflicts matter.
//
// A block adds up its own requests and hands them in at its end. Wavefronts beyond the ideal are rare in a good kernel,
// so they go straight to a counter for their instruction. For the line with the most, one block is run again, and its
// requests are costed under each padding of the array's rows.
#include "cuda/checks/banks.h"
#include "cuda/checks/check.h"

typedef struct {
    uint64_t requests, later_phases;
} BankTotals;

typedef struct {
    uint64_t excess;
    Culprit first;
} BankSite;

// The launch's state is this, and then a BankSite for each instruction. A block's is this alone.
typedef struct {
    BankTotals totals[2]; // by AccessKind
} BankState;

// A shortcut for the usual case, which spares the GPU from gathering all the lanes' offsets.
PORTABLE bool plainly_costs_one(const Event *event)
{
    if (event->size > BANK_BYTES) return false;
#ifdef __CUDACC__
    uint32_t word = (uint32_t)event_offset(event, 0) / BANK_BYTES;
    return __all_sync(event->lanes,
                      __match_any_sync(event->lanes, word) == __match_any_sync(event->lanes, word % BANK_COUNT));
#else
    if (event->lanes != UINT32_MAX) return false;
    uint32_t first_word = (uint32_t)event_offset(event, 0) & ~(BANK_BYTES - 1U), distances = 0;
    for (uint32_t lane = 0; lane < EVENT_LANES_HELD; lane++)
        distances |= (uint32_t)event_offset(event, lane) - first_word;
    return distances < BANK_COUNT * BANK_BYTES;
#endif
}

PORTABLE void hear_access(const Event *event)
{
    uint32_t lanes = event->lanes & ~event->faulty;
    if (event->access == ACCESS_ATOMIC || !lanes) return;
    BankCost cost = {1, 1};
    if (!plainly_costs_one(event)) {
        uint64_t offsets[32];
        event_gather_offsets(event, offsets);
        if (event_leads(event)) cost = banks_cost(offsets, lanes, event->size, event->access == ACCESS_LOAD);
    }
    if (!event_leads(event)) return;
    BankTotals *totals = &((BankState *)event->block_state)->totals[event->access];
    uint32_t later_phases = cost.ideal - !event->continues;
    if (!event->continues) atomic_add64(&totals->requests, 1);
    if (later_phases) atomic_add64(&totals->later_phases, later_phases);
    if (cost.wavefronts == cost.ideal) return;
    BankSite *site = (BankSite *)((BankState *)event->launch_state + 1) + event->instruction;
    atomic_add64(&site->excess, cost.wavefronts - cost.ideal);
    culprit_note(&site->first, event->first_thread, event->instruction);
}

PORTABLE void hear(const Event *event)
{
    if (event->kind == EVENT_ACCESS) {
        hear_access(event);
        return;
    }
    BankState *own = (BankState *)event->block_state, *all = (BankState *)event->launch_state;
    for (uint32_t kind = ACCESS_LOAD; event_leads(event) && kind <= ACCESS_STORE; kind++) {
        uint64_t requests = PEEK(&own->totals[kind].requests), later_phases = PEEK(&own->totals[kind].later_phases);
        if (requests) atomic_add64(&all->totals[kind].requests, requests);
        if (later_phases) atomic_add64(&all->totals[kind].later_phases, later_phases);
    }
}

#ifndef __CUDACC__
#include "cuda/base/intern.h"
#include "cuda/checks/bank_padding.h"

DEFINE_FINDING_KIND(BANK_CONFLICT);

// A line matters if its extra wavefronts are one in so many of all the kernel's wavefronts and sectors.
enum { SHARE_THAT_MATTERS = 3 };

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    needs->events = (EventFilter){.spaces = 1U << SPACE_SHARED, .kinds = 1U << EVENT_BLOCK_END};
    needs->launch_bytes = sizeof(BankState) + launch->kernel->instruction_count * sizeof(BankSite);
    needs->block_bytes = sizeof(BankState);
    return launch->kernel->shared_bytes || launch->shared_bytes;
}

static void count_traffic(const Kernel *kernel, const BankState *state, const BankSite *sites, Trace *trace)
{
    SharedTraffic *traffic[] = {[ACCESS_LOAD] = &trace->shared_loads, [ACCESS_STORE] = &trace->shared_stores};
    for (size_t kind = 0; kind < COUNT_OF(traffic); kind++) {
        uint64_t requests = state->totals[kind].requests, ideal = requests + state->totals[kind].later_phases;
        *traffic[kind] = (SharedTraffic){requests, ideal, ideal};
    }
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        traffic[kernel->instructions[i].role == ROLE_LOAD ? ACCESS_LOAD : ACCESS_STORE]->wavefronts += sites[i].excess;
}

// The sum over the instructions of the line that has the most, with the first of them to conflict.
static BankSite worst_line(const Kernel *kernel, const BankSite *sites)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    BankSite worst = {0};
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        if (!sites[i].excess) continue;
        SourceLine source = kernel->instructions[i].source;
        void *key = GSIZE_TO_POINTER((size_t)source.file << 32 | source.line); // NOLINT(performance-no-int-to-ptr)
        if (!g_hash_table_contains(lines, key)) g_hash_table_insert(lines, key, g_new0(BankSite, 1));
        BankSite *line = g_hash_table_lookup(lines, key);
        *line = (BankSite){line->excess + sites[i].excess, MAX(line->first, sites[i].first)};
        if (line->excess > worst.excess) worst = *line;
    }
    return worst;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    const Trace *trace = outcome->trace;
    const BankState *state = outcome->launch_state;
    const BankSite *sites = (const BankSite *)(state + 1);
    count_traffic(launch->kernel, state, sites, outcome->trace);
    BankSite worst = worst_line(launch->kernel, sites);
    uint64_t wavefronts = trace->shared_loads.wavefronts + trace->shared_stores.wavefronts;
    if (!worst.excess || !trace_is_complete(trace) ||
        SHARE_THAT_MATTERS * worst.excess < wavefronts + trace->tally.loads.sectors + trace->tally.stores.sectors)
        return true;

    BankStudy study;
    if (!bank_study(outcome, worst.first, &study)) return false;
    if (!study.variable || study.line.wavefronts < 2 * study.line.ideal) return true;
    Finding finding = {.kind = KIND_BANK_CONFLICT,
                       .severity = SEVERITY_WARNING,
                       .buffer = intern_text(study.variable->name),
                       .space = SPACE_SHARED,
                       .source = launch->kernel->instructions[culprit_instruction(worst.first)].source};
    finding_set(&finding, PART_ALL, "bank-conflict", fact_name("variable", study.variable->name),
                fact_count("times", (study.line.wavefronts + study.line.ideal / 2) / study.line.ideal),
                fact_count("excess", worst.excess), fact_count("all", wavefronts),
                fact_cell("first", study.variable, study.rivals[0]),
                fact_cell("second", study.variable, study.rivals[1]), fact_count("padding", study.padding),
                fact_count("row", study.row), fact_count("padded", study.row + study.padding));
    g_array_append_val(findings, finding);
    return true;
}
#endif

DEFINE_CHECK(banks, hear, .wanted = wanted, .conclude = conclude);
