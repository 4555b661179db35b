// The suspects are taken in ranges of block numbers. A survey finds those that do read unset bytes, and the follower
// then sees where the values go. Once the blocks that were found wrong have cost enough, the rest are left: they could
// add only to the marks. Neither the ranges nor that cost depend on which innocent blocks a back end happened to
// suspect, so both give the same findings.
//
// Correct code may read and drop unset values in every block. So where blocks are sorted by their course, the first of
// a class is followed first, assuming the worst of every value that can differ in the others. If nothing is reached
// even so, the whole class is let off.
#include "cuda/checks/unset_inquest.h"

#include "cuda/checks/unset_finding.h"
#include "cuda/trace/bitmap.h"

enum { FIRST_RANGE_THREADS = 1 << 12, LAST_RANGE_THREADS = 1 << 20, ENOUGH_STEPS = 1 << 20, MOST_FINDINGS = 4 };
enum { MOST_STEPS = 1 << 27 }; // about ten seconds of one core

typedef enum { CLASS_UNTRIED, CLASS_INNOCENT, CLASS_DOUBTFUL } ClassStanding;

typedef struct {
    const CheckOutcome *outcome;
    const UnsetSuspicion *suspicion;
    GArray *uses; // of UnsetUse: the gravest and first for each origin
    uint64_t wrong_blocks, wrong_steps, steps;
    uint8_t *standings; // a ClassStanding for each; NULL where classes tell nothing
    bool stopped;       // a block waited for one that was left out

    // By block_slot, for the range in hand.
    UnsetSurvey *surveys;
    GArray **block_uses;
    bool *doubtful; // only while blocks stand for their classes
} Inquest;

static uint32_t source_bytes(void *context, const Event *access, uint32_t lane, uint32_t unwritten)
{
    const Inquest *inquest = context;
    UnsetSurvey *survey = &inquest->surveys[access->block_slot];
    if (!unwritten || !survey->holes) return 0;
    uint32_t bytes = unwritten & unset_at_start(inquest->outcome, inquest->suspicion, access, lane);
    if (!bytes || !survey->races.pages) return bytes;
    const uint8_t *raced = byte_table_at(&survey->races, byte_key_of_access(access, lane));
    for (uint32_t i = 0; i < access->size; i++) bytes &= ~((uint32_t)raced[i] << i);
    return bytes;
}

static void keep_use(GArray *uses, const UnsetUse *use)
{
    for (guint i = 0; i < uses->len; i++) {
        UnsetUse *kept = &g_array_index(uses, UnsetUse, i);
        if (kept->hole.origin != use->hole.origin) continue;
        if (taint_sink_comes_before(&use->sink, &kept->sink)) *kept = *use;
        return;
    }
    g_array_append_vals(uses, use, 1);
}

static void note_use(const Inquest *inquest, const UnsetUse *use)
{
    const TaintSink *sink = &use->sink;
    if (inquest->doubtful) {
        inquest->doubtful[sink->block_slot] = true;
        return;
    }
    GArray **uses = &inquest->block_uses[sink->block_slot];
    if (!*uses) *uses = g_array_new(FALSE, FALSE, sizeof(UnsetUse));
    keep_use(*uses, use);
    outcome_mark(inquest->outcome, sink->buffer, FLAW_FROM_UNSET, sink->offset, sink->size);
}

static void reached(void *context, const TaintSink *sink)
{
    const Inquest *inquest = context;
    const UnsetSurvey *survey = &inquest->surveys[sink->block_slot];
    if (inquest->suspicion->registers) note_use(inquest, &(UnsetUse){.sink = *sink});
    for (guint i = 0; survey->holes && i < survey->holes->len; i++) {
        const UnsetHole *hole = &g_array_index(survey->holes, UnsetHole, i);
        if (hole->origin == unset_origin_of(sink->taint.address))
            note_use(inquest, &(UnsetUse){*sink, *hole, survey->absent_threads});
    }
}

static bool follow(Inquest *inquest, const uint32_t *blocks, size_t count, bool in_order)
{
    const CheckOutcome *outcome = inquest->outcome;
    uint64_t *steps = g_new0(uint64_t, count);
    inquest->block_uses = g_new0(GArray *, count);
    bool done = taint_follow(outcome, &(TaintQuery){.buffers = inquest->suspicion->buffers,
                                                    .spaces = inquest->suspicion->spaces,
                                                    .source_bytes = source_bytes,
                                                    .reached = reached,
                                                    .context = inquest,
                                                    .blocks = blocks,
                                                    .block_count = count,
                                                    .in_order = in_order,
                                                    .steps = steps,
                                                    .most_steps = MOST_STEPS,
                                                    .registers = inquest->suspicion->registers,
                                                    .varying = inquest->doubtful ? outcome->course->varying : NULL,
                                                    .unsure = inquest->doubtful});
    for (size_t slot = 0; slot < count; slot++) {
        GArray *uses = inquest->block_uses[slot];
        inquest->steps += steps[slot];
        if (inquest->doubtful && inquest->doubtful[slot])
            inquest->standings[outcome->classes->class_of[blocks[slot]]] = CLASS_DOUBTFUL;
        if (!uses) continue;
        inquest->wrong_blocks++;
        inquest->wrong_steps += steps[slot];
        for (guint i = 0; i < uses->len; i++) keep_use(inquest->uses, &g_array_index(uses, UnsetUse, i));
        g_array_unref(uses);
    }
    g_free(inquest->block_uses);
    g_free(steps);
    return done;
}

// With `together` the blocks wait for each other, so all of them run both times.
static bool examine(Inquest *inquest, uint32_t *blocks, size_t count, bool together)
{
    UnsetSurvey *surveys = inquest->surveys = g_new0(UnsetSurvey, count);
    Replay replay = {.blocks = blocks, .block_count = count, .in_order = together, .stopped = &inquest->stopped};
    bool done = unset_survey(inquest->outcome, inquest->suspicion, replay, surveys), any = false;
    size_t kept = 0;
    for (size_t slot = 0; slot < count; slot++) {
        bool reads_unset = surveys[slot].holes || inquest->suspicion->registers;
        any |= reads_unset;
        if (!together && !reads_unset) continue;
        blocks[kept] = blocks[slot];
        surveys[kept++] = surveys[slot];
    }
    if (done && any && !inquest->stopped) done = follow(inquest, blocks, kept, together);
    for (size_t slot = 0; slot < kept; slot++) unset_survey_clear(&surveys[slot]);
    g_free(surveys);
    return done;
}

// Any block can stand for its class, so each is tried on its first suspect. Leaves in `blocks` those not let off.
static bool try_classes(Inquest *inquest, GArray *blocks)
{
    const BlockClasses *classes = inquest->outcome->classes;
    uint32_t *suspects = (uint32_t *)blocks->data, *tried = g_new(uint32_t, blocks->len), count = 0;
    for (guint i = 0; i < blocks->len; i++) {
        uint32_t number = classes->class_of[suspects[i]];
        if (inquest->standings[number] != CLASS_UNTRIED || classes->sizes[number] == 1) continue;
        inquest->standings[number] = CLASS_INNOCENT;
        tried[count++] = suspects[i];
    }
    inquest->doubtful = g_new0(bool, count);
    bool done = !count || examine(inquest, tried, count, false);
    g_free(inquest->doubtful);
    inquest->doubtful = NULL;
    g_free(tried);

    guint kept = 0;
    for (guint i = 0; i < blocks->len; i++)
        if (inquest->standings[classes->class_of[suspects[i]]] != CLASS_INNOCENT) suspects[kept++] = suspects[i];
    g_array_set_size(blocks, kept);
    return done;
}

static bool examine_range(Inquest *inquest, uint64_t first, uint64_t end, bool together)
{
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t block = (uint32_t)first; block < end; block++)
        if (together || (bitmap_has(inquest->suspicion->blocks, block) && outcome_has_run(inquest->outcome, block)))
            g_array_append_val(blocks, block);
    inquest->stopped = false;
    if (inquest->standings && !together && !try_classes(inquest, blocks)) return false;
    return !blocks->len || inquest->stopped || examine(inquest, (uint32_t *)blocks->data, blocks->len, together);
}

static int compare_uses(const void *left, const void *right)
{
    const TaintSink *a = &((const UnsetUse *)left)->sink, *b = &((const UnsetUse *)right)->sink;
    return taint_sink_comes_before(b, a) - taint_sink_comes_before(a, b);
}

bool unset_inquire(const CheckOutcome *outcome, const UnsetSuspicion *suspicion, GArray *findings)
{
    uint64_t blocks = dim3_volume(outcome->launch->grid), next = 0;
    uint32_t any = 0;
    for (uint64_t word = 0; word < bitmap_words(blocks); word++) any |= suspicion->blocks[word];
    if (!any || !trace_is_complete(outcome->trace)) return true;

    Inquest inquest = {.outcome = outcome, .suspicion = suspicion, .uses = g_array_new(FALSE, FALSE, sizeof(UnsetUse))};
    if (outcome->classes && !suspicion->buffers) inquest.standings = g_new0(uint8_t, outcome->classes->count);
    uint64_t block_threads = (uint64_t)launch_warps_per_block(outcome->launch) * WARP_SIZE;
    uint64_t enough = outcome_wants_flaws(outcome) ? ENOUGH_STEPS : 1;
    bool done = true;
    for (uint64_t threads = FIRST_RANGE_THREADS;
         done && next < blocks && inquest.wrong_steps < enough && inquest.steps < MOST_STEPS;
         threads = MIN(2 * threads, LAST_RANGE_THREADS)) {
        uint64_t end = MIN(next + threads / block_threads, blocks);
        done = examine_range(&inquest, next, end, false);
        if (done && inquest.stopped) {
            inquest.wrong_blocks = 0;
            end = blocks;
            done = examine_range(&inquest, 0, end, true);
        }
        next = end;
    }
    outcome->trace->followed_steps += inquest.steps;
    g_array_sort(inquest.uses, compare_uses);
    for (guint i = 0; done && i < MIN(inquest.uses->len, MOST_FINDINGS); i++) {
        const UnsetUse *use = &g_array_index(inquest.uses, UnsetUse, i);
        Finding finding = suspicion->registers ? unset_register_finding(outcome->launch, &use->sink)
                                               : unset_finding(outcome->launch, use);
        if (inquest.uses->len == 1) unset_add_reach(&finding, outcome, &use->sink, inquest.wrong_blocks, next);
        g_array_append_val(findings, finding);
    }
    if (!inquest.uses->len && (inquest.stopped || inquest.steps >= MOST_STEPS))
        outcome_undecided(KIND_UNINITIALISED, SPACE_GLOBAL, findings);
    g_array_unref(inquest.uses);
    g_free(inquest.standings);
    return done;
}
