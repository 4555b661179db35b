#include "cuda/checks/outcome.h"

#include "cuda/checks/aftermath.h"
#include "cuda/checks/buffer_summary.h"
#include "cuda/checks/flaw_map.h"

bool outcome_replay(const CheckOutcome *outcome, const Replay *replay)
{
    return replay_once(outcome->launch, outcome->trace, outcome->cancel, replay, outcome->error);
}

bool outcome_wants_flaws(const CheckOutcome *outcome)
{
    return !outcome->aftermath->options->no_flaws;
}

bool outcome_has_run(const CheckOutcome *outcome, uint32_t block)
{
    const TraceOptions *options = outcome->aftermath->options;
    for (size_t i = 0; i < options->block_count; i++)
        if (options->blocks[i] == block) return true;
    return !options->blocks;
}

void outcome_undecided(FindingKind sought, Space space, GArray *findings)
{
    Finding finding = {.kind = KIND_UNDECIDED, .severity = SEVERITY_WARNING, .buffer = "", .space = space};
    finding_add(&finding, PART_ALL, "undecided", fact_name("sought", kind_names[sought]),
                fact_number("shared", space == SPACE_SHARED));
    g_array_append_val(findings, finding);
}

// Gives the back end's memory itself where the host can reach it, and otherwise a copy that `kept` holds.
static void *on_host(const CheckOutcome *outcome, void *memory, size_t size, Blob **kept)
{
    const Backend *backend = outcome->aftermath->store->backend;
    if (!backend->has_own_memory) return memory;
    if (*kept) return (*kept)->data;
    Blob *copy = blob_create(size, outcome->error);
    if (!copy || !backend->copy(copy->data, memory, size, outcome->error)) {
        blob_release(copy);
        return NULL;
    }
    *kept = copy;
    return copy->data;
}

const uint8_t *outcome_contents(const CheckOutcome *outcome, uint32_t buffer)
{
    const BufferStore *stored = &outcome->aftermath->store->buffers[buffer];
    return on_host(outcome, stored->data, stored->bytes, &outcome->aftermath->contents[buffer]);
}

uint32_t *outcome_owners(const CheckOutcome *outcome, uint32_t buffer, uint32_t *cell_shift)
{
    const BufferStore *stored = &outcome->aftermath->store->buffers[buffer];
    outcome->aftermath->lacks_owners |= outcome->aftermath->store->start == START_WITHOUT_OWNERS;
    if (outcome->aftermath->lacks_owners) return NULL;
    g_assert(stored->owners);
    *cell_shift = stored->layout.cell_shift;
    return on_host(outcome, stored->owners, (stored->bytes >> *cell_shift) * sizeof(uint32_t),
                   &outcome->aftermath->owners[buffer]);
}

bool outcome_owners_changed(const CheckOutcome *outcome, uint32_t buffer)
{
    Aftermath *aftermath = outcome->aftermath;
    const Store *store = aftermath->store;
    const Blob *copy = aftermath->owners[buffer];
    if (copy && !store->backend->copy(store->buffers[buffer].owners, copy->data, copy->size, outcome->error))
        return false;
    return buffer_summary_redo(store, outcome->launch, aftermath->options, buffer, aftermath->trace, outcome->error);
}

// Of several threads that make the map at once, one wins. NULL when out of memory.
static Blob *flaw_map_of(const CheckOutcome *outcome, uint32_t buffer)
{
    Aftermath *aftermath = outcome->aftermath;
    Blob *found = aftermath->flaws[buffer];
    if (found || aftermath->out_of_memory) return found;
    g_auto(Error) error = {0};
    Blob *made = blob_create(flaw_map_bytes(&outcome->launch->buffers[buffer].shape), &error);
    if (!made) aftermath->out_of_memory = true;
    if (!made || atomic_compare_exchange_strong(&aftermath->flaws[buffer], &found, made)) return made;
    blob_release(made);
    return found;
}

void outcome_mark(const CheckOutcome *outcome, uint32_t buffer, Flaw flaw, uint64_t offset, uint64_t size)
{
    if (buffer >= outcome->launch->buffer_count) return;
    Blob *map = flaw_map_of(outcome, buffer);
    if (map) flaw_map_mark(map->data, &outcome->launch->buffers[buffer].shape, flaw, offset, size);
}

bool outcome_mark_owned(const CheckOutcome *outcome, Flaw flaw, const uint8_t *threads)
{
    for (uint32_t buffer = 0; buffer < outcome->launch->buffer_count; buffer++) {
        if (!(tally_written(&outcome->trace->tally) >> buffer & 1)) continue;
        uint32_t shift;
        const uint32_t *owners = outcome_owners(outcome, buffer, &shift);
        if (!owners) return false;
        uint64_t cells = shape_bytes(&outcome->launch->buffers[buffer].shape) >> shift;
        for (uint64_t cell = 0; cell < cells; cell++) {
            uint32_t thread = owner_thread(owners[cell]);
            if (owner_exists(owners[cell]) && threads[thread / 8] >> thread % 8 & 1)
                outcome_mark(outcome, buffer, flaw, cell << shift, 1U << shift);
        }
    }
    return true;
}

Region outcome_flawed(const CheckOutcome *outcome, uint32_t buffer, Flaw flaw)
{
    Region regions[FLAW_COUNT] = {0};
    Blob *map = outcome->aftermath->flaws[buffer];
    if (map) flaw_map_summarise(map->data, &outcome->launch->buffers[buffer].shape, false, regions);
    return regions[flaw];
}
