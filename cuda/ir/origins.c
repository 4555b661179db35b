// A result has the origins of all its sources, and a loaded value those of its address too. To see how far one value
// reaches, it is made the only origin, and the stores, addresses and guards that have any are noted.
#include "cuda/ir/origins.h"

#include "cuda/ir/address.h"

typedef struct {
    uint64_t wanted;           // the origins to follow
    const Instruction *marked; // its result has them all
} OriginQuery;

static FlowFact wanted_of(const FlowSolver *solver, uint64_t origins)
{
    const OriginQuery *query = solver->problem.context;
    return (FlowFact){.bits = query->marked ? 0 : origins & query->wanted};
}

static FlowFact origins_of_leaf(const FlowSolver *solver, const Operand *leaf)
{
    if (leaf->kind == OPERAND_SPECIAL) return wanted_of(solver, 1ULL << leaf->index);
    const Kernel *kernel = solver->kernel;
    uint64_t index = window_of(leaf->bits)
                         ? kernel->small_variable_count + (uint64_t)(window_of(leaf->bits) - FIRST_GLOBAL_WINDOW)
                         : (leaf->bits >> SMALL_WINDOW_BITS) - 1;
    bool inside = index < kernel->variable_count &&
                  leaf->bits - kernel->variables[index].address <= kernel->variables[index].size;
    return wanted_of(solver, inside ? ORIGIN_VARIABLE : 0);
}

static uint64_t origins_in_memory(const Kernel *kernel, const Instruction *access, uint32_t item)
{
    if (access->space == SPACE_LOCAL) return 0;
    uint64_t address, size = ptx_types[access->type].size;
    bool fixed = dataflow_fixed_address(kernel, access, &address);
    uint64_t offset = address + item * size - kernel->variables[0].address;
    if (access->space != SPACE_PARAM && (!fixed || offset >= kernel->parameter_bytes)) {
        const Variable *variable = fixed ? small_variable_at(kernel, address) : NULL;
        return variable && variable->space == SPACE_LOCAL ? 0 : ORIGIN_DATA;
    }
    uint64_t origins = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (!fixed || (offset < parameter->offset + parameter->size && parameter->offset < offset + size))
            origins |= ORIGIN_PARAMETER(i);
    }
    return origins;
}

static bool carries_in(const Instruction *at)
{
    return at->opcode == OPCODE_ADDC || at->opcode == OPCODE_SUBC || at->opcode == OPCODE_MADC;
}

static FlowFact origins_of_result(const FlowSolver *solver, const Instruction *at, uint32_t item)
{
    const OriginQuery *query = solver->problem.context;
    if (at == query->marked || carries_in(at)) return (FlowFact){.bits = query->wanted}; // the carry is not followed
    uint64_t origins = flow_sources(solver, at, UINT32_MAX).bits | flow_fact(solver, &at->base).bits;
    if (instruction_is_access(at)) origins |= wanted_of(solver, origins_in_memory(solver->kernel, at, item)).bits;
    return (FlowFact){.bits = origins};
}

// What comes back from other memory counts as data.
static bool may_be_local(const Instruction *access)
{
    return access->space == SPACE_LOCAL || access->space == SPACE_GENERIC;
}

static FlowSolver start(const Kernel *kernel, const OriginQuery *query)
{
    return flow_start(kernel, (FlowProblem){NULL, origins_of_leaf, origins_of_result, may_be_local, query});
}

uint64_t *origins_find(const Kernel *kernel)
{
    OriginQuery query = {.wanted = UINT64_MAX};
    FlowSolver solver = start(kernel, &query);
    bool settled = flow_solve(&solver);
    uint64_t *origins = g_new(uint64_t, kernel->register_count + 1);
    for (uint32_t i = 0; i < kernel->register_count; i++) origins[i] = settled ? solver.registers[i].bits : UINT64_MAX;
    flow_clear(&solver);
    return origins;
}

static Reach reach_of(const Kernel *kernel, OriginQuery query)
{
    FlowSolver solver = start(kernel, &query);
    Reach reach = flow_solve(&solver) ? 0 : REACHES_ALL;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        if (flow_fact(&solver, &at->guard).bits) reach |= REACHES_BRANCH;
        if (flow_fact(&solver, &at->base).bits) reach |= REACHES_ADDRESS;
        if (at->role == ROLE_STORE && at->space != SPACE_LOCAL && flow_fact(&solver, at->operands).bits)
            reach |= REACHES_STORE;
        if (at->role == ROLE_ATOMIC && flow_sources(&solver, at, UINT32_MAX).bits) reach |= REACHES_STORE;
        if (at->role == ROLE_PRINT && solver.stored.bits) reach |= REACHES_STORE;
    }
    flow_clear(&solver);
    return reach;
}

Reach origins_reach_of_result(const Kernel *kernel, const Instruction *instruction)
{
    return reach_of(kernel, (OriginQuery){1, instruction});
}

Reach origins_reach_of_parameter(const Kernel *kernel, uint32_t parameter)
{
    g_assert(parameter < kernel->parameter_count);
    return reach_of(kernel, (OriginQuery){ORIGIN_PARAMETER(parameter), NULL});
}
