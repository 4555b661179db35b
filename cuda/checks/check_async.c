// Finds shared memory that is used before the asynchronous copy into it (cp.async) is known to have ended. The copy's
// own thread must wait for its group, and any other thread must then also meet that one at a barrier. Or the
// thread ties its copies to an mbarrier (cuda/ptx/mbarrier.h), and someone waits for that; the check for races then
// judges whether the user comes after that wait.
//
// The back ends make each copy at once, so the other checks see a plain store. This one needs no screen: it replays one
// block of each course.
#include "cuda/checks/check.h"

PORTABLE void hear(const Event *event)
{
    (void)event;
}

#ifndef __CUDACC__

#include "cuda/base/intern.h"

enum { COPY_GRAIN = 4, MOST_THREADS = 1024, MOST_TIES = 8 };

// A thread's first `copies` end before the mbarrier's present phase does.
typedef struct {
    uint32_t barrier, copies; // the first is the number of its cell
    uint32_t waits;           // that had been made on it by then
} CopyTie;

// Each counts a thread's groups.
typedef struct {
    uint32_t committed, waited;
    uint32_t told_warp;  // those waited for before its latest __syncwarp()
    uint32_t told_block; // and before `epoch`, that of its latest wait
    uint32_t epoch;
    uint32_t copies, landed; // these count single copies: all, and those that an mbarrier has been waited for
    uint32_t tie_count;
    CopyTie ties[MOST_TIES]; // the latest
} CopyingThread;

typedef struct {
    uint32_t group; // from 1; 0 where no copy has been made
    uint32_t thread, instruction;
    uint32_t copy;  // its number among the thread's, from 1
    uint32_t waits; // on an mbarrier that lies here
} CopiedCell;

typedef struct {
    CopyingThread threads[MOST_THREADS];
    CopiedCell cells[];
} CopyingBlock;

typedef struct {
    uint32_t thread, instruction, copy, variable;
    bool found, waited, loads;
} EarlyUse;

typedef struct {
    const Kernel *kernel;
    GMutex lock;
    EarlyUse first;
} AsyncSurvey;

static void follow_group(const Instruction *at, uint32_t epoch, CopyingThread *thread)
{
    thread->committed += !at->operand_count;
    if (strstr(at->spelling, "commit_group")) return;
    if (thread->epoch != epoch) thread->told_block = thread->waited;
    thread->epoch = epoch;
    uint64_t spared = at->operand_count ? at->operands[0].bits : 0;
    if (thread->committed > spared) thread->waited = MAX(thread->waited, thread->committed - (uint32_t)spared);
}

static uint32_t groups_known(const CopyingBlock *block, uint32_t copier, uint32_t user, uint32_t epoch)
{
    const CopyingThread *own = &block->threads[copier];
    if (copier == user || epoch > own->epoch) return own->waited;
    return copier / WARP_SIZE == user / WARP_SIZE ? MAX(own->told_warp, own->told_block) : own->told_block;
}

static void tie_copies(CopyingBlock *block, CopyingThread *thread, uint32_t barrier)
{
    CopyTie *tie = &thread->ties[thread->tie_count++ % MOST_TIES];
    thread->landed = MAX(thread->landed, tie->copies); // one that is forgotten is given the benefit of the doubt
    *tie = (CopyTie){barrier, thread->copies, block->cells[barrier].waits};
}

static bool has_landed(const CopyingBlock *block, const CopiedCell *cell)
{
    const CopyingThread *copier = &block->threads[cell->thread];
    for (const CopyTie *tie = copier->ties; tie < copier->ties + MOST_TIES; tie++)
        if (cell->copy <= tie->copies && block->cells[tie->barrier].waits != tie->waits) return true;
    return cell->copy <= copier->landed;
}

// False after a use that is too early.
static bool use_cells(const Event *event, uint32_t lane)
{
    AsyncSurvey *survey = event->launch_state;
    CopyingBlock *block = event->block_state;
    uint32_t user = event->first_thread % event->block_threads + lane;
    uint64_t start = event->place + event_offset(event, lane);
    const Instruction *at = &survey->kernel->instructions[event->instruction];
    bool copies = instruction_has_modifier(at, MOD_ASYNC);
    if (copies && at->role != ROLE_STORE) {
        if (at->role == ROLE_ATOMIC) tie_copies(block, &block->threads[user], (uint32_t)(start / COPY_GRAIN));
        block->cells[start / COPY_GRAIN].waits += at->role == ROLE_LOAD;
        return true;
    }
    block->threads[user].copies += copies;
    for (CopiedCell *cell = &block->cells[start / COPY_GRAIN];
         cell <= &block->cells[(start + event->size - 1) / COPY_GRAIN]; cell++) {
        // Threads that copy to one cell at once are left to the check for races.
        if (cell->group > groups_known(block, cell->thread, user, event->epoch) && !has_landed(block, cell) &&
            !(copies && cell->instruction == event->instruction && cell->thread != user)) {
            EarlyUse use = {event->first_thread + lane,
                            event->instruction,
                            cell->instruction,
                            (uint32_t)(event->origin >> SMALL_WINDOW_BITS) - 1,
                            true,
                            cell->group <= block->threads[cell->thread].waited,
                            event->access == ACCESS_LOAD};
            g_mutex_lock(&survey->lock);
            if (!survey->first.found || use.thread < survey->first.thread) survey->first = use;
            g_mutex_unlock(&survey->lock);
            return false;
        }
        if (copies)
            *cell = (CopiedCell){block->threads[user].committed + 1, user, event->instruction,
                                 block->threads[user].copies, cell->waits};
    }
    return true;
}

static bool follow_copies(const Event *event)
{
    const AsyncSurvey *survey = event->launch_state;
    CopyingThread *lanes = ((CopyingBlock *)event->block_state)->threads + event->first_thread % event->block_threads;
    EACH_EVENT_LANE (lane, event) {
        if (event->kind == EVENT_STEP)
            follow_group(&survey->kernel->instructions[event->instruction], event->epoch, &lanes[lane]);
        if (event->kind == EVENT_WARP_ARRIVE && event->orders_memory) lanes[lane].told_warp = lanes[lane].waited;
        if (event->kind == EVENT_ACCESS && !(event->faulty >> lane & 1) && !use_cells(event, lane)) return false;
    }
    return true;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    (void)needs;
    for (uint32_t i = 0; i < launch->kernel->instruction_count; i++)
        if (launch->kernel->instructions[i].role == ROLE_STORE &&
            instruction_has_modifier(&launch->kernel->instructions[i], MOD_ASYNC))
            return true;
    return false;
}

static void report(const Launch *launch, const EarlyUse *use, GArray *findings)
{
    const Kernel *kernel = launch->kernel;
    Finding finding = {.kind = KIND_RACE,
                       .space = SPACE_SHARED,
                       .buffer = intern_text(kernel->variables[use->variable].name),
                       .source = kernel->instructions[use->instruction].source,
                       .other = kernel->instructions[use->copy].source};
    finding_add(&finding, PART_ALL, "copy-not-ended", fact_name("variable", finding.buffer),
                fact_number("load", use->loads), fact_number("waited", use->waited),
                fact_thread("thread", launch, use->thread), fact_number("copy_line", finding.other.line));
    g_array_append_val(findings, finding);
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    const Kernel *kernel = launch->kernel;
    if (!trace_is_complete(outcome->trace)) return true;
    g_autofree uint8_t *stepped = g_new(uint8_t, kernel->instruction_count);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) stepped[i] = kernel->instructions[i].opcode == OPCODE_CP;
    uint64_t shared_bytes = launch_shared_bytes(launch) + (uint64_t)PLACE_ALIGNMENT * kernel->small_variable_count;
    AsyncSurvey survey = {.kernel = kernel};
    Replay replay = {.hear = follow_copies,
                     .events = {.spaces = 1U << SPACE_SHARED, .kinds = 1U << EVENT_STEP | 1U << EVENT_WARP_ARRIVE},
                     .state = &survey,
                     .block_bytes = sizeof(CopyingBlock) + (shared_bytes / COPY_GRAIN + 1) * sizeof(CopiedCell),
                     .stepped = stepped,
                     .blocks = outcome->classes ? outcome->classes->firsts : NULL,
                     .block_count = outcome->classes ? outcome->classes->count : 0};
    g_mutex_init(&survey.lock);
    bool done = outcome_replay(outcome, &replay);
    g_mutex_clear(&survey.lock);
    if (done && survey.first.found) report(launch, &survey.first, findings);
    return done;
}

#endif

DEFINE_CHECK(async, hear, .reads_classes = true, .wanted = wanted, .conclude = conclude);
