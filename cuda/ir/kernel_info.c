#include "cuda/ir/kernel_info.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/base/span.h"

bool kernel_reads(const Kernel *kernel, Special special)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        for (uint32_t i = 0; i < at->operand_count; i++)
            if (at->operands[i].kind == OPERAND_SPECIAL && at->operands[i].index == special) return true;
    return false;
}

bool kernel_names(const Kernel *kernel, const Variable *variable)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        if (instruction_is_access(at) && at->offset - variable->address < variable->size) return true;
        for (uint32_t i = 0; i < at->operand_count; i++)
            if (at->operands[i].kind == OPERAND_IMMEDIATE && at->operands[i].bits - variable->address < variable->size)
                return true;
    }
    return false;
}

bool kernel_has_dynamic_shared(const Kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->variable_count; i++)
        if (kernel->variables[i].dynamic) return true;
    return false;
}

bool kernel_has_own_block(const Kernel *kernel)
{
    return kernel->shared_bytes || (kernel_reads(kernel, SPECIAL_TID_X) && !kernel_reads(kernel, SPECIAL_NTID_X));
}

enum { SMALLEST_STEP = 8, LARGEST_STEP = 4096 }; // a smaller factor is the size of an element

uint32_t block_step(const Kernel *kernel, Special block_index)
{
    uint32_t holder = UINT32_MAX;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        if (at->role != ROLE_COMPUTE || at->operand_count < 2) continue;
        const Operand *source = &at->operands[1];
        bool held = source->kind == OPERAND_REGISTER && source->index == holder;
        if ((source->kind == OPERAND_SPECIAL && source->index == block_index) || (held && instruction_has(at, "cvt")))
            holder = at->operands[0].index;
        if (!held || at->operand_count < 3 || at->operands[2].kind != OPERAND_IMMEDIATE) continue;
        uint64_t step = at->operands[2].bits;
        if (instruction_has(at, "shl"))
            step = 1ULL << MIN(step, 63);
        else if (!instruction_has(at, "mul") && !instruction_has(at, "mad"))
            continue;
        return step >= SMALLEST_STEP && step <= LARGEST_STEP ? (uint32_t)step : 0;
    }
    return 0;
}

typedef struct {
    double scale;    // it includes the parameter times this constant, and perhaps times an index
    double constant; // its value, where it is an immediate
    bool other;      // it is another parameter, unchanged
} Term;

static Term term_of(const Term *registers, const Instruction *instruction, uint32_t operand)
{
    if (operand >= instruction->operand_count) return (Term){0};
    const Operand *source = &instruction->operands[operand];
    if (source->kind == OPERAND_IMMEDIATE) return (Term){.constant = fabs((double)(int64_t)source->bits)};
    return source->kind == OPERAND_REGISTER ? registers[source->index] : (Term){0};
}

// Of row * pitch + 8 * pitch, the first term tells the unit.
static double scale_of_sum(double a, double b)
{
    return a > 0 && b > 0 ? fmin(a, b) : fmax(a, b);
}

static double scale_times(Term term, Term factor)
{
    return factor.other ? 0 : term.scale * (factor.constant > 0 ? factor.constant : 1);
}

static Term result_of(const Term *registers, const Instruction *instruction)
{
    Term a = term_of(registers, instruction, 1), b = term_of(registers, instruction, 2);
    Span opcode = {instruction->spelling, strcspn(instruction->spelling, ".")};
    double shift = exp2(fmin(b.constant, 63)), scale = 0;
    if (span_among(opcode, "mov cvt", ' ')) return a;
    if (span_among(opcode, "add sub and or selp", ' ')) scale = scale_of_sum(a.scale, b.scale);
    if (span_among(opcode, "mul mad", ' '))
        scale = scale_of_sum(fmax(scale_times(a, b), scale_times(b, a)), term_of(registers, instruction, 3).scale);
    if (span_is(opcode, "shl")) scale = a.scale * shift;
    if (span_is(opcode, "shr")) scale = a.scale / shift;
    return (Term){.scale = scale};
}

uint32_t parameter_unit(const Kernel *kernel, uint32_t parameter)
{
    Term *registers = calloc(kernel->register_count + 1, sizeof *registers);
    uint64_t address = kernel->variables[0].address + kernel->parameters[parameter].offset;
    double unit = 0;
    for (uint32_t i = 0; registers && i < kernel->instruction_count && unit < 1; i++) {
        const Instruction *at = &kernel->instructions[i];
        bool to_buffer = instruction_is_access(at) && at->space <= SPACE_GLOBAL && at->base.kind == OPERAND_REGISTER;
        if (to_buffer) unit = registers[at->base.index].scale;
        if (at->role > ROLE_LOAD || !at->operand_count || at->operands[0].kind != OPERAND_REGISTER) continue;
        Term *result = &registers[at->operands[0].index];
        if (at->role == ROLE_COMPUTE)
            *result = result_of(registers, at);
        else
            *result = at->space == SPACE_PARAM ? (Term){.scale = at->offset == address, .other = at->offset != address}
                                               : (Term){0};
    }
    free(registers);
    return unit <= 32 ? (uint32_t)unit : 0;
}
