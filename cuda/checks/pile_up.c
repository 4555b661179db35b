#include "cuda/checks/pile_up.h"

#include "cuda/base/intern.h"
#include "cuda/checks/order_sites.h"
#include "cuda/checks/repeated_walk.h"
#include "cuda/checks/replay.h"

// Over all of a launch's threads. So many stores to contested cells take a core some seconds.
#define AFFORDABLE_CLASHES (1ULL << 28)
#define AFFORDABLE_STEPS (8 * AFFORDABLE_CLASHES)

// Of one thread, or of one warp's requests.
enum {
    LEAST_STEP_LIMIT = 1 << 12,
    REPLAYED_STEPS = 1 << 24,
    FEWEST_CLASHES = 1 << 8,
    MOST_CLASHES = 1 << 16,
    MOST_SOUND_REQUESTS = 1 << 14,
};

static bool stores_in_a_loop(const Kernel *kernel)
{
    uint32_t after_store = 0;
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        if (at->role == ROLE_STORE && at->space <= SPACE_GLOBAL) after_store = i + 1;
        if (at->role == ROLE_BRANCH && at->target < after_store) return true;
    }
    return false;
}

// Then a lock may order the stores, which only the whole launch can show.
static bool has_fences(const Kernel *kernel)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at->opcode == OPCODE_MEMBAR || at->opcode == OPCODE_FENCE ||
            (instruction_is_access(at) && order_releases(at)))
            return true;
    return false;
}

uint64_t pile_up_step_limit(const Launch *launch)
{
    uint64_t limit = launch_step_limit(launch);
    if (launch->step_limit || has_fences(launch->kernel)) return limit;
    Repetition repetition = repetition_of(launch->kernel);
    if (repetition == REPEATS_SUMS) return LEAST_STEP_LIMIT;
    if (!repetition && !stores_in_a_loop(launch->kernel)) return limit;
    return MIN(limit, MAX(AFFORDABLE_STEPS / launch_threads(launch), LEAST_STEP_LIMIT));
}

// A request clashes where most of its lanes store to what another thread has stored to, with nothing between that
// could order the two.
typedef struct {
    const OrderSite *sites;
    GHashTable *writers; // by address: the first thread to store there since the last barrier, plus one
    GHashTable *earlier; // the same for the block before, which no barrier orders; may be NULL
    uint64_t wanted;     // clashes of one warp
    uint64_t clashes[1024 / WARP_SIZE], sound_requests;
    PileUpExtent extent;
    // Of the first clash.
    uint32_t instruction, buffer, thread, rival;
    uint64_t offset;
} ClashCount;

// Gives the thread that stored there before, plus one, or 0 if there was no other.
static uint32_t note_writer(ClashCount *count, uint64_t address, uint32_t thread)
{
    void *key = GSIZE_TO_POINTER(address);
    uint32_t first = count->earlier ? GPOINTER_TO_UINT(g_hash_table_lookup(count->earlier, key)) : 0;
    if (!first) first = GPOINTER_TO_UINT(g_hash_table_lookup(count->writers, key));
    if (!first) g_hash_table_insert(count->writers, key, GUINT_TO_POINTER(thread + 1));
    return first == thread + 1 ? 0 : first;
}

static bool has_one_address(const Event *event)
{
    EACH_EVENT_LANE (lane, event)
        if (event_offset(event, lane) != event_offset(event, lowest_bit(event->lanes))) return false;
    return true;
}

static bool hear(const Event *event)
{
    ClashCount *count = event->launch_state;
    if (event->kind != EVENT_ACCESS) g_hash_table_remove_all(count->writers);
    if (event->kind != EVENT_ACCESS || event->access != ACCESS_STORE) return true;

    uint32_t clashing = 0, rivals[WARP_SIZE];
    EACH_EVENT_LANE (lane, event) {
        rivals[lane] = note_writer(count, event->origin + event_offset(event, lane), event->first_thread + lane);
        clashing |= (uint32_t)(rivals[lane] && event_fault(event, lane) == FAULT_NONE) << lane;
    }
    // Threads may share a flag, as in a sieve. Only a long fill that they all make in step counts.
    bool is_flag = count->sites[event->instruction].constant;
    if (2 * __builtin_popcount(clashing) < __builtin_popcount(event->lanes) || (is_flag && !has_one_address(event)))
        return ++count->sound_requests < MOST_SOUND_REQUESTS;

    if (count->extent == PILE_UP_NONE) {
        uint32_t lane = lowest_bit(clashing);
        count->instruction = event->instruction;
        count->buffer = event->window->buffer;
        count->thread = event->first_thread + lane;
        count->rival = rivals[lane] - 1;
        count->offset = event_offset(event, lane);
    }
    uint64_t clashes = ++count->clashes[event->first_thread % event->block_threads / WARP_SIZE];
    count->extent = clashes >= (is_flag ? MOST_CLASHES : count->wanted) ? PILE_UP_FOUND : PILE_UP_SMALL;
    return count->extent != PILE_UP_FOUND;
}

static bool count_clashes(Replayer *replayer, uint32_t block, ClashCount *count, Error *error)
{
    Replay replay = {
        .hear = hear,
        .events = {.buffers = (1U << LIMIT_BUFFERS) - 1, .kinds = 1U << EVENT_BARRIER_ARRIVE | 1U << EVENT_WARP_ARRIVE},
        .state = count,
        .blocks = &block,
        .block_count = 1};
    return replayer_run(replayer, &replay, error);
}

static Finding describe(const Launch *launch, const ClashCount *count)
{
    const Buffer *buffer = &launch->buffers[count->buffer];
    Finding finding = {.kind = KIND_RUNAWAY,
                       .severity = SEVERITY_ERROR,
                       .buffer = intern_text(buffer->name),
                       .source = launch->kernel->instructions[count->instruction].source};
    finding.located = shape_position(&buffer->shape, (int64_t)count->offset, &finding.pixel);
    finding_add(&finding, PART_ALL, "pile-up", fact_name("buffer", buffer->name),
                fact_thread("thread", launch, count->thread), fact_thread("rival", launch, count->rival),
                fact_element("element", launch, buffer, (int64_t)count->offset), fact_count("stores", count->wanted),
                fact_count("threads", launch_threads(launch)),
                fact_number("steps", (int64_t)launch_step_limit(launch)));
    return finding;
}

// The second block decides: the first may be the only one at work, or the two may repeat each other.
static bool find_clashes(const Launch *launch, const Trace *trace, const atomic_bool *cancel, PileUp *pile_up,
                         Error *error)
{
    Launch bounded = *launch; // borrows what the launch holds
    bounded.step_limit = REPLAYED_STEPS;
    Replayer *replayer = replayer_open(&bounded, trace, cancel, error);
    if (!replayer) return false;
    OrderSurvey survey = order_survey_make(launch->kernel, true);
    uint64_t share = AFFORDABLE_CLASHES / launch_threads(launch);
    g_autoptr(GHashTable) of_first = g_hash_table_new(NULL, NULL), of_second = g_hash_table_new(NULL, NULL);
    ClashCount first = {survey.sites, of_first, .wanted = CLAMP(share, FEWEST_CLASHES, MOST_CLASHES)};
    ClashCount second = {survey.sites, of_second, of_first, .wanted = first.wanted};
    bool alone = dim3_volume(launch->grid) == 1;
    bool done = count_clashes(replayer, 0, &first, error) && (alone || count_clashes(replayer, 1, &second, error));
    pile_up->extent = alone ? first.extent : MAX(second.extent, MIN(first.extent, PILE_UP_SMALL));
    if (pile_up->extent == PILE_UP_FOUND)
        pile_up->finding = describe(launch, first.extent == PILE_UP_FOUND ? &first : &second);
    order_survey_release(&survey);
    replayer_close(replayer);
    return done;
}

bool pile_up_find(const Launch *launch, const Trace *trace, const atomic_bool *cancel, PileUp *pile_up, Error *error)
{
    bool may_clash = stores_in_a_loop(launch->kernel);
    if (may_clash && !find_clashes(launch, trace, cancel, pile_up, error)) return false;
    Repetition least = may_clash ? REPEATS_SUMS : REPEATS_STORES;
    return pile_up->extent == PILE_UP_FOUND || repetition_of(launch->kernel) < least ||
           repeated_walk_find(launch, trace, cancel, pile_up, error);
}
