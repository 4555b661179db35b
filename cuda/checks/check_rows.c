// Finds a subscript that passes the end of its row and stays inside the array, as tile[y][16] does in a tile[16][16].
//
// Only a compile with -G tells the subscripts apart, and that runs on the CPU (cuda/analyse/unoptimised.h). So this
// needs no screen. A load counts only if its value reaches a buffer, since right code may read ahead and drop it.
#include "cuda/checks/check.h"

PORTABLE void hear(const Event *event)
{
    (void)event;
}

#ifndef __CUDACC__

#include <inttypes.h>

#include "cuda/base/intern.h"
#include "cuda/checks/source_text.h"
#include "cuda/checks/taint.h"
#include "cuda/ir/subscripts.h"
#include "cuda/trace/bitmap.h"

enum { BLOCKS_AT_A_TIME = 64, LINES_OF_A_STATEMENT = 3 };

// The lowest thread to overrun at one access.
typedef struct {
    int64_t indexes[MOST_SUBSCRIPTS];
    uint32_t thread, dimension; // which is 0 until there is one
    Space space;
    atomic_bool matters;
} RowOverrun;

typedef struct {
    const SubscriptedAccess **accesses; // by instruction, as the next; NULL for those that are not judged
    RowOverrun *overruns;
    uint32_t *threads, *blocks; // bitmaps of those that overrun
    GMutex lock;
} RowSurvey;

// The first dimension but the outermost whose subscript is outside it, or 0.
static uint32_t read_subscripts(const SubscriptedAccess *access, const Event *event, uint32_t lane, int64_t *indexes)
{
    uint32_t overrun = 0;
    for (uint32_t i = access->count; i-- > 0;) {
        const Subscript *subscript = &access->subscripts[i];
        indexes[i] = (int64_t)event_operand(event, &subscript->bytes, TYPE_S64, lane) / (int64_t)subscript->stride;
        if (i && subscript->length && (uint64_t)indexes[i] >= subscript->length) overrun = i;
    }
    return overrun;
}

static bool note_overruns(const Event *step)
{
    RowSurvey *survey = step->launch_state;
    RowOverrun *first = &survey->overruns[step->instruction];
    const SubscriptedAccess *access = survey->accesses[step->instruction];
    const Instruction *at = &step->kernel->instructions[step->instruction];
    EACH_EVENT_LANE (lane, step) {
        RowOverrun found = {.thread = step->first_thread + lane, .space = SPACE_GLOBAL};
        if (!(found.dimension = read_subscripts(access, step, lane, found.indexes))) continue;
        uint64_t variable = (event_operand(step, &at->base, TYPE_U64, lane) >> SMALL_WINDOW_BITS) - 1;
        if (variable < step->kernel->small_variable_count) found.space = step->kernel->variables[variable].space;
        found.matters = at->role != ROLE_LOAD || found.space >= SPACE_CONST; // loads of constants cannot be followed
        bitmap_add(survey->threads, found.thread);
        bitmap_add(survey->blocks, step->block);
        g_mutex_lock(&survey->lock);
        if (!first->dimension || found.thread < first->thread) *first = found;
        g_mutex_unlock(&survey->lock);
    }
    return true;
}

static uint32_t source_bytes(void *context, const Event *load, uint32_t lane, uint32_t unwritten)
{
    (void)unwritten;
    const SubscriptedAccess *access = ((const RowSurvey *)context)->accesses[load->instruction];
    int64_t indexes[MOST_SUBSCRIPTS];
    return access && read_subscripts(access, load, lane, indexes) ? (uint32_t)low_bits(load->size) : 0;
}

static void reached(void *context, const TaintSink *sink)
{
    if (sink->taint.grade != TAINT_TIMES_ZERO) ((RowSurvey *)context)->overruns[sink->taint.load].matters = true;
}

// `&tile[y][0] + i` and `tile[y] + i` compile to the same code as tile[y][i], and may be meant to run on into later
// rows.
static bool takes_row_as_pointer(const Kernel *kernel, const SubscriptedAccess *access)
{
    SourceLine line = kernel->instructions[access->instruction].source;
    g_autofree char *text = source_text_of(kernel, line, line.line + LINES_OF_A_STATEMENT);
    const char *line_end = strchrnul(text, '\n');
    g_autofree char *name = g_regex_escape_string(access->array, -1);
    if (memchr(text, ';', (size_t)(line_end - text))) text[line_end - text] = '\0';
    g_autofree char *pattern =
        g_strdup_printf("(?<!&)&[\\s(]*[\\w.]*\\b%s(\\s*(\\[(?:[^][]|(?2))*\\]))+\\s*\\[\\s*0\\s*\\][\\s)]*[-+[]|"
                        "\\b%s(\\s*(?2)){1,%u}\\s*(\\)\\s*)*([-+]|\\)\\s*\\[)",
                        name, name, access->count - 1);
    return source_text_has(text, pattern);
}

static uint32_t first_that_matters(const RowSurvey *survey, uint32_t instructions)
{
    uint32_t i = 0;
    while (i < instructions && !survey->overruns[i].matters) i++;
    return i;
}

// Until one load is found to matter.
static bool follow_loads(const CheckOutcome *outcome, RowSurvey *survey)
{
    uint32_t blocks[BLOCKS_AT_A_TIME], instructions = outcome->launch->kernel->instruction_count;
    TaintQuery query = {
        (2U << LIMIT_BUFFERS) - 1, 1U << SPACE_SHARED | 1U << SPACE_LOCAL, source_bytes, reached, survey,
        .blocks = blocks};
    for (uint32_t next = 0; first_that_matters(survey, instructions) == instructions;) {
        for (query.block_count = 0; next < dim3_volume(outcome->launch->grid) && query.block_count < COUNT_OF(blocks);
             next++)
            if (bitmap_has(survey->blocks, next)) blocks[query.block_count++] = next;
        if (!query.block_count) break;
        if (!taint_follow(outcome, &query)) return false;
    }
    return true;
}

static void report(const Launch *launch, const SubscriptedAccess *access, const RowOverrun *overrun, GArray *findings)
{
    const Instruction *at = &launch->kernel->instructions[access->instruction];
    Finding finding = {.kind = KIND_OUT_OF_BOUNDS,
                       .buffer = intern_text(access->array),
                       .source = at->source,
                       .space = overrun->space};
    g_autoptr(GString) cell = g_string_new(access->array);
    for (uint32_t i = 0; i < access->count; i++) g_string_append_printf(cell, "[%" PRId64 "]", overrun->indexes[i]);
    finding_add(&finding, PART_ALL, "past-row", fact_name("name", finding.buffer), fact_name("cell", cell->str),
                fact_number("shared", overrun->space == SPACE_SHARED), fact_number("load", at->role == ROLE_LOAD),
                fact_thread("thread", launch, overrun->thread),
                fact_number("before", overrun->indexes[overrun->dimension] < 0),
                fact_number("last", (int64_t)access->subscripts[overrun->dimension].length - 1));
    g_array_append_val(findings, finding);
}

static bool survey_rows(const CheckOutcome *outcome, const GArray *accesses, RowSurvey *survey)
{
    const Kernel *kernel = outcome->launch->kernel;
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t block = 0; block < dim3_volume(outcome->launch->grid); block++)
        if (outcome_has_run(outcome, block)) g_array_append_val(blocks, block);
    uint8_t *stepped = g_new0(uint8_t, kernel->instruction_count);
    for (guint i = 0; i < accesses->len; i++) {
        const SubscriptedAccess *access = &g_array_index(accesses, SubscriptedAccess, i);
        survey->accesses[access->instruction] = access;
        stepped[access->instruction] = true;
    }
    bool done = outcome_replay(outcome, &(Replay){.hear = note_overruns,
                                                  .events.kinds = 1U << EVENT_STEP,
                                                  .state = survey,
                                                  .stepped = stepped,
                                                  .blocks = (const uint32_t *)blocks->data,
                                                  .block_count = blocks->len});
    g_free(stepped);
    bool any = false;
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        if (survey->overruns[i].dimension && takes_row_as_pointer(kernel, survey->accesses[i])) {
            survey->accesses[i] = NULL;
            survey->overruns[i] = (RowOverrun){0};
        }
        any |= survey->overruns[i].dimension != 0;
    }
    return done && (!any || follow_loads(outcome, survey));
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    (void)needs;
    return launch->kernel->source_map;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    g_autoptr(GArray) accesses = subscripted_accesses(launch->kernel);
    if (!accesses->len || !trace_is_complete(outcome->trace) || trace_overruns_a_variable(outcome->trace)) return true;
    uint32_t instructions = launch->kernel->instruction_count;
    RowSurvey survey = {g_new0(const SubscriptedAccess *, instructions), g_new0(RowOverrun, instructions),
                        g_new0(uint32_t, bitmap_words(launch_threads(launch))),
                        .blocks = g_new0(uint32_t, bitmap_words(dim3_volume(launch->grid)))};
    g_mutex_init(&survey.lock);
    bool done = survey_rows(outcome, accesses, &survey);
    uint32_t first = first_that_matters(&survey, instructions);
    if (done && first < instructions) {
        report(launch, survey.accesses[first], &survey.overruns[first], findings);
        done = outcome_mark_owned(outcome, FLAW_OVERRUN, (const uint8_t *)survey.threads);
    }
    g_mutex_clear(&survey.lock);
    g_free((void *)survey.accesses);
    g_free(survey.overruns);
    g_free(survey.threads);
    g_free(survey.blocks);
    return done;
}

#endif

DEFINE_CHECK(rows, hear, .wanted = wanted, .conclude = conclude);
