// Each byte remembers who last read it while it was unset. A write that follows in the same phase, by another thread,
// races with that read unless they share a warp and a __syncwarp() came between. Such a byte counts as set: the mistake
// is the race, and whether the read came first is chance. Volatile accesses of one warp are taken in the order they
// ran, which is what code that makes them relies on.
#include "cuda/checks/unset_survey.h"

#include "cuda/checks/taint.h"

typedef struct {
    uint32_t phase, warp_syncs; // at the latest unset read
    uint16_t reader;
    bool written : 1, read_unset : 1, raced : 1;
    bool many_warps : 1, many_lanes : 1, all_volatile : 1; // of the reads in that phase, and since that __syncwarp()
} SurveyedByte;

typedef struct {
    ByteTable bytes;
    uint32_t warp_syncs[1024 / WARP_SIZE];
    uint32_t first_arrivals;
    bool read_unset;
} SurveyedBlock;

typedef struct {
    const CheckOutcome *outcome;
    const UnsetSuspicion *suspicion;
    UnsetSurvey *surveys;
} SurveyRun;

uint32_t unset_at_start(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, const Event *access,
                        uint32_t lane)
{
    if (access->faulty >> lane & 1) return 0; // a read of a line's padding is reported as that
    uint32_t bytes = (uint32_t)low_bits(access->size);
    return access->window ? bytes & suspicion->unset_bytes(outcome, access, lane) : bytes;
}

uint64_t unset_origin_of(uint64_t address)
{
    return window_of(address) ? window_address(window_of(address))
                              : small_window_address((uint32_t)address >> SMALL_WINDOW_BITS);
}

static void note_read(SurveyedByte *byte, SurveyedByte now)
{
    bool same_phase = byte->read_unset && byte->phase == now.phase;
    now.many_warps = same_phase && (byte->many_warps || byte->reader / WARP_SIZE != now.reader / WARP_SIZE);
    if (same_phase && byte->warp_syncs == now.warp_syncs) {
        now.many_lanes = byte->many_lanes || byte->reader != now.reader;
        now.all_volatile = now.all_volatile && byte->all_volatile;
    }
    now.read_unset = true;
    *byte = now;
}

static bool races_with_read(const SurveyedByte *byte, SurveyedByte now)
{
    if (!byte->read_unset || byte->phase != now.phase) return false;
    if (byte->many_warps || byte->reader / WARP_SIZE != now.reader / WARP_SIZE) return true;
    return (byte->many_lanes || byte->reader != now.reader) && byte->warp_syncs == now.warp_syncs &&
           !(byte->all_volatile && now.all_volatile);
}

static void note_access(const SurveyRun *run, SurveyedBlock *block, const Event *event)
{
    const Instruction *at = &run->outcome->launch->kernel->instructions[event->instruction];
    bool overwrites = access_overwrites(at);
    SurveyedByte now = {.phase = event->phase,
                        .warp_syncs = block->warp_syncs[event_thread_in_block(event, 0) / WARP_SIZE],
                        .all_volatile = instruction_has_modifier(at, MOD_VOLATILE)};
    EACH_EVENT_LANE (lane, event) {
        uint32_t unset = unset_at_start(run->outcome, run->suspicion, event, lane);
        if (!unset) continue;
        now.reader = (uint16_t)event_thread_in_block(event, lane);
        SurveyedByte *byte = byte_table_at(&block->bytes, byte_key_of_access(event, lane));
        for (; unset; unset >>= 1, byte++) {
            if (!(unset & 1)) continue;
            bool races = overwrites && races_with_read(byte, now);
            if (at->role != ROLE_STORE && !byte->written) {
                note_read(byte, now);
                block->read_unset = true;
            }
            if (races) byte->raced = true;
            if (overwrites) byte->written = true;
        }
    }
}

static UnsetHole *hole_in(GArray *holes, uint64_t origin)
{
    for (guint i = 0; i < holes->len; i++)
        if (g_array_index(holes, UnsetHole, i).origin == origin) return &g_array_index(holes, UnsetHole, i);
    g_array_append_vals(holes, &(UnsetHole){.origin = origin, .first = UINT64_MAX}, 1);
    return &g_array_index(holes, UnsetHole, holes->len - 1);
}

static void sum_up_page(void *key, void *page, void *context)
{
    UnsetSurvey *survey = context;
    const SurveyedByte *bytes = page;
    uint64_t address = byte_key_address(GPOINTER_TO_SIZE(key));
    UnsetHole *hole = hole_in(survey->holes, unset_origin_of(address));
    for (uint32_t i = 0; i < BYTE_TABLE_PAGE; i++) {
        if (bytes[i].raced) {
            if (!survey->races.pages) survey->races = byte_table_new(1);
            *(uint8_t *)byte_table_at(&survey->races, GPOINTER_TO_SIZE(key) + i) = true;
        } else if (bytes[i].read_unset) {
            hole->bytes++;
            hole->first = MIN(hole->first, address + i - hole->origin);
            hole->last = MAX(hole->last, address + i - hole->origin);
        } else if (bytes[i].written) {
            hole->partly_filled = true;
        }
    }
}

static void sum_up(const SurveyedBlock *block, uint32_t block_threads, UnsetSurvey *survey)
{
    survey->holes = g_array_new(FALSE, FALSE, sizeof(UnsetHole));
    survey->absent_threads = block->first_arrivals ? block_threads - MIN(block->first_arrivals, block_threads) : 0;
    g_hash_table_foreach(block->bytes.pages, sum_up_page, survey);
    for (guint i = survey->holes->len; i-- > 0;)
        if (!g_array_index(survey->holes, UnsetHole, i).bytes) g_array_remove_index_fast(survey->holes, i);
    if (!survey->holes->len) unset_survey_clear(survey);
}

static bool hear(const Event *event)
{
    const SurveyRun *run = event->launch_state;
    SurveyedBlock *block = event->block_state;
    switch (event->kind) {
    case EVENT_ACCESS: note_access(run, block, event); break;
    case EVENT_WARP_PASS: block->warp_syncs[event_thread_in_block(event, 0) / WARP_SIZE] += event->orders_memory; break;
    case EVENT_BARRIER_ARRIVE:
        if (!event->phase && !event->barrier_threads)
            block->first_arrivals += (uint32_t)__builtin_popcount(event->lanes);
        break;
    case EVENT_BLOCK_START: block->bytes = byte_table_new(sizeof(SurveyedByte)); break;
    case EVENT_BLOCK_END:
        if (block->read_unset) sum_up(block, event->block_threads, &run->surveys[event->block_slot]);
        byte_table_clear(&block->bytes);
        break;
    default: break;
    }
    return true;
}

bool unset_survey(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, Replay replay, UnsetSurvey *surveys)
{
    replay.hear = hear;
    replay.events = (EventFilter){.buffers = suspicion->buffers,
                                  .spaces = suspicion->spaces,
                                  .kinds = 1U << EVENT_WARP_PASS | 1U << EVENT_BARRIER_ARRIVE |
                                           1U << EVENT_BLOCK_START | 1U << EVENT_BLOCK_END};
    replay.state = &(SurveyRun){outcome, suspicion, surveys};
    replay.block_bytes = sizeof(SurveyedBlock);
    return outcome_replay(outcome, &replay);
}

void unset_survey_clear(UnsetSurvey *survey)
{
    if (survey->holes) g_array_unref(survey->holes);
    byte_table_clear(&survey->races);
    *survey = (UnsetSurvey){0};
}
