#include "cuda/checks/order_marks.h"

enum { FIRST_FOLLOWED = 4, MOST_FOLLOWED_STEPS = 1 << 18 };

typedef struct {
    const CheckOutcome *outcome;
    const TaintQuery *loads;
    uint32_t block_threads;
    uint32_t affected[32]; // by warp: the lanes whose writes were reached, in any block
} RaceMarker;

static uint32_t source_bytes(void *context, const Event *access, uint32_t lane, uint32_t unwritten)
{
    const RaceMarker *marker = context;
    return marker->loads->source_bytes(marker->loads->context, access, lane, unwritten);
}

static void reached(void *context, const TaintSink *sink)
{
    RaceMarker *marker = context;
    if (sink->buffer == NO_BUFFER) return;
    outcome_mark(marker->outcome, sink->buffer, FLAW_FROM_RACE, sink->offset, sink->size);
    uint32_t own = sink->thread % marker->block_threads;
    atomic_set_bits(&marker->affected[own / WARP_SIZE], 1U << own % WARP_SIZE);
}

static bool mark_alike(const RaceMarker *marker, const uint32_t *blocks, size_t count)
{
    const CheckOutcome *outcome = marker->outcome;
    Blob *threads = blob_create(divide_up(launch_threads(outcome->launch), 8), outcome->error);
    if (!threads) return false;
    for (size_t i = 0; i < count; i++)
        for (uint32_t own = 0; own < marker->block_threads; own++) {
            uint32_t thread = blocks[i] * marker->block_threads + own;
            uint32_t affected = marker->affected[own / WARP_SIZE] >> own % WARP_SIZE & 1;
            threads->data[thread / 8] |= (uint8_t)(affected << thread % 8);
        }
    bool done = outcome_mark_owned(outcome, FLAW_FROM_RACE, threads->data);
    blob_release(threads);
    return done;
}

bool order_marks_make(const CheckOutcome *outcome, const TaintQuery *loads, bool alike)
{
    if (!outcome_wants_flaws(outcome)) return true;
    RaceMarker marker = {outcome, loads, (uint32_t)dim3_volume(outcome->launch->block), {0}};
    uint64_t steps[FIRST_FOLLOWED] = {0}, most = 1;
    TaintQuery query = *loads;
    query.source_bytes = source_bytes;
    query.reached = reached;
    query.context = &marker;
    query.block_count = MIN(loads->block_count, FIRST_FOLLOWED);
    query.steps = steps;
    if (!taint_follow(outcome, &query)) return false;
    for (size_t i = 0; i < query.block_count; i++) most = MAX(most, steps[i]);
    size_t left = loads->block_count - query.block_count;
    query.blocks += query.block_count;
    query.block_count = MIN(left, MOST_FOLLOWED_STEPS / most);
    query.steps = NULL;
    if (query.block_count && !taint_follow(outcome, &query)) return false;
    left -= query.block_count;
    return !left || !alike || mark_alike(&marker, query.blocks + query.block_count, left);
}
