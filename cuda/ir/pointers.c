// Two problems for the solver. In the first, a fact is the set of parameters that a value may point along, and values
// are followed through memory. In the second it is a single target, followed through any arithmetic but not memory.
#include "cuda/ir/pointers.h"

#include "cuda/ir/address.h"
#include "cuda/ir/dataflow.h"
#include "cuda/ir/kernel_info.h"

// Each parameter that may hold a pointer has a bit; those past the 63rd share one. This is the last.
#define FROM_ELSEWHERE (1ULL << 63) // a variable's address, or a pointer that lay in memory before the launch

static FlowFact set_of_leaf(const FlowSolver *solver, const Operand *leaf)
{
    (void)solver;
    bool small = leaf->bits >= small_window_address(1) && leaf->bits <= UINT32_MAX;
    bool global = window_of(leaf->bits) >= FIRST_GLOBAL_WINDOW && window_of(leaf->bits) < WINDOW_COUNT;
    return (FlowFact){.bits = small || global ? FROM_ELSEWHERE : 0};
}

static bool moves_pointers(const Instruction *access)
{
    return access->role != ROLE_ATOMIC && type_bits(access->type) == 64;
}

// The context has the set for each 8 bytes of the arguments.
static FlowFact set_of_result(const FlowSolver *solver, const Instruction *instruction, uint32_t item)
{
    if (instruction->opcode == OPCODE_MALLOC) return (FlowFact){.bits = FROM_ELSEWHERE};
    if (!instruction_is_access(instruction))
        return flow_sources(solver, instruction, opcodes[instruction->opcode].carried);
    if (!moves_pointers(instruction)) return (FlowFact){0};
    if (instruction->space == SPACE_GLOBAL || instruction->space == SPACE_CONST)
        return (FlowFact){.bits = FROM_ELSEWHERE};
    uint64_t address;
    if (!dataflow_fixed_address(solver->kernel, instruction, &address)) return (FlowFact){0};
    const uint64_t *sets = solver->problem.context;
    uint64_t offset = address + 8ULL * item - small_window_address(1);
    return (FlowFact){.bits = offset < solver->kernel->parameter_bytes ? sets[offset / 8] : 0};
}

static bool may_hold_pointer(const Parameter *parameter)
{
    return parameter->size >= 8 && parameter->offset % 8 == 0 &&
           (parameter->pointer || parameter->scalar == UNDECIDED_TYPE || parameter->scalar == TYPE_NONE);
}

static uint64_t *number_parameters(const Kernel *kernel, bool (*is_numbered)(const Parameter *))
{
    uint64_t *sets = g_new0(uint64_t, kernel->parameter_bytes / 8 + 1), next = 1;
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        const Parameter *parameter = &kernel->fields[i];
        if (!is_numbered(parameter)) continue;
        for (uint32_t at = 0; at + 8 <= parameter->size; at += 8) sets[(parameter->offset + at) / 8] = next;
        if (next << 1 != FROM_ELSEWHERE) next <<= 1;
    }
    return sets;
}

typedef struct {
    uint64_t loaded, stored, converted;
} PointerUses;

static PointerUses find_uses(const Kernel *kernel, const uint64_t *sets)
{
    FlowSolver solver = flow_start(kernel, (FlowProblem){NULL, set_of_leaf, set_of_result, moves_pointers, sets});
    PointerUses uses = flow_solve(&solver) ? (PointerUses){0} : (PointerUses){UINT64_MAX, UINT64_MAX, 0};
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        if ((at->opcode == OPCODE_MOV || at->opcode == OPCODE_CVT) && at->space == SPACE_GLOBAL)
            uses.converted |= flow_sources(&solver, at, CARRIES_FIRST).bits & ~FROM_ELSEWHERE;
        if (!instruction_is_access(at) || at->space > SPACE_GLOBAL || at->base.kind == OPERAND_NONE) continue;
        uint64_t set = flow_fact(&solver, &at->base).bits;
        *(at->role == ROLE_LOAD ? &uses.loaded : &uses.stored) |= set ? set : UINT64_MAX; // it could be any
    }
    flow_clear(&solver);
    return uses;
}

static bool may_be_handle(const Parameter *parameter)
{
    return parameter->size == 8 && parameter->offset % 8 == 0 && !type_is_float(parameter->scalar);
}

static bool is_handle(const Parameter *parameter)
{
    return parameter->texel.kind;
}

// A fetch gives four words whatever its type. Where that is not known, those that are used tell the channels.
static void widen_format(const Kernel *kernel, const Instruction *access, Parameter *handle)
{
    PtxType scalar = access->texel_scalar ? access->texel_scalar : access->type;
    uint32_t count = access->texel_count;
    for (uint32_t i = 0; !access->texel_scalar && i < operand_item_count(access->operands); i++) {
        const Operand *item = operand_item(access->operands, i);
        if (item->kind != OPERAND_REGISTER || kernel->flow[item->index].reads) count = i + 1;
    }
    if (access->texel.kind == TEXEL_GATHER) count = access->texel.channel + 1U;
    if (type_bits(scalar) > type_bits(handle->scalar)) handle->scalar = scalar;
    handle->count = MAX(handle->count, count > 2 ? TEXEL_CHANNELS : MAX(count, 1));
}

// A handle is declared as a number, so only its use tells.
static void describe_handles(const Kernel *kernel, Parameter *fields)
{
    uint64_t *sets = number_parameters(kernel, may_be_handle);
    FlowSolver solver = flow_start(kernel, (FlowProblem){NULL, set_of_leaf, set_of_result, moves_pointers, sets});
    flow_solve(&solver);
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        uint64_t set = at->texel.kind ? flow_fact(&solver, &at->base).bits : 0;
        for (Parameter *field = fields; set && field < fields + kernel->field_count; field++) {
            if (!may_be_handle(field) || !(sets[field->offset / 8] & set)) continue;
            if (!field->texel.kind) {
                field->texel = at->texel;
                field->pointer = true;
                field->scalar = TYPE_NONE;
                field->count = 0;
            }
            widen_format(kernel, at, field);
        }
    }
    flow_clear(&solver);
    g_free(sets);
}

bool pointers_pass_every_handle(const Kernel *kernel)
{
    uint64_t *sets = number_parameters(kernel, is_handle);
    FlowSolver solver = flow_start(kernel, (FlowProblem){NULL, set_of_leaf, set_of_result, moves_pointers, sets});
    bool passed = flow_solve(&solver);
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        uint64_t set = flow_fact(&solver, &at->base).bits;
        passed &= !at->texel.kind || !instruction_is_access(at) || (set && !(set & FROM_ELSEWHERE));
    }
    flow_clear(&solver);
    g_free(sets);
    return passed;
}

// With no type to go by, a pointer is what the compiler converts as one, or else what reaches an address.
void pointers_describe(const Kernel *kernel, Parameter *parameters, Parameter *fields)
{
    if (!kernel->refusal && kernel_uses_texels(kernel)) describe_handles(kernel, fields);
    uint64_t *sets = number_parameters(kernel, may_hold_pointer);
    PointerUses uses = find_uses(kernel, sets);
    uint64_t pointers = uses.converted ? uses.converted : uses.loaded | uses.stored;
    for (Parameter *parameter = fields; parameter < fields + kernel->field_count; parameter++) {
        if (!may_hold_pointer(parameter)) continue;
        uint64_t own = sets[parameter->offset / 8];
        if (parameter->scalar == UNDECIDED_TYPE) {
            parameter->pointer |= (own & pointers) != 0;
            parameter->scalar = parameter->pointer ? TYPE_NONE : TYPE_U64;
            parameter->count = !parameter->pointer;
        }
        parameter->loaded = parameter->pointer && (own & uses.loaded);
        parameter->stored = parameter->pointer && (own & uses.stored);
        Parameter *whole = &parameters[parameter->parameter];
        bool is_lone_handle = parameter->texel.kind && whole->scalar != TYPE_NONE && whole->size == parameter->size;
        if (whole->pointer || whole->scalar == UNDECIDED_TYPE || is_lone_handle) *whole = *parameter;
    }
    g_free(sets);
}

PointerTarget pointers_loaded_by(const Kernel *kernel, const Instruction *instruction)
{
    if (instruction->role != ROLE_LOAD || instruction->space != SPACE_PARAM || instruction->base.kind != OPERAND_NONE ||
        type_bits(instruction->operands[0].type) < 32)
        return (PointerTarget){0};
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (parameter->pointer && kernel->variables[0].address + parameter->offset == instruction->offset)
            return (PointerTarget){TARGET_PARAMETER, i};
    }
    return (PointerTarget){0};
}

static FlowFact as_fact(PointerTarget target)
{
    return (FlowFact){.bits = (uint64_t)target.kind << 32 | target.index};
}

static FlowFact join_targets(FlowFact old, FlowFact added)
{
    if (!old.bits || old.bits == added.bits) return added;
    return added.bits ? as_fact((PointerTarget){TARGET_SEVERAL, 0}) : old;
}

static FlowFact target_of_leaf(const FlowSolver *solver, const Operand *leaf)
{
    uint64_t index = (leaf->bits >> SMALL_WINDOW_BITS) - 1;
    if (index >= solver->kernel->small_variable_count) return (FlowFact){0};
    const Variable *variable = &solver->kernel->variables[index];
    bool is_shared =
        variable->space == SPACE_SHARED && (variable->size || variable->dynamic) && variable->address == leaf->bits;
    return is_shared ? as_fact((PointerTarget){TARGET_SHARED, (uint32_t)index}) : (FlowFact){0};
}

static FlowFact target_of_result(const FlowSolver *solver, const Instruction *instruction, uint32_t item)
{
    (void)item;
    if (instruction->role != ROLE_COMPUTE) return as_fact(pointers_loaded_by(solver->kernel, instruction));
    return type_bits(instruction->operands[0].type) < 32 ? (FlowFact){0}
                                                         : flow_sources(solver, instruction, CARRIES_ANY);
}

PointerTarget *pointers_guess_targets(const Kernel *kernel)
{
    FlowSolver solver = flow_start(kernel, (FlowProblem){join_targets, target_of_leaf, target_of_result, NULL, NULL});
    flow_solve(&solver);
    PointerTarget *targets = g_new(PointerTarget, kernel->register_count + 1);
    for (uint32_t i = 0; i < kernel->register_count; i++)
        targets[i] =
            (PointerTarget){(PointerTargetKind)(solver.registers[i].bits >> 32), (uint32_t)solver.registers[i].bits};
    flow_clear(&solver);
    return targets;
}
