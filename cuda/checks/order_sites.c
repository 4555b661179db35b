// Two kinds of plain load count as atomic, since correct code cannot do without them: the first guess of a
// compare-and-swap loop, which the atomic then verifies, and the volatile load with which a thread waits for a flag.
#include "cuda/checks/order_sites.h"

#include "cuda/checks/order_flow.h"
#include "cuda/ir/origins.h"

enum { WIDEST_CELL = 4, DEEPEST_FORMULA = 6 };

#define THREAD_ORIGINS (7ULL << SPECIAL_TID_X | 127ULL << SPECIAL_LANEID)

bool order_is_volatile(const Instruction *access)
{
    return instruction_has_modifier(access, MOD_VOLATILE);
}

bool order_releases(const Instruction *access)
{
    return instruction_has_modifier(access, MOD_RELEASE) || instruction_has_modifier(access, MOD_ACQ_REL);
}

static bool writes_shared(const Kernel *kernel, const Instruction *at)
{
    (void)kernel;
    return instruction_is_write(at) && (at->space == SPACE_SHARED || at->space == SPACE_GENERIC);
}

static bool writes_global(const Kernel *kernel, const Instruction *at)
{
    (void)kernel;
    return instruction_is_write(at) && at->space <= SPACE_GLOBAL;
}

static bool is_warp_barrier(const Instruction *at)
{
    return at->role == ROLE_WARP && at->opcode == OPCODE_BAR;
}

static uint8_t unused_items(const Kernel *kernel, const Instruction *at)
{
    uint8_t unused = 0;
    for (uint32_t i = 0; i < operand_item_count(at->operands); i++) {
        const Operand *item = operand_item(at->operands, i);
        if (item->kind != OPERAND_REGISTER || !kernel->flow[item->index].reads) unused |= (uint8_t)(1U << i);
    }
    return unused;
}

static void find_first_guesses(const Kernel *kernel, OrderSite *sites)
{
    uint8_t *compared = g_new0(uint8_t, kernel->register_count + 1);
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at->role == ROLE_ATOMIC && instruction_has_modifier(at, MOD_CAS))
            order_registers_add(compared, &at->operands[1]);
    order_registers_add_sources(kernel, compared);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        sites[i].atomic_read |= at->role == ROLE_LOAD && order_registers_hold_result(compared, at);
    }
    g_free(compared);
}

static bool reads_afresh(const Instruction *at)
{
    return at->role == ROLE_LOAD &&
           (order_is_volatile(at) || instruction_has_modifier(at, MOD_CV) || instruction_has_modifier(at, MOD_CG));
}

static bool loop_only_waits(const Kernel *kernel, const Instruction *end)
{
    for (const Instruction *at = &kernel->instructions[end->target]; at < end; at++)
        if (at->role == ROLE_STORE && at->space != SPACE_LOCAL) return false;
    return true;
}

static bool reads_same_place(const Kernel *kernel, const Instruction *a, const Instruction *b)
{
    uint64_t first, second;
    if (dataflow_fixed_address(kernel, a, &first)) return dataflow_fixed_address(kernel, b, &second) && first == second;
    return b->base.kind == OPERAND_REGISTER && a->base.index == b->base.index && a->offset == b->offset;
}

// The compiler puts a copy of a loop's test before it.
static void mark_waiting_load(const Kernel *kernel, const Instruction *load, OrderSite *sites)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        if (!reads_afresh(&kernel->instructions[i]) || !reads_same_place(kernel, load, &kernel->instructions[i]))
            continue;
        sites[i].atomic_read = true;
        sites[i].observes = true;
    }
}

// The loads that look at one place again and again, and decide whether the loop goes on.
static void find_waiting_loads(const Kernel *kernel, const Instruction *end, OrderSite *sites)
{
    const Instruction *start = &kernel->instructions[end->target];
    uint8_t *tested = g_new0(uint8_t, kernel->register_count + 1),
            *moving = g_new0(uint8_t, kernel->register_count + 1);
    for (const Instruction *at = start; at <= end; at++) {
        if (at->role == ROLE_BRANCH && (at == end || at->target > end - kernel->instructions))
            order_registers_add(tested, &at->guard);
        if (instruction_result(at) && at->opcode != OPCODE_MOV) order_registers_add(moving, instruction_result(at));
    }
    order_registers_add_sources(kernel, tested);
    for (const Instruction *at = start; at < end; at++) {
        bool moves = at->base.kind == OPERAND_REGISTER && moving[at->base.index];
        if (reads_afresh(at) && !moves && order_registers_hold_result(tested, at)) mark_waiting_load(kernel, at, sites);
    }
    g_free(tested);
    g_free(moving);
}

// Only where every barrier is a __syncthreads() do all threads start from the same one.
static void find_lone_loads(const Kernel *kernel, OrderSite *sites)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at->role == ROLE_BARRIER && !order_is_syncthreads(kernel, at)) return;
    uint8_t *stops = order_flow_select(kernel, order_always_waits), *set = order_flow_select(kernel, writes_shared);
    order_flow_backwards(kernel, set, stops);
    for (uint32_t i = 1; i < kernel->instruction_count; i++) set[i] &= kernel->instructions[i - 1].role == ROLE_BARRIER;
    order_flow_forwards(kernel, set, stops);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) sites[i].alone = !set[i];
    g_free(stops);
    g_free(set);
}

static bool has_barrier_after_write(const Kernel *kernel)
{
    uint8_t *after = order_flow_select(kernel, writes_global);
    order_flow_forwards(kernel, after, NULL);
    bool found = false;
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        found |=
            after[i] && (kernel->instructions[i].role == ROLE_BARRIER || is_warp_barrier(&kernel->instructions[i]));
    g_free(after);
    return found;
}

// Made of numbers and the kernel's arguments alone.
static bool is_one_value(const Kernel *kernel, const Operand *operand, uint32_t depth)
{
    if (operand->kind == OPERAND_IMMEDIATE) return true;
    const Instruction *writer = dataflow_writer(kernel, operand);
    if (!writer || depth > DEEPEST_FORMULA || writer->guard.kind != OPERAND_NONE) return false;
    uint64_t address;
    if (writer->role == ROLE_LOAD)
        return writer->space == SPACE_PARAM && dataflow_fixed_address(kernel, writer, &address);
    if (writer->role != ROLE_COMPUTE || writer->operand_count < 2) return false;
    for (uint32_t i = 1; i < writer->operand_count; i++)
        if (!is_one_value(kernel, &writer->operands[i], depth + 1)) return false;
    return true;
}

// A digest of what a store stores; 0 where that can differ between threads.
static uint32_t constant_of(const Kernel *kernel, const Instruction *store)
{
    uint64_t digest = store->size;
    for (uint32_t i = 0; i < operand_item_count(store->operands); i++) {
        const Operand *item = operand_item(store->operands, i);
        uint64_t bits;
        if (!dataflow_constant(kernel, item, store->type, &bits)) {
            if (!is_one_value(kernel, item, 0)) return 0;
            bits = ~(uint64_t)item->index << 20;
        }
        digest = (digest ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    }
    return (uint32_t)(digest >> 32) | 1;
}

static bool comes_from_data(const uint64_t *origins, const Operand *operand)
{
    return operand->kind == OPERAND_REGISTER && origins[operand->index] & ORIGIN_DATA;
}

static bool data_can_skip(const Kernel *kernel, const uint64_t *origins, uint32_t store)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + store; at++)
        if (at->role == ROLE_BRANCH && at->target > store && comes_from_data(origins, &at->guard)) return true;
    return comes_from_data(origins, &kernel->instructions[store].guard);
}

// A flag is a place that a whole block shares, or one that the data picks or decides to set. Any other constant fills
// a buffer, and threads that share a place there have a wrong index.
static void find_flags(const Kernel *kernel, OrderSurvey *survey)
{
    uint64_t *origins = NULL;
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        uint32_t constant = at->role == ROLE_STORE && writes_global(kernel, at) ? constant_of(kernel, at) : 0;
        if (!constant) continue;
        if (!origins) origins = origins_find(kernel);
        uint64_t index = at->base.kind == OPERAND_REGISTER ? origins[at->base.index] : 0;
        if ((index & THREAD_ORIGINS) && !(index & ORIGIN_DATA) && !data_can_skip(kernel, origins, i)) continue;
        survey->sites[i].constant = constant;
        survey->flags = true;
    }
    g_free(origins);
}

static void describe_access(const Kernel *kernel, const Instruction *at, OrderSite *site, OrderSurvey *survey)
{
    if (at->role == ROLE_LOAD && at->vector > 1 && at->opcode != OPCODE_TEX) site->unused = unused_items(kernel, at);
    site->atomic_read |= at->role == ROLE_LOAD && at->ordered;
    if (at->role == ROLE_ATOMIC || (at->role == ROLE_LOAD && at->ordered)) site->observes = !unused_items(kernel, at);
    survey->fences |= order_releases(at);
    survey->observes |= site->observes;
    survey->writes_shared |= writes_shared(kernel, at);
    if (at->space > SPACE_GLOBAL) return;
    survey->observes_global |= site->observes;
    survey->special_global |= order_is_volatile(at) || site->unused;
}

OrderSurvey order_survey_make(const Kernel *kernel, bool with_flags)
{
    OrderSurvey survey = {.sites = g_new0(OrderSite, kernel->instruction_count)};
    const Instruction *end = kernel->instructions + kernel->instruction_count;
    for (const Instruction *at = kernel->instructions; at < end; at++)
        if (at->role == ROLE_BRANCH && at->polls && loop_only_waits(kernel, at))
            find_waiting_loads(kernel, at, survey.sites);
    uint32_t shared_sizes = WIDEST_CELL, global_sizes = 1U << 31;
    for (const Instruction *at = kernel->instructions; at < end; at++) {
        if (instruction_is_access(at)) describe_access(kernel, at, &survey.sites[at - kernel->instructions], &survey);
        if (writes_shared(kernel, at)) shared_sizes |= at->size;
        if (writes_global(kernel, at)) global_sizes |= at->size;
        survey.named_barriers |= at->role == ROLE_BARRIER && order_barrier_is_counted(at);
        survey.warp_barriers |= is_warp_barrier(at);
        survey.meetings |= at->role == ROLE_WARP && !is_warp_barrier(at);
        survey.fences |= at->opcode == OPCODE_MEMBAR || at->opcode == OPCODE_FENCE;
    }
    survey.shared_shift = (uint32_t)__builtin_ctz(shared_sizes);
    survey.global_shift = (uint32_t)__builtin_ctz(global_sizes | WIDEST_CELL);
    survey.narrowest_global_write = global_sizes & -global_sizes;
    survey.barrier_after_write = has_barrier_after_write(kernel);
    if (survey.observes) find_first_guesses(kernel, survey.sites);
    if (survey.writes_shared) find_lone_loads(kernel, survey.sites);
    if (with_flags) find_flags(kernel, &survey);
    return survey;
}

void order_survey_release(OrderSurvey *survey)
{
    g_free(survey->sites);
    survey->sites = NULL;
}
