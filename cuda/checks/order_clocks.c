// These are vector clocks, cut to the shape of a GPU so that they stay small. A block has one tick, which rises at each
// barrier, fence and signal. What a thread knows of its block is a tick for each warp, as barriers take whole warps,
// and one for each lane of its own warp: all that they did before that tick comes before the thread.
//
// A signal is a place that atomics write. What a thread knows through signals is how many writes to each it has seen,
// directly or through others. Each block logs its fences and the writes that follow them, so an access comes before a
// thread that has seen such a write, if the access came before the fence and the fence before the write.
//
// It is more lenient than PTX's model where working code relies on the hardware. A thread that has exited counts as
// arrived at every barrier. A thread that sees a signal needs no fence of its own, as in the last-block sum of CUDA's
// guide. A load comes before whatever follows a shuffle or a vote that its thread took part in, and those pass on the
// signals that their lanes have seen, as the tiles of cooperative groups expect.
#include "cuda/checks/order_clocks.h"

#include <string.h>

#include "cuda/launch/launch.h"

enum { MOST_BLOCK_WARPS = 32, RECORD_WORK = 32 };

typedef struct {
    uint32_t warps[MOST_BLOCK_WARPS], lanes[WARP_SIZE];
} BlockSight;

typedef struct {
    uint32_t signal, turns;
} SeenSignal;

// Shared and never changed, in a GLib box. NULL is none.
typedef struct {
    uint32_t count;
    SeenSignal items[]; // by signal
} SeenSignals;

typedef struct {
    uint32_t number, turns;
    SeenSignals *behind; // what its writers had seen
} Signal;

// A fence by some lanes, or one lane's write to a signal.
typedef struct {
    Moment moment;
    uint32_t sight; // in the block's log
    bool wide;      // a fence that other blocks see
} Milestone;

typedef struct {
    GArray *sights, *fences, *writes;
    uint32_t last_wide_fence; // its tick
} FenceLog;

typedef struct {
    uint32_t warps[MOST_BLOCK_WARPS];
    uint32_t all_met;                     // the last shuffle or vote of the whole warp
    bool uneven;                          // the next two are in use
    uint32_t lanes[WARP_SIZE][WARP_SIZE]; // by who knows, then of whom
    uint32_t met[WARP_SIZE][WARP_SIZE];
} WarpClocks;

typedef struct {
    uint32_t warps[MOST_BLOCK_WARPS];
    uint32_t arrived, waiting; // a bit for each warp
    SeenSignals *seen;
} BarrierRound;

struct OrderClocks {
    const Kernel *kernel;
    const OrderSurvey *survey;
    uint32_t block_threads, block_warps;
    GHashTable *signals, *logs; // by address, and by block
    uint64_t work;

    // Of the present block.
    uint32_t block, first_thread, tick;
    WarpClocks *warps;
    SeenSignals **seen; // by thread
    FenceLog *log;      // NULL before its first fence
    BarrierRound rounds[BARRIERS_A_BLOCK], completed;
    uint32_t completed_epoch;
};

// NOLINTNEXTLINE(performance-no-int-to-ptr): only a key
#define KEY_OF(number) GSIZE_TO_POINTER(number)

static void seen_replace(SeenSignals **place, SeenSignals *with)
{
    if (*place) g_rc_box_release(*place);
    *place = with;
}

static void seen_merge(OrderClocks *clocks, SeenSignals **place, const SeenSignal *more, uint32_t count)
{
    const SeenSignal *own = *place ? (*place)->items : NULL;
    uint32_t had = own ? (*place)->count : 0;
    SeenSignals *both = g_rc_box_alloc0(sizeof *both + ((size_t)had + count) * sizeof(SeenSignal));
    uint32_t i = 0;
    for (uint32_t k = 0; k < count; k++) {
        while (i < had && own[i].signal < more[k].signal) both->items[both->count++] = own[i++];
        uint32_t turns = i < had && own[i].signal == more[k].signal ? own[i++].turns : 0;
        both->items[both->count++] = (SeenSignal){more[k].signal, MAX(turns, more[k].turns)};
    }
    while (i < had) both->items[both->count++] = own[i++];
    clocks->work += had + count;
    seen_replace(place, both);
}

static void seen_join(OrderClocks *clocks, SeenSignals **place, SeenSignals *more)
{
    if (!more || more == *place) return;
    if (*place)
        seen_merge(clocks, place, more->items, more->count);
    else
        *place = g_rc_box_acquire(more);
}

static bool has_seen(const SeenSignals *seen, const Moment *write)
{
    for (uint32_t low = 0, high = seen->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (seen->items[middle].signal == write->signal) return seen->items[middle].turns >= write->turn;
        if (seen->items[middle].signal < write->signal)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static void free_signal(void *data)
{
    Signal *signal = data;
    seen_replace(&signal->behind, NULL);
    g_free(signal);
}

static void free_log(void *data)
{
    FenceLog *log = data;
    g_array_unref(log->sights);
    g_array_unref(log->fences);
    g_array_unref(log->writes);
    g_free(log);
}

OrderClocks *order_clocks_create(const Kernel *kernel, const OrderSurvey *survey, uint32_t block_threads)
{
    OrderClocks *clocks = g_new0(OrderClocks, 1);
    clocks->kernel = kernel;
    clocks->survey = survey;
    clocks->block_threads = block_threads;
    clocks->block_warps = (uint32_t)divide_up(block_threads, WARP_SIZE);
    clocks->signals = g_hash_table_new_full(NULL, NULL, NULL, free_signal);
    clocks->logs = g_hash_table_new_full(NULL, NULL, NULL, free_log);
    clocks->warps = g_new(WarpClocks, clocks->block_warps);
    clocks->seen = g_new0(SeenSignals *, (size_t)clocks->block_warps * WARP_SIZE);
    return clocks;
}

static void round_clear(BarrierRound *round)
{
    seen_replace(&round->seen, NULL);
    *round = (BarrierRound){0};
}

static void forget_block(OrderClocks *clocks)
{
    for (uint32_t i = 0; i < clocks->block_warps * WARP_SIZE; i++) seen_replace(&clocks->seen[i], NULL);
    for (uint32_t i = 0; i < clocks->block_warps; i++) memset(&clocks->warps[i], 0, offsetof(WarpClocks, lanes));
    for (uint32_t i = 0; i < BARRIERS_A_BLOCK; i++) round_clear(&clocks->rounds[i]);
    round_clear(&clocks->completed);
    clocks->completed_epoch = 0;
    clocks->tick = 0;
    clocks->log = NULL;
}

void order_clocks_destroy(OrderClocks *clocks)
{
    forget_block(clocks);
    g_hash_table_unref(clocks->signals);
    g_hash_table_unref(clocks->logs);
    g_free(clocks->warps);
    g_free(clocks->seen);
    g_free(clocks);
}

uint32_t order_clocks_kinds(const OrderSurvey *survey)
{
    return 1U << EVENT_BLOCK_START | 1U << EVENT_BARRIER_ARRIVE | 1U << EVENT_BARRIER_PASS | 1U << EVENT_FENCE |
           (survey->warp_barriers || survey->meetings ? 1U << EVENT_WARP_PASS : 0);
}

static void raise_ticks(uint32_t *ticks, const uint32_t *others)
{
    for (uint32_t i = 0; i < WARP_SIZE; i++) ticks[i] = MAX(ticks[i], others[i]);
}

static SeenSignals *seen_by_lanes(OrderClocks *clocks, SeenSignals *seen, uint32_t warp, uint32_t lanes)
{
    const SeenSignals *last = NULL;
    for (uint32_t lane = 0; clocks->survey->observes && lane < WARP_SIZE; lane++) {
        SeenSignals *own = clocks->seen[warp * WARP_SIZE + lane];
        if (!(lanes >> lane & 1) || own == last) continue;
        seen_join(clocks, &seen, own);
        last = own;
    }
    return seen;
}

// `seen` must hold all that the lanes had.
static void share_seen(OrderClocks *clocks, SeenSignals *seen, uint32_t warp, uint32_t lanes)
{
    for (uint32_t lane = 0; seen && lane < WARP_SIZE; lane++)
        if (lanes >> lane & 1) seen_replace(&clocks->seen[warp * WARP_SIZE + lane], g_rc_box_acquire(seen));
}

static void bring_warp(OrderClocks *clocks, BarrierRound *round, uint32_t warp)
{
    raise_ticks(round->warps, clocks->warps[warp].warps);
    round->warps[warp] = clocks->tick;
    round->seen = seen_by_lanes(clocks, round->seen, warp, UINT32_MAX);
}

static void arrive(OrderClocks *clocks, const Event *event, uint32_t warp)
{
    BarrierRound *round = &clocks->rounds[event_barrier(event, (uint32_t)__builtin_ctz(event->lanes))];
    round->arrived |= 1U << warp;
    if (event->waits)
        round->waiting |= 1U << warp;
    else
        bring_warp(clocks, round, warp);
}

// Warps that wait are brought in only now, since some of their lanes may have run on and exited.
static void complete_round(OrderClocks *clocks, const Event *event)
{
    BarrierRound *round = &clocks->rounds[event_barrier(event, (uint32_t)__builtin_ctz(event->lanes))];
    bool rest_exited =
        !event->barrier_threads || (uint32_t)__builtin_popcount(round->arrived) * WARP_SIZE < event->barrier_threads;
    uint32_t due = round->waiting | (rest_exited ? ~round->arrived : 0);
    for (uint32_t warp = 0; warp < clocks->block_warps; warp++)
        if (due >> warp & 1) bring_warp(clocks, round, warp);
    round_clear(&clocks->completed);
    clocks->completed = *round;
    clocks->completed_epoch = event->epoch;
    *round = (BarrierRound){0};
}

static void pass_barrier(OrderClocks *clocks, const Event *event, uint32_t warp)
{
    if (event->epoch != clocks->completed_epoch) complete_round(clocks, event);
    raise_ticks(clocks->warps[warp].warps, clocks->completed.warps);
    share_seen(clocks, clocks->completed.seen, warp, event->lanes);
}

static void meet_unevenly(OrderClocks *clocks, WarpClocks *own, bool orders, uint32_t members, uint32_t passing)
{
    if (!own->uneven) {
        memset(own->lanes, 0, sizeof own->lanes);
        memset(own->met, 0, sizeof own->met);
        own->uneven = true;
    }
    uint32_t(*table)[WARP_SIZE] = orders ? own->lanes : own->met;
    uint32_t ticks[WARP_SIZE] = {0};
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        if (!(members >> lane & 1)) continue;
        raise_ticks(ticks, table[lane]);
        ticks[lane] = clocks->tick;
    }
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        if (passing >> lane & 1) raise_ticks(table[lane], ticks);
}

static void meet(OrderClocks *clocks, uint32_t warp, bool orders, uint32_t members, uint32_t passing)
{
    WarpClocks *own = &clocks->warps[warp];
    if (members != UINT32_MAX)
        meet_unevenly(clocks, own, orders, members, passing);
    else if (orders)
        own->warps[warp] = clocks->tick;
    else
        own->all_met = clocks->tick;
    SeenSignals *seen = seen_by_lanes(clocks, NULL, warp, members | passing);
    share_seen(clocks, seen, warp, passing);
    seen_replace(&seen, NULL);
}

static void pass_in_warp(OrderClocks *clocks, const Event *event, uint32_t warp)
{
    for (uint32_t rest = event->lanes, alike; rest; rest &= ~alike) {
        uint32_t members = event_members(event, (uint32_t)__builtin_ctz(rest));
        alike = 0;
        EACH_EVENT_LANE (lane, event) alike |= (uint32_t)(event_members(event, lane) == members) << lane;
        meet(clocks, warp, event->orders_memory, members, alike);
    }
}

static Milestone milestone_of(OrderClocks *clocks, uint32_t thread)
{
    const WarpClocks *own = &clocks->warps[thread / WARP_SIZE];
    BlockSight sight = {0};
    memcpy(sight.warps, own->warps, sizeof sight.warps);
    if (own->uneven) memcpy(sight.lanes, own->lanes[thread % WARP_SIZE], sizeof sight.lanes);
    GArray *sights = clocks->log->sights;
    if (!sights->len || memcmp(&g_array_index(sights, BlockSight, sights->len - 1), &sight, sizeof sight) != 0) {
        g_array_append_val(sights, sight);
        clocks->work += RECORD_WORK * sizeof sight / sizeof(Milestone);
    }
    Moment moment = {clocks->first_thread + thread - thread % WARP_SIZE, 1U << thread % WARP_SIZE, clocks->tick, 0, 0};
    return (Milestone){moment, sights->len - 1, false};
}

static void note_fence(OrderClocks *clocks, const Instruction *fence, uint32_t thread)
{
    if (!clocks->log) {
        clocks->log = g_new0(FenceLog, 1);
        clocks->log->sights = g_array_new(FALSE, FALSE, sizeof(BlockSight));
        clocks->log->fences = g_array_new(FALSE, FALSE, sizeof(Milestone));
        clocks->log->writes = g_array_new(FALSE, FALSE, sizeof(Milestone));
        g_hash_table_insert(clocks->logs, KEY_OF(clocks->block), clocks->log);
    }
    GArray *fences = clocks->log->fences;
    Milestone milestone = milestone_of(clocks, thread);
    milestone.wide = !instruction_has_modifier(fence, MOD_CTA);
    if (milestone.wide) clocks->log->last_wide_fence = clocks->tick;
    Milestone *last = fences->len ? &g_array_index(fences, Milestone, fences->len - 1) : NULL;
    if (last && last->moment.tick == clocks->tick && last->sight == milestone.sight) {
        last->moment.lanes |= milestone.moment.lanes;
        return;
    }
    g_array_append_val(fences, milestone);
    clocks->work += RECORD_WORK;
}

void order_clocks_hear(OrderClocks *clocks, const Event *event)
{
    if (event->kind == EVENT_BLOCK_START) {
        forget_block(clocks);
        clocks->block = event->block;
        clocks->first_thread = event->first_thread;
        return;
    }
    uint32_t first = event->first_thread - clocks->first_thread;
    clocks->tick++;
    if (event->kind == EVENT_BARRIER_ARRIVE) arrive(clocks, event, first / WARP_SIZE);
    if (event->kind == EVENT_BARRIER_PASS) pass_barrier(clocks, event, first / WARP_SIZE);
    if (event->kind == EVENT_WARP_PASS) pass_in_warp(clocks, event, first / WARP_SIZE);
    if (event->kind != EVENT_FENCE || !clocks->survey->observes) return;
    EACH_EVENT_LANE (lane, event) note_fence(clocks, &clocks->kernel->instructions[event->instruction], first + lane);
}

bool order_clocks_may_signal(const OrderClocks *clocks, const Event *access)
{
    if (access->access == ACCESS_LOAD) return clocks->survey->sites[access->instruction].observes;
    bool volatile_after_fence = clocks->log && order_is_volatile(&clocks->kernel->instructions[access->instruction]);
    return clocks->survey->observes && (access->access == ACCESS_ATOMIC || volatile_after_fence);
}

static Signal *signal_at(OrderClocks *clocks, const Event *access, uint32_t lane)
{
    uint64_t address = access->origin + event_offset(access, lane);
    if (!access->window) address |= 1ULL << 63 | (uint64_t)clocks->block << 32; // each block has its own
    Signal *signal = g_hash_table_lookup(clocks->signals, KEY_OF(address));
    if (signal) return signal;
    signal = g_new0(Signal, 1);
    signal->number = g_hash_table_size(clocks->signals) + 1;
    g_hash_table_insert(clocks->signals, KEY_OF(address), signal);
    clocks->work += 4ULL * RECORD_WORK;
    return signal;
}

static void write_signal(OrderClocks *clocks, const Instruction *write, Signal *signal, uint32_t thread)
{
    signal->turns++;
    if (order_releases(write)) {
        clocks->tick++;
        note_fence(clocks, write, thread);
    }
    if (!clocks->log) return;
    clocks->tick++;
    Milestone milestone = milestone_of(clocks, thread);
    milestone.moment.signal = signal->number;
    milestone.moment.turn = signal->turns;
    g_array_append_val(clocks->log->writes, milestone);
    clocks->work += RECORD_WORK;
    seen_join(clocks, &signal->behind, clocks->seen[thread]);
}

Moment order_clocks_access(OrderClocks *clocks, const Event *access, uint32_t lane)
{
    Moment moment = {access->first_thread, 1U << lane, clocks->tick, 0, 0};
    if (!order_clocks_may_signal(clocks, access)) return moment;
    uint32_t thread = access->first_thread - clocks->first_thread + lane;
    Signal *signal = signal_at(clocks, access, lane);
    if (access->access != ACCESS_LOAD) {
        write_signal(clocks, &clocks->kernel->instructions[access->instruction], signal, thread);
        moment.signal = signal->number;
        moment.turn = signal->turns;
    }
    SeenSignals **seen = &clocks->seen[thread];
    Moment latest = {.signal = signal->number, .turn = signal->turns};
    if (!clocks->survey->sites[access->instruction].observes || !signal->turns || (*seen && has_seen(*seen, &latest)))
        return moment;
    seen_join(clocks, seen, signal->behind);
    seen_merge(clocks, seen, &(SeenSignal){signal->number, signal->turns}, 1);
    return moment;
}

static uint32_t lanes_past(const uint32_t *ticks, uint32_t tick)
{
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) lanes |= (uint32_t)(ticks[lane] > tick) << lane;
    return lanes;
}

// Those of a moment's lanes that come before a milestone of the same block, by barriers or by being its own.
static uint32_t lanes_behind(const OrderClocks *clocks, const FenceLog *log, const Milestone *milestone,
                             const Moment *earlier)
{
    const BlockSight *sight = &g_array_index(log->sights, BlockSight, milestone->sight);
    if (sight->warps[earlier->first_thread % clocks->block_threads / WARP_SIZE] > earlier->tick) return earlier->lanes;
    if (milestone->moment.first_thread != earlier->first_thread || milestone->moment.tick <= earlier->tick) return 0;
    return earlier->lanes & (milestone->moment.lanes | lanes_past(sight->lanes, earlier->tick));
}

static guint first_after(const GArray *milestones, uint32_t tick)
{
    guint low = 0;
    for (guint high = milestones->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(milestones, Milestone, middle).moment.tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Those of a moment's lanes that a fence lies between and a write to a signal.
static uint32_t lanes_fenced(OrderClocks *clocks, const FenceLog *log, const Milestone *write, const Moment *earlier)
{
    // A later, wider fence may have carried a narrow one's order on to other blocks.
    bool narrow_will_do = log == clocks->log || log->last_wide_fence > write->moment.tick;
    uint32_t lanes = 0;
    for (guint i = first_after(log->fences, earlier->tick); i < log->fences->len && lanes != earlier->lanes; i++) {
        const Milestone *fence = &g_array_index(log->fences, Milestone, i);
        if (fence->moment.tick >= write->moment.tick) break;
        clocks->work++;
        Milestone heard = *fence;
        heard.moment.lanes = fence->wide || narrow_will_do ? lanes_behind(clocks, log, write, &fence->moment) : 0;
        if (heard.moment.lanes) lanes |= lanes_behind(clocks, log, &heard, earlier);
    }
    return lanes;
}

static const FenceLog *log_of(const OrderClocks *clocks, const Moment *moment)
{
    if (!clocks->survey->fences) return NULL;
    return g_hash_table_lookup(clocks->logs, KEY_OF(moment->first_thread / clocks->block_threads));
}

static uint32_t lanes_signalled(OrderClocks *clocks, const Moment *earlier, const SeenSignals *seen)
{
    if (earlier->signal && has_seen(seen, earlier)) return earlier->lanes;
    const FenceLog *log = log_of(clocks, earlier);
    if (!log) return 0;
    Moment rest = *earlier;
    for (guint i = first_after(log->writes, earlier->tick); i < log->writes->len && rest.lanes; i++) {
        const Milestone *write = &g_array_index(log->writes, Milestone, i);
        clocks->work++;
        if (lanes_behind(clocks, log, write, &rest) && has_seen(seen, &write->moment))
            rest.lanes &= ~lanes_fenced(clocks, log, write, &rest);
    }
    return earlier->lanes & ~rest.lanes;
}

static uint32_t lanes_in_block(const OrderClocks *clocks, const Moment *earlier, bool loading, uint32_t thread)
{
    uint32_t warp = (earlier->first_thread - clocks->first_thread) / WARP_SIZE, lane = thread % WARP_SIZE;
    const WarpClocks *own = &clocks->warps[thread / WARP_SIZE];
    if (own->warps[warp] > earlier->tick) return UINT32_MAX;
    if (warp != thread / WARP_SIZE) return 0;
    if (loading && own->all_met > earlier->tick) return UINT32_MAX;
    if (!own->uneven) return 1U << lane;
    return 1U << lane | lanes_past(own->lanes[lane], earlier->tick) |
           (loading ? lanes_past(own->met[lane], earlier->tick) : 0);
}

uint32_t order_clocks_lanes_before(OrderClocks *clocks, const Moment *earlier, bool loading, uint32_t thread)
{
    thread -= clocks->first_thread;
    Moment rest = *earlier;
    if (!order_clocks_is_foreign(clocks, earlier)) rest.lanes &= ~lanes_in_block(clocks, earlier, loading, thread);
    if (rest.lanes && clocks->seen[thread]) rest.lanes &= ~lanes_signalled(clocks, &rest, clocks->seen[thread]);
    return earlier->lanes & ~rest.lanes;
}

bool order_clocks_is_foreign(const OrderClocks *clocks, const Moment *earlier)
{
    return earlier->first_thread - clocks->first_thread >= clocks->block_threads;
}

bool order_clocks_is_sealed(const OrderClocks *clocks, const Moment *earlier)
{
    if (!order_clocks_is_foreign(clocks, earlier)) return false;
    const FenceLog *log = log_of(clocks, earlier);
    return !log || !log->writes->len;
}

uint64_t order_clocks_work(const OrderClocks *clocks)
{
    return clocks->work;
}
