// Each register has a shadow that says which of its bits depend on a source. Every step carries the shadows along
// (taint_rules.h), and every access takes them through memory (taint_memory.h).
//
// A branch on a tainted value has a hold on its thread only until the two ways meet again. What the thread writes in
// between is tainted, and so is what the other way was sure to write, and every register that either way may change.
#include "cuda/checks/taint.h"

#include "cuda/checks/taint_memory.h"

static const Detour *detour_of(TaintRun *run, uint32_t branch)
{
    if (g_once_init_enter(&run->detours[branch]))
        g_once_init_leave(&run->detours[branch], detour_find(run->launch->kernel, branch));
    return run->detours[branch];
}

static void rejoin(TaintedBlock *block, TaintedWarp *warp, const Event *step)
{
    EACH_LANE_IN(lane, warp->detoured & (step->lanes | step->skipped))
    {
        const Detour *detour = detour_of(block->run, warp->detours[lane].user);
        if (detour->join != step->instruction) continue;
        warp->detoured &= ~(1U << lane);
        for (guint i = 0; i < detour->registers->len; i++)
            taint_set_register(block, warp, g_array_index(detour->registers, uint32_t, i), lane,
                               taint_spread(warp->detours[lane].taint, UINT64_MAX));
    }
}

// Goes the way that the lane did not, as far as the next decision.
static void skip_way(TaintedBlock *block, const Event *step, uint32_t lane, uint32_t next, TaintHold hold)
{
    const Detour *detour = detour_of(block->run, step->instruction);
    untaken_way_start(block->way, step, lane);
    for (uint32_t left = block->kernel->instruction_count; left && next != detour->join; left--) {
        const Instruction *at = &block->kernel->instructions[next];
        bool guarded = at->guard.kind != OPERAND_NONE;
        if (at->role == ROLE_EXIT || at->role == ROLE_TRAP || at->role == ROLE_ASSERT) return;
        if (at->role == ROLE_BRANCH && guarded) return;
        if (instruction_is_write(at) && !guarded) taint_memory_skip(block, step, lane, at, hold);
        untaken_way_step(block->way, at);
        next = at->role == ROLE_BRANCH ? at->target : next + 1;
    }
}

static void branch(TaintedBlock *block, TaintedWarp *warp, const Event *step, const Instruction *at, uint32_t lanes)
{
    EACH_LANE_IN(lane, lanes)
    {
        TaintHold hold = {taint_of_item(warp, &at->guard, lane), SINK_BRANCH, step->instruction};
        if (step->lanes >> lane & 1)
            skip_way(block, step, lane, step->instruction + 1, hold);
        else if (at->role == ROLE_BRANCH)
            skip_way(block, step, lane, at->target, hold);
        if (warp->detoured >> lane & 1) continue; // this detour lies within that one
        warp->detoured |= 1U << lane;
        warp->detours[lane] = hold;
    }
}

static void clean_result(TaintedWarp *warp, const Operand *result, uint32_t lanes)
{
    for (uint32_t i = 0; result && i < operand_item_count(result); i++)
        if (operand_item(result, i)->kind == OPERAND_REGISTER)
            warp->registers[operand_item(result, i)->index].lanes &= ~lanes;
}

static uint32_t lanes_with_tainted_sources(const TaintedWarp *warp, const Instruction *at)
{
    uint32_t lanes = 0;
    for (uint32_t i = 1; i < at->operand_count; i++) lanes |= tainted_lanes(warp, &at->operands[i]);
    return lanes;
}

static bool varies(const TaintedBlock *block, const Operand *item)
{
    const uint8_t *varying = block->run->query->varying;
    return varying && item->kind == OPERAND_REGISTER && varying[item->index];
}

// Whether a value that differs from block to block may decide what becomes of a tainted source.
static bool hangs_on_varying(const TaintedBlock *block, const TaintedWarp *warp, const Instruction *at, uint32_t lanes)
{
    if (!block->run->query->varying || at->opcode == OPCODE_MOV) return false;
    if (at->opcode == OPCODE_SELP && !(lanes & tainted_lanes(warp, &at->operands[3])))
        return varies(block, &at->operands[3]);
    for (uint32_t i = 1; i < at->operand_count; i++)
        for (uint32_t k = 1; varies(block, &at->operands[i]) && k < at->operand_count; k++)
            if ((k != i || at->opcode == OPCODE_SETP) && lanes & tainted_lanes(warp, &at->operands[k])) return true;
    return false;
}

static void compute(TaintedBlock *block, TaintedWarp *warp, const Event *step, const Instruction *at)
{
    uint32_t lanes = step->lanes & lanes_with_tainted_sources(warp, at);
    clean_result(warp, at->operands, step->lanes & ~lanes);
    if (!lanes) return;
    TaintedValue sources[TAINT_MOST_SOURCES] = {0};
    bool at_worst = hangs_on_varying(block, warp, at, lanes);
    EACH_LANE_IN(lane, lanes)
    {
        uint32_t count = 0;
        for (const Operand *source = at->operands + 1; source < at->operands + at->operand_count; source++)
            for (uint32_t i = 0; i < operand_item_count(source) && count < TAINT_MOST_SOURCES; i++) {
                const Operand *item = operand_item(source, i);
                bool has_value = item->kind == OPERAND_REGISTER || item->kind == OPERAND_IMMEDIATE;
                sources[count++] = (TaintedValue){has_value ? event_operand(step, item, at->type, lane) : 0,
                                                  taint_of_item(warp, item, lane)};
            }
        for (uint32_t i = 0; i < operand_item_count(at->operands); i++) {
            Taint taint = at_worst ? taint_of_all(sources) : taint_of_result(at, sources, i);
            if (taint.load == TAINT_UNREAD && at->opcode != OPCODE_MOV) taint.load = step->instruction;
            taint_set_item(block, warp, operand_item(at->operands, i), lane, taint);
        }
    }
}

static uint32_t shuffle_source(const Event *step, const Instruction *at, uint32_t lane)
{
    int32_t own = (int32_t)lane, by = (int32_t)(event_operand(step, &at->operands[2], TYPE_U32, lane) & 31);
    int32_t limits = (int32_t)(event_operand(step, &at->operands[3], TYPE_U32, lane) & 0x1f1f);
    int32_t segment = limits >> 8, first = own & segment, bound = first | (limits & 31 & ~segment);
    if (instruction_has_modifier(at, MOD_UP)) return own - by >= bound ? (uint32_t)(own - by) : lane;
    int32_t source = instruction_has_modifier(at, MOD_DOWN)   ? own + by
                     : instruction_has_modifier(at, MOD_BFLY) ? own ^ by
                                                              : first | (by & ~segment);
    return source <= bound ? (uint32_t)source : lane;
}

// Whether the clean votes settle an `any` or an `all`.
static bool vote_is_settled(const Event *step, const Instruction *at, uint32_t clean_voters)
{
    bool any = instruction_has_modifier(at, MOD_ANY);
    if (at->opcode != OPCODE_VOTE || (!any && !instruction_has_modifier(at, MOD_ALL))) return false;
    EACH_LANE_IN(lane, clean_voters)
    if ((event_operand(step, &at->operands[1], TYPE_PRED, lane) != 0) == any) return true;
    return false;
}

// Members that come by another instruction, or at another time, count as clean.
static Taint exchanged(const TaintedWarp *warp, const Event *step, const Instruction *at, uint32_t lane)
{
    if (at->opcode == OPCODE_SHFL) {
        uint32_t source = shuffle_source(step, at, lane);
        Taint sent = step->lanes >> source & 1 ? taint_of_item(warp, &at->operands[1], source) : (Taint){0};
        return taint_join(taint_spread(taint_of_item(warp, &at->operands[2], lane), UINT64_MAX), sent);
    }
    uint32_t members =
        step->lanes & (uint32_t)event_operand(step, &at->operands[at->operand_count - 1], TYPE_U32, lane);
    uint32_t tainted = members & tainted_lanes(warp, &at->operands[1]);
    if (!tainted || vote_is_settled(step, at, members & ~tainted)) return (Taint){0};
    return taint_spread(taint_of_item(warp, &at->operands[1], lowest_bit(tainted)),
                        instruction_has_modifier(at, MOD_BALLOT) ? tainted : UINT64_MAX);
}

static void exchange(TaintedBlock *block, TaintedWarp *warp, const Event *step, const Instruction *at)
{
    Taint results[WARP_SIZE];
    uint32_t lanes = step->lanes & lanes_with_tainted_sources(warp, at) ? step->lanes : 0;
    bool shuffles = at->opcode == OPCODE_SHFL;
    block->unsure |=
        lanes && (varies(block, &at->operands[shuffles ? 2 : 1]) || (shuffles && varies(block, &at->operands[3])));
    EACH_LANE_IN(lane, lanes) results[lane] = exchanged(warp, step, at, lane);
    clean_result(warp, at->operands, step->lanes);
    EACH_LANE_IN(lane, lanes) taint_set_item(block, warp, operand_item(at->operands, 0), lane, results[lane]);
}

static void taint_result(TaintedBlock *block, TaintedWarp *warp, const Operand *result, uint32_t lane, Taint taint)
{
    for (uint32_t i = 0; result && i < operand_item_count(result); i++)
        taint_set_item(block, warp, operand_item(result, i), lane, taint_spread(taint, UINT64_MAX));
}

// The access's own event follows, but not for a constant or a parameter.
static void start_access(TaintedBlock *block, TaintedWarp *warp, const Event *step, const Instruction *at)
{
    block->tainted_bases = step->lanes & tainted_lanes(warp, &at->base);
    EACH_LANE_IN(lane, block->tainted_bases) block->bases[lane] = taint_of_item(warp, &at->base, lane);
    if (at->role != ROLE_LOAD) return;
    clean_result(warp, at->operands, step->lanes);
    EACH_LANE_IN(lane, block->tainted_bases) taint_result(block, warp, at->operands, lane, block->bases[lane]);
}

static bool touches_taint(const TaintedWarp *warp, const Instruction *at, uint32_t lanes)
{
    uint32_t tainted = tainted_lanes(warp, &at->guard) | tainted_lanes(warp, &at->base);
    for (uint32_t i = 0; i < at->operand_count; i++) tainted |= tainted_lanes(warp, &at->operands[i]);
    return lanes & tainted;
}

// For an instruction whose guard may be another in the other blocks of the class.
static bool other_way_matters(TaintedBlock *block, const TaintedWarp *warp, const Event *step, const Instruction *at)
{
    uint32_t lanes = step->lanes | step->skipped;
    if (lanes & (warp->detoured | warp->strayed) || touches_taint(warp, at, lanes)) return true;
    if (!instruction_redirects(at)) return false;
    const GArray *inside = detour_of(block->run, step->instruction)->instructions;
    for (guint i = 0; i < inside->len; i++)
        if (touches_taint(warp, &block->kernel->instructions[g_array_index(inside, uint32_t, i)], lanes)) return true;
    return false;
}

static void take_step(TaintedBlock *block, const Event *step)
{
    TaintedWarp *warp = tainted_warp(block, step);
    block->steps++;
    block->tainted_bases = 0;
    if (!warp->registers) return;
    if (warp->detoured) rejoin(block, warp, step);
    const Instruction *at = &block->kernel->instructions[step->instruction];
    const Operand *result = instruction_result(at);
    block->unsure |= varies(block, &at->guard) && other_way_matters(block, warp, step, at);
    uint32_t undecided = (step->lanes | step->skipped) & tainted_lanes(warp, &at->guard);
    Taint guards[WARP_SIZE];
    EACH_LANE_IN(lane, undecided) guards[lane] = taint_of_item(warp, &at->guard, lane);
    if (at->role == ROLE_BRANCH || at->role == ROLE_EXIT)
        branch(block, warp, step, at, undecided);
    else if (instruction_is_access(at))
        start_access(block, warp, step, at);
    else if (result && at->role == ROLE_COMPUTE)
        compute(block, warp, step, at);
    else if (result && at->role == ROLE_WARP)
        exchange(block, warp, step, at);
    else
        clean_result(warp, result, step->lanes);
    EACH_LANE_IN(lane, undecided)
    {
        taint_result(block, warp, result, lane, guards[lane]);
        if (!instruction_is_write(at) || !(step->skipped >> lane & 1)) continue;
        untaken_way_start(block->way, step, lane);
        taint_memory_skip(block, step, lane, at, (TaintHold){guards[lane], SINK_BRANCH, step->instruction});
    }
}

static void start_block(TaintedBlock *block, TaintRun *run, uint32_t threads)
{
    block->run = run;
    block->kernel = run->launch->kernel;
    block->owned = g_ptr_array_new_with_free_func(g_free);
    block->warps = g_new0(TaintedWarp, launch_warps_per_block(run->launch));
    block->way = untaken_way_create(run->launch);
    taint_memory_open(block);
    const GArray *registers = run->query->registers;
    for (guint i = 0; registers && i < registers->len; i++)
        for (uint32_t thread = 0; thread < threads; thread++)
            taint_set_register(block, &block->warps[thread / WARP_SIZE], g_array_index(registers, uint32_t, i),
                               thread % WARP_SIZE,
                               (Taint){UINT64_MAX, 0, TAINT_UNREAD, (uint16_t)thread, TAINT_COPIED});
}

static bool is_given_up(const TaintedBlock *block)
{
    return block->unsure || (block->run->query->most_steps && block->steps >= block->run->query->most_steps);
}

static void end_block(TaintedBlock *block, uint32_t slot)
{
    if (block->run->query->steps) block->run->query->steps[slot] = block->steps;
    if (block->unsure) block->run->query->unsure[slot] = true;
    if (!is_given_up(block)) taint_memory_judge_copies(block);
    taint_memory_close(block);
    g_ptr_array_unref(block->owned);
    g_free(block->warps);
    untaken_way_destroy(block->way);
}

static bool hear(const Event *event)
{
    TaintedBlock *block = event->block_state;
    switch (event->kind) {
    case EVENT_STEP:
        if (is_given_up(block)) return false;
        take_step(block, event);
        break;
    case EVENT_ACCESS:
        if (is_given_up(block)) return false;
        taint_memory_access(block, event);
        break;
    case EVENT_BLOCK_START: start_block(block, event->launch_state, event->block_threads); break;
    case EVENT_BLOCK_END: end_block(block, event->block_slot); break;
    default: break;
    }
    return true;
}

bool taint_sink_comes_before(const TaintSink *a, const TaintSink *b)
{
    bool a_grave = a->taint.grade != TAINT_TIMES_ZERO, b_grave = b->taint.grade != TAINT_TIMES_ZERO;
    return a_grave != b_grave ? a_grave : a->thread < b->thread;
}

bool taint_follow(const CheckOutcome *outcome, const TaintQuery *query)
{
    uint32_t instructions = outcome->launch->kernel->instruction_count;
    TaintRun run = {query, outcome->launch, g_new0(Detour *, instructions)};
    EventFilter events = {.buffers = (2U << LIMIT_BUFFERS) - 1,
                          .spaces = 1U << SMALL_SHARED | 1U << SMALL_LOCAL,
                          .kinds = 1U << EVENT_STEP | 1U << EVENT_BLOCK_START | 1U << EVENT_BLOCK_END};
    bool done = outcome_replay(outcome, &(Replay){.hear = hear,
                                                  .events = events,
                                                  .state = &run,
                                                  .block_bytes = sizeof(TaintedBlock),
                                                  .blocks = query->blocks,
                                                  .block_count = query->block_count,
                                                  .in_order = query->in_order});
    for (uint32_t i = 0; i < instructions; i++) detour_free(run.detours[i]);
    g_free(run.detours);
    return done;
}
