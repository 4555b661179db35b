// Finds an index of a kernel in Python that is outside its own axis, though the address stays inside the array.
//
// Every index passes through a few instructions that compare it with its axis (cuda/ptx/remarks.h). The compiler may
// run those before the test that guards the access, so they are only the screen. A replay then follows such an index
// to an access. A load counts only if its value reaches a buffer, since right code may read ahead and drop it.
#include "cuda/checks/check.h"
#include "cuda/trace/bitmap.h"

// The launch's state has a bit for each block.
PORTABLE void hear(const Event *event)
{
    EACH_EVENT_LANE (lane, event)
        if (event_value(event, lane)) bitmap_add((uint32_t *)event->launch_state, event->block);
}

#ifndef __CUDACC__
#include "cuda/base/intern.h"
#include "cuda/checks/explained.h"
#include "cuda/checks/taint.h"
#include "cuda/ptx/remarks.h"

enum { BLOCKS_AT_A_TIME = 16 };
enum { COMPARING, NAMING, PASSING, MARK_LENGTH }; // the instructions of a mark

static bool starts_mark(const Kernel *kernel, uint32_t at)
{
    const Instruction *mark = &kernel->instructions[at];
    return at + MARK_LENGTH < kernel->instruction_count && mark->opcode == OPCODE_SETP &&
           instruction_has_modifier(mark, MOD_HS) && mark[NAMING].opcode == OPCODE_SELP &&
           mark[PASSING].opcode == OPCODE_MOV;
}

static uint32_t list_marks(const Kernel *kernel, Watch watches[MOST_WATCHES])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < kernel->instruction_count && count < MOST_WATCHES; i++)
        if (starts_mark(kernel, i))
            watches[count++] = (Watch){i + NAMING, kernel->instructions[i].operands[0].index, .telling = 1};
    return count;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    if (launch->kernel->language != LANGUAGE_PYTHON || launch->kernel->of_library) return false;
    needs->watch_count = list_marks(launch->kernel, needs->watches);
    needs->launch_bytes = bitmap_words(dim3_volume(launch->grid)) * sizeof(uint32_t);
    return needs->watch_count > 0;
}

typedef struct {
    int64_t index, length;
    uint64_t number; // of its mark
} StrayIndex;

typedef struct {
    uint64_t address;
    uint32_t instruction, thread;
} StrayKey;

typedef struct {
    StrayKey key;
    StrayIndex from;
} StrayAccess;

// Of some blocks, which run in turn. A block's state has a word for each register of each thread: 0, or one more than
// the place in `indexes` of the index that its value comes of.
typedef struct {
    const Launch *launch;
    GArray *indexes;
    GHashTable *accesses;
    const StrayAccess **firsts; // by instruction
    atomic_bool *matters;       // likewise
} AxisSurvey;

static guint hash_key(const void *data)
{
    const StrayKey *key = data;
    return (guint)key->address * 31 + key->instruction * 8191 + key->thread;
}

static gboolean keys_equal(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(StrayKey)) == 0;
}

static StrayKey key_of(const Event *event, uint32_t lane)
{
    const Instruction *access = &event->kernel->instructions[event->instruction];
    return (StrayKey){event_operand(event, &access->base, TYPE_U64, lane) + access->offset, event->instruction,
                      event->first_thread + lane};
}

static const Variable *variable_at(const Kernel *kernel, uint64_t address)
{
    for (const Variable *at = kernel->variables; at < kernel->variables + kernel->variable_count; at++)
        if (address - at->address < at->size || (at->dynamic && (address - at->address) >> SMALL_WINDOW_BITS == 0))
            return at;
    return NULL;
}

static uint32_t origin_of(const uint32_t *origins, const Operand *operand)
{
    return operand->kind == OPERAND_REGISTER ? origins[operand->index] : 0;
}

static uint32_t origin_of_result(AxisSurvey *survey, const Event *step, uint32_t lane, const uint32_t *origins)
{
    const Instruction *at = &step->kernel->instructions[step->instruction];
    if (step->instruction >= PASSING && starts_mark(step->kernel, step->instruction - PASSING)) {
        const Instruction *mark = at - PASSING;
        StrayIndex stray = {(int64_t)event_operand(step, &mark->operands[1], TYPE_U64, lane),
                            (int64_t)event_operand(step, &mark->operands[2], TYPE_U64, lane),
                            mark[NAMING].operands[1].bits};
        if (!event_operand(step, &mark->operands[0], TYPE_PRED, lane)) return 0;
        return g_array_append_val(survey->indexes, stray)->len;
    }
    if (at->opcode == OPCODE_SELP)
        return origin_of(origins, &at->operands[event_operand(step, &at->operands[3], TYPE_PRED, lane) ? 1 : 2]);
    uint32_t origin = 0;
    for (uint32_t i = 1; i < at->operand_count && at->role == ROLE_COMPUTE; i++)
        origin = MAX(origin, origin_of(origins, &at->operands[i]));
    return origin;
}

static void note_access(AxisSurvey *survey, const Event *step, uint32_t lane, uint32_t origin)
{
    StrayAccess found = {key_of(step, lane), g_array_index(survey->indexes, StrayIndex, origin - 1)};
    const Variable *variable = variable_at(step->kernel, found.key.address);
    if (!variable && launch_buffer_at(survey->launch, found.key.address) == NO_BUFFER) return;
    if (g_hash_table_contains(survey->accesses, &found)) return;
    StrayAccess *kept = g_memdup2(&found, sizeof found);
    g_hash_table_add(survey->accesses, kept);
    const StrayAccess **first = &survey->firsts[step->instruction];
    if (!*first || found.key.thread < (*first)->key.thread) *first = kept;
    bool is_followed = step->kernel->instructions[step->instruction].role == ROLE_LOAD &&
                       (!variable || variable->space != SPACE_CONST);
    if (!is_followed) survey->matters[step->instruction] = true;
}

static bool follow_indexes(const Event *step)
{
    if (step->kind != EVENT_STEP) return true;
    const Instruction *at = &step->kernel->instructions[step->instruction];
    const Operand *result = instruction_result(at);
    EACH_EVENT_LANE (lane, step) {
        size_t member = step->first_thread + lane - step->block * step->block_threads;
        uint32_t *origins = (uint32_t *)step->block_state + member * step->kernel->register_count;
        if (instruction_is_access(at) && origin_of(origins, &at->base))
            note_access(step->launch_state, step, lane, origin_of(origins, &at->base));
        uint32_t origin = result ? origin_of_result(step->launch_state, step, lane, origins) : 0;
        for (uint32_t i = 0; result && i < operand_item_count(result); i++)
            if (operand_item(result, i)->kind == OPERAND_REGISTER) origins[operand_item(result, i)->index] = origin;
    }
    return true;
}

static uint32_t source_bytes(void *context, const Event *load, uint32_t lane, uint32_t unwritten)
{
    (void)unwritten;
    StrayKey key = key_of(load, lane);
    return g_hash_table_contains(((AxisSurvey *)context)->accesses, &key) ? (uint32_t)low_bits(load->size) : 0;
}

static void reached(void *context, const TaintSink *sink)
{
    if (sink->taint.grade != TAINT_TIMES_ZERO) ((AxisSurvey *)context)->matters[sink->taint.load] = true;
}

static const StrayAccess *first_that_matters(const AxisSurvey *survey)
{
    for (uint32_t i = 0; i < survey->launch->kernel->instruction_count; i++)
        if (survey->matters[i]) return survey->firsts[i];
    return NULL;
}

static bool survey_blocks(const CheckOutcome *outcome, AxisSurvey *survey, const uint32_t *blocks, size_t count)
{
    const Launch *launch = outcome->launch;
    g_array_set_size(survey->indexes, 0);
    g_hash_table_remove_all(survey->accesses);
    memset((void *)survey->firsts, 0, launch->kernel->instruction_count * sizeof(void *));
    Replay replay = {follow_indexes,   {.kinds = 1U << EVENT_STEP},
                     survey,           dim3_volume(launch->block) * launch->kernel->register_count * sizeof(uint32_t),
                     .blocks = blocks, .block_count = count,
                     .in_order = true};
    if (!outcome_replay(outcome, &replay)) return false;
    TaintQuery query = {
        (2U << LIMIT_BUFFERS) - 1, 1U << SPACE_SHARED | 1U << SPACE_LOCAL, source_bytes, reached, survey, blocks,
        .block_count = count};
    return first_that_matters(survey) || !g_hash_table_size(survey->accesses) || taint_follow(outcome, &query);
}

static Finding describe(const Launch *launch, const StrayAccess *stray)
{
    const Instruction *at = &launch->kernel->instructions[stray->key.instruction];
    uint64_t address = stray->key.address;
    const Variable *variable = variable_at(launch->kernel, address);
    const Buffer *buffer = variable ? NULL : &launch->buffers[launch_buffer_at(launch, address)];
    Finding finding = {.kind = KIND_OUT_OF_BOUNDS,
                       .buffer = intern_text(variable ? variable->name : buffer->name),
                       .source = at->source,
                       .space = variable ? variable->space : SPACE_GLOBAL};
    finding.located = buffer && shape_position(&buffer->shape, window_offset(address), &finding.pixel);
    StrayIndex from = stray->from; // a negative index has had the length added
    uint32_t axis;
    g_autofree char *array = remark_subscript(launch->kernel->ptx, from.number, &axis);
    finding_add(&finding, PART_ALL, "outside-axis", fact_name("array", *array ? array : finding.buffer),
                fact_number("load", at->role == ROLE_LOAD), fact_thread("thread", launch, stray->key.thread),
                fact_number("index", from.index < 0 ? from.index - from.length : from.index), fact_number("axis", axis),
                fact_number("length", from.length), fact_number("named", buffer || variable->extents),
                variable ? fact_cell("place", variable, address - variable->address)
                         : fact_place("place", launch, buffer, window_offset(address)));
    return finding;
}

static bool note_threads(const Event *event)
{
    if (event->kind != EVENT_VALUE) return true;
    EACH_EVENT_LANE (lane, event)
        if (event_value(event, lane)) bitmap_add(event->launch_state, event->first_thread + lane);
    return true;
}

static bool mark_picture(const CheckOutcome *outcome, Replay replay)
{
    uint32_t *threads = replay.state = g_new0(uint32_t, bitmap_words(launch_threads(outcome->launch)));
    bool marked =
        outcome_replay(outcome, &replay) && outcome_mark_owned(outcome, FLAW_OVERRUN, (const uint8_t *)threads);
    g_free(threads);
    return marked;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    if (trace_has_stop_or_fault(outcome->trace)) return true;
    Watch watches[MOST_WATCHES];
    uint32_t watch_count = list_marks(launch->kernel, watches), instructions = launch->kernel->instruction_count;
    g_autoptr(GArray) picked = blocks_in_bitmap(outcome->launch_state, dim3_volume(launch->grid));
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(StrayIndex));
    g_autoptr(GHashTable) accesses = g_hash_table_new_full(hash_key, keys_equal, g_free, NULL);
    AxisSurvey survey = {launch, indexes, accesses, g_new0(const StrayAccess *, instructions),
                         g_new0(atomic_bool, instructions)};
    const uint32_t *blocks = (const uint32_t *)picked->data;
    bool done = true;
    for (guint next = 0; done && next < picked->len && !first_that_matters(&survey); next += BLOCKS_AT_A_TIME)
        done = survey_blocks(outcome, &survey, blocks + next, MIN(picked->len - next, BLOCKS_AT_A_TIME));
    if (done && first_that_matters(&survey)) {
        Finding finding = describe(launch, first_that_matters(&survey));
        g_array_append_val(findings, finding);
        done = mark_picture(outcome, (Replay){note_threads, .watches = watches, .watch_count = watch_count,
                                              .blocks = blocks, .block_count = picked->len});
    } else if (watch_count == MOST_WATCHES) {
        outcome_undecided(KIND_OUT_OF_BOUNDS, SPACE_GLOBAL, findings);
    }
    g_free((void *)survey.firsts);
    g_free((void *)survey.matters);
    return done;
}
#endif

DEFINE_CHECK(axes, hear, .wanted = wanted, .conclude = conclude);
