// Screens for blocks that read a shared or local byte which nothing has set.
//
// A block keeps a bit for each such byte, which a write sets. A read that comes before every write to its byte finds
// the bit clear whatever order the warps run in. One that races with a write may do so too, and the closer look
// (unset_inquest.h) lets it off.
#include "cuda/checks/check.h"
#include "cuda/trace/bitmap.h"

// The launch's state, which the bitmap of suspect blocks follows.
typedef struct {
    uint32_t shared_bits, local_bits; // of a block and of a thread: multiples of 32
} UnsetSizes;

PORTABLE void set_block_bits(uint32_t *word, uint32_t bits)
{
#ifdef __CUDACC__
    atomicOr(word, bits);
#else
    *word |= bits; // one host thread runs the whole block
#endif
}

// A short cut for the commonest event on the CPU: a whole warp loads from a stretch of a tile that has no hole.
PORTABLE bool loads_only_set_bytes(const Event *event, const uint32_t *set)
{
    if (EVENT_LANES_HELD == 1 || event->access != ACCESS_LOAD || event->space != SMALL_SHARED ||
        event->lanes != UINT32_MAX || event->faulty)
        return false;
    uint32_t highest = 0, lowest = UINT32_MAX;
    for (uint32_t lane = 0; lane < EVENT_LANES_HELD; lane++) {
        highest = MAX(highest, event->words[lane]);
        lowest = MIN(lowest, event->words[lane]);
    }
    uint64_t start = event->place + event->start;
    uint64_t word = (start + lowest) / 32, last = (start + highest + event->size - 1) / 32;
    while (word < last && set[word] == UINT32_MAX) word++;
    return set[word] == UINT32_MAX;
}

PORTABLE void hear(const Event *event)
{
    UnsetSizes *sizes = (UnsetSizes *)event->launch_state;
    uint32_t *set = (uint32_t *)event->block_state, missing = 0;
    if (loads_only_set_bytes(event, set)) return;
    uint64_t first = event->place, stride = 0;
    if (event->space == SMALL_LOCAL) {
        stride = sizes->local_bits;
        first += sizes->shared_bits + (event->first_thread - event->block * event->block_threads) * stride;
    }
    EACH_EVENT_LANE (lane, event) {
        if (event->faulty >> lane & 1) continue;
        // A variable's place is aligned to 16 bytes only, so the widest accesses go in halves.
        for (uint32_t done = 0; done < event->size; done += 16) {
            uint64_t byte = first + lane * stride + event_offset(event, lane) + done;
            uint32_t bits = bitmap_span(byte, MIN(event->size, 16));
            if (event->access != ACCESS_STORE) missing |= bits & ~PEEK(&set[byte / 32]);
            if (event->access != ACCESS_LOAD) set_block_bits(&set[byte / 32], bits);
        }
    }
    if (missing) bitmap_add((uint32_t *)(sizes + 1), event->block);
}

#ifndef __CUDACC__
#include "cuda/checks/unset_inquest.h"

// The bytes of a space that the kernel may read.
static uint32_t readable_bytes(const Launch *launch, Space space)
{
    const Kernel *kernel = launch->kernel;
    bool reads = false;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        reads |=
            (at->role == ROLE_LOAD || at->role == ROLE_ATOMIC) && (at->space == space || at->space == SPACE_GENERIC);
    return reads ? (uint32_t)round_up(launch_placed_bytes(launch, space), 32) : 0;
}

static UnsetSizes sizes_of(const Launch *launch)
{
    return (UnsetSizes){readable_bytes(launch, SPACE_SHARED), readable_bytes(launch, SPACE_LOCAL)};
}

static uint32_t spaces_of(UnsetSizes sizes)
{
    return (sizes.shared_bits ? 1U << SPACE_SHARED : 0) | (sizes.local_bits ? 1U << SPACE_LOCAL : 0);
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    UnsetSizes sizes = sizes_of(launch);
    needs->events.spaces = spaces_of(sizes);
    needs->launch_bytes = sizeof sizes + bitmap_words(dim3_volume(launch->grid)) * sizeof(uint32_t);
    needs->block_bytes = (sizes.shared_bits + dim3_volume(launch->block) * sizes.local_bits) / 8;
    return needs->events.spaces != 0;
}

static void prepare(const Launch *launch, void *launch_state)
{
    *(UnsetSizes *)launch_state = sizes_of(launch);
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const UnsetSizes *sizes = outcome->launch_state;
    const uint32_t *suspects = (const uint32_t *)(sizes + 1);
    uint32_t *spread = outcome->classes ? block_classes_spread(outcome->classes, suspects) : NULL;
    UnsetSuspicion suspicion = {.blocks = spread ? spread : suspects, .spaces = spaces_of(*sizes)};
    bool done = unset_inquire(outcome, &suspicion, findings);
    g_free(spread);
    return done;
}
#endif

DEFINE_CHECK(unset, hear, .stage = CHECK_BY_COURSE, .wanted = wanted, .prepare = prepare, .conclude = conclude);
