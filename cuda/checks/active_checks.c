#include "cuda/checks/active_checks.h"

#include <string.h>

#include "cuda/base/embedded.h"

#define ITEM(name, upper, dashed) extern const Check check_##name;
#include "checks.inc"
#undef ITEM

const Check *const enrolled_checks[] = {
#define ITEM(name, upper, dashed) &check_##name,
#include "checks.inc"
#undef ITEM
    NULL,
};

enum { BLOCK_ALIGNMENT = 16, STATE_ALIGNMENT = 128 };

// Where a buffer's state starts within its check's states; past the last buffer, where they end.
static uint64_t buffer_state_offset(const CheckNeeds *needs, size_t buffer)
{
    uint64_t offset = round_up(needs->launch_bytes, STATE_ALIGNMENT);
    for (size_t i = 0; i < buffer; i++) offset += round_up(needs->buffer_bytes[i], STATE_ALIGNMENT);
    return offset;
}

static bool listens(const CheckNeeds *needs)
{
    const EventFilter *events = &needs->events;
    return events->buffers || events->spaces || events->faults || events->kinds || needs->watch_count;
}

void active_checks_clear(ActiveChecks *active)
{
    active->count = active->listener_count = 0;
    active->marks_owners = active->reads_classes = false;
}

static void add_check(ActiveChecks *active, const Check *check, const CheckNeeds *needs)
{
    g_assert(active->count < MOST_LISTENERS);
    ActiveCheck *item = &active->items[active->count];
    uint64_t start = active->count++ ? item[-1].start + item[-1].size : 0;
    *item = (ActiveCheck){check, *needs, start, buffer_state_offset(needs, COUNT_OF(needs->buffer_bytes))};
    active->listener_count += listens(needs);
    active->marks_owners |= check->marks_owners;
    active->reads_classes |= check->reads_classes;
}

void active_checks_choose(ActiveChecks *active, const Check *const *checks, CheckStage stage, bool counts_only,
                          const Launch *launch, const Trace *trace)
{
    for (; *checks; checks++) {
        const Check *check = *checks;
        if (check->stage != stage || (counts_only && !check->marks_owners && !check->changes_counts)) continue;
        CheckNeeds needs;
        memset(&needs, 0, offsetof(CheckNeeds, watches));
        if (!check->wanted(launch, trace, &needs)) continue;
        g_assert(!filter_takes_steps(&needs.events) && needs.watch_count <= MOST_WATCHES);
        g_assert(!check->marks_owners || stage == CHECK_AFTER_OWNERS);
        g_assert(!needs.events.buffers || stage != CHECK_BY_COURSE);
        // Sound loads of constants and parameters may be folded away, so they make no events.
        g_assert(!(needs.events.spaces & ~(1U << SPACE_SHARED | 1U << SPACE_LOCAL)));
        add_check(active, check, &needs);
    }
}

void active_checks_merge(ActiveChecks *to, ActiveChecks *from)
{
    if (!from->count) return;
    for (uint32_t i = 0; i < to->count; i++) add_check(from, to->items[i].check, &to->items[i].needs);
    active_checks_clear(to);
    for (uint32_t i = 0; i < from->count; i++) add_check(to, from->items[i].check, &from->items[i].needs);
    active_checks_clear(from);
}

const char *active_checks_ptx(const Check *check)
{
    if (check->ptx) return check->ptx;
    char *name = g_strdup_printf("checks/check_%s.ptx", check->name);
    const EmbeddedFile *file = embedded_file(name);
    g_free(name);
    return file ? file->data : NULL;
}

static Subscription subscription_of(const CheckNeeds *needs, uint8_t *states)
{
    Subscription subscription = {
        .filter = needs->events, .quiet = needs->quiet, .launch_state = needs->launch_bytes ? states : NULL};
    for (size_t i = 0; i < COUNT_OF(needs->buffer_bytes); i++)
        if (needs->buffer_bytes[i]) subscription.buffer_states[i] = states + buffer_state_offset(needs, i);
    memcpy(subscription.margins, needs->margins, sizeof subscription.margins);
    return subscription;
}

static bool prepare_launch_state(const ActiveCheck *item, const Backend *backend, const Launch *launch, void *state,
                                 Error *error)
{
    if (!item->check->prepare) return true;
    g_assert(item->needs.launch_bytes > 0);
    Blob *staged = backend->has_own_memory ? blob_create(item->needs.launch_bytes, error) : NULL;
    if (backend->has_own_memory && !staged) return false;
    void *on_host = staged ? staged->data : state;
    item->check->prepare(launch, on_host);
    if (item->needs.first_word) memcpy(on_host, &item->needs.first_word, sizeof item->needs.first_word);
    bool done = !staged || backend->copy(state, staged->data, staged->size, error);
    blob_release(staged);
    return done;
}

bool active_checks_attach(ActiveChecks *active, const Backend *backend, Pass *pass, Error *error)
{
    pass->listeners = active->listeners;
    pass->listener_count = 0;
    pass->block_state_bytes = 0;
    if (!active->count) return true;
    if (active->backend != backend) backend_memory_release(active->backend, &active->states);
    active->backend = backend;
    const ActiveCheck *last = &active->items[active->count - 1];
    if (!backend_memory_reserve_zeros(backend, &active->states, MAX(last->start + last->size, 1), error)) return false;
    for (uint32_t i = 0; i < active->count; i++) {
        const ActiveCheck *item = &active->items[i];
        uint8_t *states = active->states.memory + item->start;
        if (!prepare_launch_state(item, backend, pass->launch, states, error)) return false;
        if (!listens(&item->needs)) continue;
        Listener *listener = &active->listeners[pass->listener_count++];
        *listener = (Listener){subscription_of(&item->needs, states),
                               item->check->hear,
                               active_checks_ptx(item->check),
                               item->check->name,
                               item->needs.watches,
                               item->needs.watch_count};
        listener->subscription.block_state_offset = pass->block_state_bytes;
        pass->block_state_bytes += round_up(item->needs.block_bytes, BLOCK_ALIGNMENT);
    }
    return true;
}

// `states` are in the host's memory.
static bool conclude_from(const ActiveCheck *item, const uint8_t *states, CheckOutcome outcome, GArray *findings)
{
    const CheckNeeds *needs = &item->needs;
    outcome.launch_state = needs->launch_bytes ? states : NULL;
    for (size_t i = 0; item->check->reads_buffer_states && i < COUNT_OF(needs->buffer_bytes); i++)
        if (needs->buffer_bytes[i]) outcome.buffer_states[i] = states + buffer_state_offset(needs, i);
    return item->check->conclude(&outcome, findings);
}

bool active_checks_conclude(const ActiveChecks *active, const CheckOutcome *outcome, GArray *findings)
{
    const Backend *backend = active->backend;
    Error *error = outcome->error;
    for (const ActiveCheck *item = active->items; item < active->items + active->count; item++) {
        if (!item->check->conclude) continue;
        const uint8_t *states = active->states.memory + item->start;
        if (!backend->has_own_memory) {
            if (!conclude_from(item, states, *outcome, findings)) return false;
            continue;
        }
        Blob *fetched = blob_create(item->check->reads_buffer_states ? item->size : item->needs.launch_bytes, error);
        bool done = fetched && backend->copy(fetched->data, states, fetched->size, error) &&
                    conclude_from(item, fetched->data, *outcome, findings);
        blob_release(fetched);
        if (!done) return false;
    }
    return true;
}

void active_checks_release(ActiveChecks *active)
{
    backend_memory_release(active->backend, &active->states);
    active_checks_clear(active);
}
