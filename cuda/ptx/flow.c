// Which pointer parameters a kernel loads and stores through. Each register gets the set of parameters that its value
// may derive from, whatever the path; values that pass through local memory are followed by their address.
#include <stdlib.h>

#include "cuda/ir/address.h"
#include "cuda/ptx/lowering.h"

typedef uint64_t Origins;           // a bit for each parameter that may hold a pointer; those past the 63rd share one
#define FROM_ELSEWHERE (1ULL << 63) // a variable's address, or a pointer that lay in memory before the launch

typedef struct {
    Origins origins;
    uint32_t definitions;
    bool known; // it has one definition, which gives it this constant
    uint64_t value;
} Register;

typedef struct {
    const Lowering *lowering;
    Register *registers;
    Origins *of_parameter;
    Table cells;                     // by fixed address: what is stored there
    Origins spilled, spilled_astray; // what is stored anywhere, and at addresses that are not fixed
    Origins loaded, stored;
    bool changed, out_of_memory;
} Flow;

static Origins origins_of_address(uint64_t bits)
{
    bool small = bits >= small_window_address(1) && bits <= UINT32_MAX;
    return small || (window_of(bits) >= FIRST_GLOBAL_WINDOW && window_of(bits) < WINDOW_COUNT) ? FROM_ELSEWHERE : 0;
}

static Origins origins_of(const Flow *flow, Operand operand)
{
    Origins origins = operand.kind == OPERAND_REGISTER ? flow->registers[operand.index].origins : 0;
    for (uint32_t i = 0; operand.items && i < operand.index; i++) origins |= origins_of(flow, operand.items[i]);
    return operand.kind == OPERAND_IMMEDIATE ? origins_of_address(operand.bits) : origins;
}

static void widen(Flow *flow, Origins *set, Origins more)
{
    flow->changed |= (more & ~*set) != 0;
    *set |= more;
}

static void assign(Flow *flow, Operand operand, Origins origins)
{
    if (operand.kind == OPERAND_REGISTER) widen(flow, &flow->registers[operand.index].origins, origins);
    for (uint32_t i = 0; operand.items && i < operand.index; i++) assign(flow, operand.items[i], origins);
}

static bool constant_of(const Flow *flow, Operand operand, uint64_t *value)
{
    *value = operand.kind == OPERAND_REGISTER ? flow->registers[operand.index].value : operand.bits;
    return operand.kind == OPERAND_REGISTER ? flow->registers[operand.index].known
                                            : !operand.items && operand.kind != OPERAND_SPECIAL;
}

static void find_constants(Flow *flow)
{
    const Instruction *all = flow->lowering->instructions.items;
    size_t count = flow->lowering->instructions.count;
    for (size_t i = 0; i < count; i++) {
        if (!all[i].operand_count || all[i].role == ROLE_STORE) continue;
        Operand result = all[i].operands[0];
        if (result.kind == OPERAND_REGISTER) flow->registers[result.index].definitions++;
        for (uint32_t item = 0; result.items && item < result.index; item++)
            if (result.items[item].kind == OPERAND_REGISTER) flow->registers[result.items[item].index].definitions++;
    }
    for (size_t i = 0; i < count; i++) {
        if (all[i].operand_count < 2 || all[i].operands[0].kind != OPERAND_REGISTER) continue;
        Register *result = &flow->registers[all[i].operands[0].index];
        uint64_t sum = 0, term;
        bool known = result->definitions == 1 && opcode_among(span_of(all[i].spelling), "mov add cvt");
        for (uint32_t j = 1; known && j < all[i].operand_count; j++, sum += term)
            known = constant_of(flow, all[i].operands[j], &term);
        result->known = known;
        result->value = sum;
    }
}

// A product or a shifted value is an index and no longer a pointer.
static void follow_computation(Flow *flow, const Instruction *instruction)
{
    Span spelling = span_of(instruction->spelling);
    Origins origins = 0;
    if (opcode_among(spelling, "mad") && instruction->operand_count == 4)
        origins = origins_of(flow, instruction->operands[3]);
    else if (opcode_among(spelling, "sub shfl"))
        origins = origins_of(flow, instruction->operands[1]);
    else if (opcode_among(spelling, "mov add cvt selp slct and or xor min max bfi"))
        for (uint32_t i = 1; i < instruction->operand_count; i++) origins |= origins_of(flow, instruction->operands[i]);
    assign(flow, instruction->operands[0], origins);
}

static Origins parameter_at(const Flow *flow, uint64_t address)
{
    uint64_t offset = address - small_window_address(1);
    return offset < flow->lowering->kernel->parameter_bytes ? flow->of_parameter[offset / 8] : 0;
}

static void follow_item(Flow *flow, const Instruction *access, Operand item, bool fixed, uint64_t address)
{
    Origins held = 0;
    if (fixed) table_get(&flow->cells, address, NO_NAME, &held);
    if (access->role == ROLE_LOAD) {
        if (access->space == SPACE_GLOBAL || access->space == SPACE_CONST) assign(flow, item, FROM_ELSEWHERE);
        if (fixed && address >> SMALL_WINDOW_BITS == 1)
            assign(flow, item, parameter_at(flow, address));
        else
            assign(flow, item, fixed ? held | flow->spilled_astray : flow->spilled);
        return;
    }
    Origins origins = origins_of(flow, item);
    if (!origins) return;
    widen(flow, &flow->spilled, origins);
    widen(flow, fixed ? &held : &flow->spilled_astray, origins);
    if (fixed && !table_put(&flow->cells, address, NO_NAME, held)) flow->out_of_memory = true;
}

static void follow_access(Flow *flow, const Instruction *access)
{
    uint64_t address;
    bool fixed = constant_of(flow, access->base, &address);
    Operand value = access->operands[0];
    if (access->role == ROLE_ATOMIC || ptx_types[access->type].size < 8) return;
    for (uint32_t i = 0; i < (value.items ? value.index : 1); i++)
        follow_item(flow, access, value.items ? value.items[i] : value, fixed, address + access->offset + 8ULL * i);
}

static void record_uses(Flow *flow)
{
    for (size_t i = 0; i < flow->lowering->instructions.count; i++) {
        const Instruction *access = &flow->lowering->instructions.items[i];
        if (!instruction_is_access(access) || access->space > SPACE_GLOBAL || access->base.kind == OPERAND_NONE)
            continue;
        Origins origins = origins_of(flow, access->base);
        *(access->role == ROLE_LOAD ? &flow->loaded : &flow->stored) |= origins ? origins : ~0ULL; // it could be any
    }
}

static void follow(Flow *flow)
{
    enum { MOST_PASSES = 24 };
    find_constants(flow);
    flow->changed = true;
    for (int pass = 0; flow->changed && pass < MOST_PASSES; pass++) {
        flow->changed = false;
        for (size_t i = 0; i < flow->lowering->instructions.count; i++) {
            const Instruction *instruction = &flow->lowering->instructions.items[i];
            if (instruction_is_access(instruction))
                follow_access(flow, instruction);
            else if (instruction->operand_count >= 2)
                follow_computation(flow, instruction);
        }
    }
    record_uses(flow);
    if (flow->changed) flow->loaded = flow->stored = ~0ULL;
}

static bool may_hold_pointer(const Parameter *parameter)
{
    return parameter->size >= 8 && parameter->offset % 8 == 0 &&
           (parameter->pointer || parameter->scalar == UNDECIDED_TYPE || parameter->scalar == TYPE_NONE);
}

static void number_parameters(Flow *flow)
{
    Origins next = 1;
    for (size_t i = 0; i < flow->lowering->parameters.count; i++) {
        const Parameter *parameter = &flow->lowering->parameters.items[i];
        if (!may_hold_pointer(parameter)) continue;
        for (uint32_t at = 0; at + 8 <= parameter->size; at += 8)
            flow->of_parameter[(parameter->offset + at) / 8] = next;
        if (next << 1 != FROM_ELSEWHERE) next <<= 1;
    }
}

// With no type to go by, a pointer is what the compiler converts as one, or else what reaches an address.
static void conclude(Flow *flow, Lowering *lowering)
{
    Origins converted = 0;
    for (size_t i = 0; i < lowering->global_pointers.count; i++)
        converted |= flow->registers[lowering->global_pointers.items[i]].origins & ~FROM_ELSEWHERE;
    Origins pointers = converted ? converted : flow->loaded | flow->stored;
    for (size_t i = 0; i < lowering->parameters.count; i++) {
        Parameter *parameter = &lowering->parameters.items[i];
        if (!may_hold_pointer(parameter)) continue;
        Origins own = flow->of_parameter[parameter->offset / 8];
        if (parameter->scalar == UNDECIDED_TYPE) {
            parameter->pointer |= (own & pointers) != 0;
            parameter->scalar = parameter->pointer ? TYPE_NONE : TYPE_U64;
            parameter->count = !parameter->pointer;
        }
        parameter->loaded = parameter->pointer && (own & flow->loaded);
        parameter->stored = parameter->pointer && (own & flow->stored);
    }
}

bool trace_pointers(Lowering *lowering)
{
    Flow flow = {.lowering = lowering,
                 .registers = calloc(lowering->registers.count + 1, sizeof *flow.registers),
                 .of_parameter = calloc(lowering->kernel->parameter_bytes / 8 + 1, sizeof *flow.of_parameter)};
    bool allocated = flow.registers && flow.of_parameter;
    if (allocated) {
        number_parameters(&flow);
        follow(&flow);
        conclude(&flow, lowering);
    }
    free(flow.registers);
    free(flow.of_parameter);
    free(flow.cells.entries);
    return (allocated && !flow.out_of_memory) || FAIL_NO_MEMORY(lowering->error);
}
