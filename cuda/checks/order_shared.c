// Blocks are replayed in growing batches, since a mistake is nearly always in the first. Where it is not a mistake,
// every suspected block is looked at.
//
// The loads that raced there, each an instruction and a thread's place in its block, are taken to race in all the
// suspected blocks when the picture is marked.
#include "cuda/checks/order_shared.h"

#include "cuda/checks/order_look.h"
#include "cuda/checks/order_marks.h"

enum { FIRST_BATCH = 4, BATCH_GROWTH = 16, WARPS_A_BLOCK = 32 };

typedef struct {
    uint32_t any;
    uint32_t (*lanes)[WARPS_A_BLOCK]; // by instruction and warp
} RacingLoads;

static void note_load(void *context, const Event *access, const Clash *clash)
{
    if (clash->kind != CLASH_RACE || clash->severity != SEVERITY_ERROR) return;
    RacingLoads *loads = context;
    atomic_set_bits(&loads->any, 1);
    const ClashSide *side = access->access == ACCESS_LOAD ? &clash->later : &clash->earlier;
    atomic_set_bits(&loads->lanes[side->instruction][side->first_thread % access->block_threads / WARP_SIZE],
                    side->lanes);
}

static uint32_t racing_bytes(void *context, const Event *access, uint32_t lane, uint32_t unwritten)
{
    (void)unwritten;
    const RacingLoads *loads = context;
    uint32_t lanes = loads->lanes[access->instruction][access->first_thread % access->block_threads / WARP_SIZE];
    return lanes >> lane & 1 ? UINT32_MAX >> (32 - access->size) : 0;
}

static bool look_in_batches(OrderLook *look, const uint32_t *blocks, size_t count)
{
    // A block that waits for another needs that one to have run.
    if (look->in_order) return order_look(look, NULL, 0);
    for (size_t next = 0, batch = FIRST_BATCH; next < count; next += batch, batch *= BATCH_GROWTH) {
        if (!order_look(look, blocks + next, MIN(batch, count - next))) return false;
        if (order_witnesses_hold_error(look->outcome->launch->kernel, look->witnesses)) break;
    }
    return true;
}

bool order_shared_judge(const CheckOutcome *outcome, const uint32_t *blocks, size_t count, GArray *findings)
{
    const Launch *launch = outcome->launch;
    OrderSurvey survey = order_survey_make(launch->kernel, false);
    RacingLoads loads = {0, g_malloc0_n(launch->kernel->instruction_count, sizeof *loads.lanes)};
    OrderLook look = {.outcome = outcome,
                      .survey = &survey,
                      .space = SPACE_SHARED,
                      .separately = true,
                      .in_order = survey.observes_global,
                      .listener = {.found = note_load, .context = &loads},
                      .witnesses = order_witnesses_create(launch->kernel)};
    bool done = look_in_batches(&look, blocks, count);
    order_witnesses_raise(launch, look.witnesses, findings);
    if (look.undecided && !order_witnesses_hold_error(launch->kernel, look.witnesses))
        order_look_excuse(&look, findings);
    TaintQuery racing = {.spaces = 1U << SPACE_SHARED,
                         .source_bytes = racing_bytes,
                         .context = &loads,
                         .blocks = blocks,
                         .block_count = count};
    done = done && (!loads.any || order_marks_make(outcome, &racing, true));
    g_free(look.witnesses);
    g_free(loads.lanes);
    order_survey_release(&survey);
    return done;
}
