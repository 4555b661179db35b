// Finds numbers that do not fit the 8- or 16-bit element that they are stored to.
//
// narrow_stores.c chooses the stores, and the screen keeps the least and the greatest number that each is given. Where
// those show an overflow that the source does not ask for, the launch is replayed to mark the elements.
#include "cuda/checks/check.h"

// The launch's state has one for each watch.
typedef struct {
    uint32_t bits, is_unsigned;
    uint64_t least, greatest; // as number_rank() gives them; the first inverted
} OverflowScreen;

PORTABLE int64_t number_in(const OverflowScreen *screen, uint64_t value)
{
    uint32_t above = 64 - screen->bits;
    return screen->is_unsigned ? (int64_t)(value << above >> above) : (int64_t)(value << above) >> above;
}

PORTABLE uint64_t number_rank(int64_t number)
{
    return (uint64_t)number ^ 1ULL << 63;
}

PORTABLE void hear(const Event *event)
{
    OverflowScreen *screen = (OverflowScreen *)event->launch_state + event->watch;
    uint64_t least = 0, greatest = 0;
    EACH_EVENT_LANE (lane, event) {
        uint64_t rank = number_rank(number_in(screen, event_value(event, lane)));
        least = MAX(least, ~rank);
        greatest = MAX(greatest, rank);
    }
    atomic_raise64(&screen->least, least);
    atomic_raise64(&screen->greatest, greatest);
}

#ifndef __CUDACC__
#include <stdlib.h>

#include "cuda/base/intern.h"
#include "cuda/checks/explained.h"
#include "cuda/checks/narrow_stores.h"
#include "cuda/checks/source_text.h"

#define EXPLICIT_MASK                                                                                                  \
    "(?<!&)&=?[\\s(]*(0[xX]0*[fF]{2}|255|65535|[A-Z_]{2})|(0[xX][fF]+|255)[uU]?\\s*&(?!&)|%=?[\\s(]*(256|65536|0[xX]"  \
    "100|[A-Z_]{2})"
#define SIGNED_CAST "(?<!un)signed\\s+(char|short)|\\bint(8|16)_t\\b|[(<]\\s*(char|short)\\s*[*)>]"

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    g_autoptr(GArray) stores = narrow_stores_find(launch);
    for (guint i = 0; i < stores->len; i++) {
        const NarrowStore *store = &g_array_index(stores, NarrowStore, i);
        needs->watches[needs->watch_count++] = (Watch){.instruction = store->watched, .reg = store->reg};
    }
    needs->launch_bytes = stores->len * sizeof(OverflowScreen);
    return stores->len > 0;
}

static void prepare(const Launch *launch, void *state)
{
    OverflowScreen *screens = state;
    g_autoptr(GArray) stores = narrow_stores_find(launch);
    for (guint i = 0; i < stores->len; i++) {
        const NarrowStore *store = &g_array_index(stores, NarrowStore, i);
        screens[i] = (OverflowScreen){store->bits, store->is_unsigned, 0, 0};
    }
}

// A store that overflows.
typedef struct {
    NarrowStore store;
    OverflowScreen screen;
    int64_t correction; // from the number as compiled to the number as written
} Overflow;

static int64_t element_values(const Launch *launch, const NarrowStore *store)
{
    bool is_byte = narrow_store_is_of_sum(store) || element_size(launch->buffers[store->buffer].shape.type) == 1;
    return is_byte ? UINT8_MAX + 1 : UINT16_MAX + 1;
}

// The constant is taken as the smallest that it could have been, unless the source has one of the next larger.
static int64_t correction_of(const NarrowStore *store, int64_t values, const char *text)
{
    if (!store->shifted) return 0;
    int64_t above = (store->constant % values + values) % values, below = above - values;
    int64_t nearer = above <= -below ? above : below, farther = above <= -below ? below : above;
    char *pattern = g_strdup_printf("%s\\b%lld\\b", farther < 0 ? "-\\s*" : "", llabs(farther));
    bool is_farther = source_text_has(text, pattern);
    g_free(pattern);
    return (is_farther ? farther : nearer) - store->constant;
}

static bool judge(const Launch *launch, Overflow *overflow)
{
    NarrowStore *store = &overflow->store;
    const OverflowScreen *screen = &overflow->screen;
    int64_t least = (int64_t)number_rank((int64_t)~screen->least);
    int64_t greatest = (int64_t)number_rank((int64_t)screen->greatest), values = element_values(launch, store);
    if (least > greatest) return false; // it never ran
    // With a constant that is not sure, no choice of it may make all fit. 255 * (1 - bit) compiles to bit - 1.
    bool straddles = (least & -values) != (greatest & -values) && least + 1 < greatest;
    if (store->shifted ? !straddles : least >= store->low && greatest <= store->high) return false;
    char *text = source_text_of(launch->kernel, store->first, store->last_line);
    bool meant = source_text_has(text, EXPLICIT_MASK) ||
                 (source_text_has(text, SIGNED_CAST) && least >= -values / 2 && greatest < values);
    overflow->correction = correction_of(store, values, text);
    g_free(text);
    return !meant;
}

typedef struct {
    const CheckOutcome *outcome;
    GArray *overflows; // a watch for each
    GMutex lock;       // for what follows
    struct {
        uint64_t offset;
        int64_t number;
        const Overflow *by; // NULL for none
    } first[LIMIT_BUFFERS];
} OverflowMarker;

// A warp's state for each item of a store, between its values and its access.
typedef struct {
    uint32_t lanes;
    const Overflow *by;
    int64_t numbers[WARP_SIZE];
} OverflowItem;

enum { MOST_ITEMS = 8 };

static void note_first(OverflowMarker *marker, const OverflowItem *item, uint32_t lane, uint64_t offset)
{
    uint32_t buffer = item->by->store.buffer;
    g_mutex_lock(&marker->lock);
    if (!marker->first[buffer].by || offset < marker->first[buffer].offset) {
        marker->first[buffer].offset = offset;
        marker->first[buffer].number = item->numbers[lane];
        marker->first[buffer].by = item->by;
    }
    g_mutex_unlock(&marker->lock);
}

static void hear_value(const OverflowMarker *marker, const Event *event, OverflowItem *items)
{
    const Overflow *overflow = &g_array_index(marker->overflows, Overflow, event->watch);
    g_assert(overflow->store.item < MOST_ITEMS);
    OverflowItem *item = &items[overflow->store.item];
    EACH_EVENT_LANE (lane, event) {
        int64_t number = (int64_t)((uint64_t)number_in(&overflow->screen, event_value(event, lane)) +
                                   (uint64_t)overflow->correction);
        if (number >= overflow->store.low && number <= overflow->store.high) continue;
        item->by = overflow;
        item->numbers[lane] = number;
        item->lanes |= 1U << lane;
    }
}

static bool hear_replay(const Event *event)
{
    OverflowMarker *marker = event->launch_state;
    uint32_t warp = (event->first_thread - event->block * event->block_threads) / WARP_SIZE;
    OverflowItem *items = (OverflowItem *)event->block_state + (size_t)warp * MOST_ITEMS;
    if (event->kind == EVENT_VALUE) {
        hear_value(marker, event, items);
        return true;
    }
    for (OverflowItem *item = items; item < items + MOST_ITEMS; item++) {
        if (!(item->lanes & event->lanes)) continue;
        const NarrowStore *store = &item->by->store;
        if (store->instruction != event->instruction || store->buffer != event->window->buffer) continue;
        uint32_t size = element_size(marker->outcome->launch->buffers[store->buffer].shape.type), lowest = 0;
        uint64_t least = UINT64_MAX;
        EACH_EVENT_LANE (lane, event) {
            if (!(item->lanes >> lane & 1) || event_fault(event, lane) != FAULT_NONE) continue;
            uint64_t offset = event_offset(event, lane) + (uint64_t)store->item * size;
            outcome_mark(marker->outcome, store->buffer, FLAW_OVERFLOW, offset, size);
            if (offset < least) lowest = lane;
            least = MIN(least, offset);
        }
        if (least != UINT64_MAX) note_first(marker, item, lowest, least);
        item->lanes &= ~event->lanes;
    }
    return true;
}

static Finding describe(const OverflowMarker *marker, uint32_t index)
{
    const Launch *launch = marker->outcome->launch;
    const Buffer *buffer = &launch->buffers[index];
    const NarrowStore *store = &marker->first[index].by->store;
    int64_t offset = (int64_t)marker->first[index].offset, number = marker->first[index].number;
    int64_t values = element_values(launch, store), kept = number & (values - 1);
    bool is_signed =
        !narrow_store_is_of_sum(store) && (buffer->shape.type == ELEMENT_I8 || buffer->shape.type == ELEMENT_I16);
    int64_t low = is_signed ? -values / 2 : 0, high = low + values - 1;
    Finding finding = {.kind = KIND_OVERFLOW,
                       .severity = SEVERITY_WARNING,
                       .buffer = intern_text(buffer->name),
                       .source = launch->kernel->instructions[store->instruction].source};
    finding.located = shape_position(&buffer->shape, offset, &finding.pixel);
    finding_add(&finding, PART_ALL, narrow_store_is_of_sum(store) ? "sum-overflow" : "overflow",
                fact_name("buffer", buffer->name),
                fact_count("count", outcome_flawed(marker->outcome, index, FLAW_OVERFLOW).count),
                fact_place("first", launch, buffer, offset), fact_number("number", number),
                fact_number("kept", kept > high ? kept - values : kept), fact_number("low", low),
                fact_number("high", high));
    return finding;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    if (trace_has_indexing_fault(launch, outcome->trace)) return true;
    g_autoptr(GArray) stores = narrow_stores_find(launch);
    g_autoptr(GArray) overflows = g_array_new(FALSE, FALSE, sizeof(Overflow));
    Watch watches[MOST_WATCHES];
    uint32_t buffers = 0;
    for (guint i = 0; i < stores->len; i++) {
        Overflow overflow = {.store = g_array_index(stores, NarrowStore, i),
                             .screen = ((const OverflowScreen *)outcome->launch_state)[i]};
        if (!judge(launch, &overflow)) continue;
        watches[overflows->len] = (Watch){.instruction = overflow.store.watched, .reg = overflow.store.reg};
        g_array_append_val(overflows, overflow);
        buffers |= 1U << overflow.store.buffer;
    }
    if (!buffers && stores->len == MOST_WATCHES) outcome_undecided(KIND_OVERFLOW, SPACE_GLOBAL, findings);
    if (!buffers) return true;
    OverflowMarker marker = {.outcome = outcome, .overflows = overflows};
    g_mutex_init(&marker.lock);
    Replay replay = {.hear = hear_replay,
                     .events = {.buffers = buffers},
                     .state = &marker,
                     .block_bytes = launch_warps_per_block(launch) * sizeof(OverflowItem[MOST_ITEMS]),
                     .watches = watches,
                     .watch_count = overflows->len};
    bool done = outcome_replay(outcome, &replay);
    g_mutex_clear(&marker.lock);
    for (uint32_t i = 0; done && i < launch->buffer_count; i++) {
        if (!marker.first[i].by) continue;
        Finding finding = describe(&marker, i);
        g_array_append_val(findings, finding);
    }
    return done;
}
#endif

DEFINE_CHECK(overflow, hear, .wanted = wanted, .prepare = prepare, .conclude = conclude);
