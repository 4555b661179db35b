// Screens shared memory for accesses that are not ordered, and has the host look closer at the blocks where it fires.
//
// Each cell has one word, which says what has been done to it since the block's last barrier and whether by several
// warps; and likewise since its warp's last __syncwarp(), and whether by several lanes. No other order counts here.
#include "cuda/checks/check.h"
#include "cuda/checks/order_sites.h"
#include "cuda/trace/bitmap.h"

// An OrderSite for each instruction follows it, and then a bit for each block that is suspected.
typedef struct {
    uint64_t shift, suspects_start;
} SharedScreen;

// A word for each cell follows it.
typedef struct {
    uint32_t rounds[32]; // by warp: how often all its lanes have passed a __syncwarp()
    uint64_t fired;
} SharedScreenBlock;

// A cell's word. The uses are a bit for each AccessKind and one for several users; numbers that wrap only cost a look.
enum { THREAD_FIELD = 0, BLOCK_USES_FIELD = 10, WARP_USES_FIELD = 14, ROUND_FIELD = 18, PHASE_FIELD = 40 };
enum { USED_BY_SEVERAL = 8, USES_MASK = 15, THREAD_MASK = 1023, ROUND_MASK = (1 << 22) - 1 };

PORTABLE bool uses_clash(uint64_t uses)
{
    const uint32_t load_and_atomic = 1U << ACCESS_LOAD | 1U << ACCESS_ATOMIC;
    return (uses & USED_BY_SEVERAL) && ((uses & 1U << ACCESS_STORE) || (uses & load_and_atomic) == load_and_atomic);
}

// `own` is the word that this access alone would leave.
PORTABLE uint64_t word_after(uint64_t found, uint64_t own)
{
    const uint64_t block_uses = (uint64_t)USES_MASK << BLOCK_USES_FIELD;
    uint64_t differences = found ^ own;
    if (!found || differences >> PHASE_FIELD) return own;
    if (differences & THREAD_MASK & ~31U) return found | (own & block_uses) | USED_BY_SEVERAL << BLOCK_USES_FIELD;
    if (differences >> ROUND_FIELD) return own | (found & block_uses);
    return found | (own & ~(uint64_t)THREAD_MASK) |
           (differences & THREAD_MASK ? USED_BY_SEVERAL << WARP_USES_FIELD : 0);
}

// Returns the word as it leaves it. On the host, one thread runs the whole block.
PORTABLE uint64_t use_cell(uint64_t *cell, uint64_t own)
{
#ifdef __CUDACC__
    for (uint64_t found = PEEK(cell);;) {
        uint64_t expected = found, wanted = word_after(found, own);
        if (wanted == found) return wanted;
        found = atomic_swap_if64(cell, expected, wanted);
        if (found == expected) return wanted;
    }
#else
    *cell = word_after(*cell, own);
    return *cell;
#endif
}

PORTABLE void hear_access(const Event *event, SharedScreenBlock *block, uint32_t first)
{
    SharedScreen *screen = (SharedScreen *)event->launch_state;
    const OrderSite *site = (const OrderSite *)(screen + 1) + event->instruction;
    if (site->atomic_read || site->alone || PEEK(&block->fired)) return;
    uint64_t *cells = (uint64_t *)(block + 1), use = 1U << event->access;
    uint64_t own = (uint64_t)event->phase << PHASE_FIELD |
                   (uint64_t)(PEEK(&block->rounds[first / 32]) & ROUND_MASK) << ROUND_FIELD | use << WARP_USES_FIELD |
                   use << BLOCK_USES_FIELD | first;
    uint32_t shift = (uint32_t)screen->shift, count = ((event->size - 1) >> shift) + 1;
    bool clashes = false;
    EACH_EVENT_LANE (lane, event) {
        if (event->faulty >> lane & 1) continue;
        uint64_t *cell = &cells[(event->place + event_offset(event, lane)) >> shift];
        for (uint32_t i = 0; i < count; i++) {
            uint64_t word = use_cell(cell + i, own + lane);
            clashes |= uses_clash(word >> BLOCK_USES_FIELD) || uses_clash(word >> WARP_USES_FIELD);
        }
    }
    if (!clashes) return;
    atomic_raise64(&block->fired, 1);
    bitmap_add((uint32_t *)((uint8_t *)screen + screen->suspects_start), event->block);
}

PORTABLE void hear(const Event *event)
{
    SharedScreenBlock *block = (SharedScreenBlock *)event->block_state;
    uint32_t first = event->first_thread - event->block * event->block_threads;
    if (event->kind == EVENT_ACCESS) {
        hear_access(event, block, first);
        return;
    }
    uint32_t whole_warp = UINT32_MAX >> (32 - MIN(event->block_threads - first, 32));
    if (event->orders_memory && event->lanes == whole_warp && event_leads(event) &&
        event_members(event, 0) == UINT32_MAX)
        block->rounds[first / 32]++;
}

#ifndef __CUDACC__

#include "cuda/checks/order_shared.h"

static uint64_t suspects_start(const Kernel *kernel)
{
    return sizeof(SharedScreen) + kernel->instruction_count * sizeof(OrderSite);
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    uint64_t bytes = launch_placed_bytes(launch, SPACE_SHARED);
    if (!bytes || dim3_volume(launch->block) == 1) return false;
    OrderSurvey survey = order_survey_make(launch->kernel, false);
    order_survey_release(&survey);
    needs->events =
        (EventFilter){.spaces = 1U << SPACE_SHARED, .kinds = survey.warp_barriers ? 1U << EVENT_WARP_PASS : 0};
    needs->block_bytes = sizeof(SharedScreenBlock) + ((bytes >> survey.shared_shift) + 1) * sizeof(uint64_t);
    needs->launch_bytes = suspects_start(launch->kernel) + bitmap_words(dim3_volume(launch->grid)) * sizeof(uint32_t);
    return survey.writes_shared;
}

static void prepare(const Launch *launch, void *launch_state)
{
    SharedScreen *screen = launch_state;
    OrderSurvey survey = order_survey_make(launch->kernel, false);
    *screen = (SharedScreen){survey.shared_shift, suspects_start(launch->kernel)};
    memcpy(screen + 1, survey.sites, launch->kernel->instruction_count * sizeof(OrderSite));
    order_survey_release(&survey);
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const SharedScreen *screen = outcome->launch_state;
    const uint32_t *suspects = (const uint32_t *)((const uint8_t *)screen + screen->suspects_start);
    // Where a launch was stopped, how far the other blocks got depends on timing.
    if (!trace_is_complete(outcome->trace)) return true;
    uint32_t *spread = outcome->classes ? block_classes_spread(outcome->classes, suspects) : NULL;
    g_autoptr(GArray) blocks = blocks_in_bitmap(spread ? spread : suspects, dim3_volume(outcome->launch->grid));
    g_free(spread);
    return !blocks->len || order_shared_judge(outcome, &g_array_index(blocks, uint32_t, 0), blocks->len, findings);
}

#endif

DEFINE_CHECK(shared_race, hear, .stage = CHECK_BY_COURSE, .wanted = wanted, .prepare = prepare, .conclude = conclude);
