// Unoptimised code adds one term to an address for each subscript or member, in the order of the source. So the terms
// are collected backwards from the access to a variable, and then matched against that variable's type.
#include "cuda/ir/subscripts.h"

#include "cuda/ir/dataflow.h"
#include "cuda/ir/source_map.h"

enum { MOST_TERMS = 12, MOST_STEPS = 64 };

typedef struct {
    Operand terms[MOST_TERMS]; // the last of the source comes first
    uint32_t count;
} AddressTerms;

static const SourceVariable *variable_at(const Kernel *kernel, const Operand *operand)
{
    const SourceMap *map = kernel->source_map;
    uint64_t address;
    if (!dataflow_constant(kernel, operand, TYPE_U64, &address)) return NULL;
    for (const SourceVariable *at = map->variables; at < map->variables + map->variable_count; at++)
        if (at->held == HELD_IN_MEMORY && at->bits == address) return at;
    return NULL;
}

// By register: a pointer of the source that it holds. One register may serve several, and the plainest type wins.
static const SourceVariable **list_pointers(const Kernel *kernel)
{
    const SourceMap *map = kernel->source_map;
    const SourceVariable **pointers = g_new0(const SourceVariable *, kernel->register_count + 1);
    for (const SourceBinding *at = map->bindings; at < map->bindings + map->binding_count; at++) {
        const DebugType *type = debug_type_unaliased(map->variables[at->variable].type);
        if (type->kind == DEBUG_POINTER &&
            (!pointers[at->reg] || debug_type_unaliased(type->target)->kind != DEBUG_ARRAY))
            pointers[at->reg] = &map->variables[at->variable];
    }
    return pointers;
}

// NULL where the address does not start from a variable of the source.
static const SourceVariable *collect_terms(const Kernel *kernel, const SourceVariable **pointers,
                                           const Instruction *access, AddressTerms *found)
{
    if (access->offset) found->terms[found->count++] = operand_immediate(access->offset);
    const Operand *at = &access->base;
    for (int step = 0; step < MOST_STEPS && at->kind == OPERAND_REGISTER && found->count < MOST_TERMS; step++) {
        if (found->count && pointers[at->index]) return pointers[at->index];
        const SourceVariable *variable = variable_at(kernel, at);
        const Instruction *writer = dataflow_writer(kernel, at);
        if (variable || !writer) return variable;
        if (writer->opcode == OPCODE_ADD && type_bits(writer->type) == 64) {
            if (!kernel->source_map->places[writer - kernel->instructions].is_own) return NULL;
            found->terms[found->count++] = writer->operands[2];
        } else if (writer->opcode != OPCODE_MOV && writer->opcode != OPCODE_CVT) {
            return NULL;
        }
        at = &writer->operands[1];
    }
    return NULL;
}

static bool steps_by(const Kernel *kernel, const Operand *term, uint64_t stride)
{
    if (term->kind == OPERAND_IMMEDIATE) return (int64_t)term->bits % (int64_t)stride == 0;
    const Instruction *writer = dataflow_writer(kernel, term);
    bool is_scaled = writer && (writer->opcode == OPCODE_MUL || writer->opcode == OPCODE_SHL) &&
                     writer->operands[2].kind == OPERAND_IMMEDIATE;
    if (!is_scaled) return stride == 1;
    uint64_t factor = writer->operands[2].bits;
    return stride == (writer->opcode == OPCODE_MUL ? factor : 1ULL << factor % 64);
}

// A member at the start of its struct adds no term.
static const DebugMember *take_member(const DebugType *type, AddressTerms *terms)
{
    const Operand *term = &terms->terms[terms->count - 1];
    uint64_t offset = term->kind == OPERAND_IMMEDIATE ? term->bits : 0;
    for (const DebugMember *at = type->members; at < type->members + type->member_count; at++) {
        if (at->offset != offset) continue;
        terms->count -= offset != 0;
        return at;
    }
    return NULL;
}

// Stops after the first array that has two subscripts or more, or at the first term that the type does not explain.
static bool match_terms(const Kernel *kernel, const SourceVariable *root, AddressTerms terms, SubscriptedAccess *access)
{
    const DebugType *type = debug_type_unaliased(root->type);
    access->array = root->name;
    if (type->kind == DEBUG_POINTER && root->held == HELD_IN_MEMORY) return false;
    if (type->kind == DEBUG_POINTER && type->is_reference) type = debug_type_unaliased(type->target);
    for (int step = 0; step < MOST_STEPS && terms.count && access->count < MOST_SUBSCRIPTS; step++) {
        if (type->kind == DEBUG_STRUCT && access->count < 2) {
            const DebugMember *member = take_member(type, &terms);
            if (!member) break;
            *access = (SubscriptedAccess){member->name, access->instruction, .count = 0};
            type = debug_type_unaliased(member->type);
            continue;
        }
        if (type->kind != DEBUG_ARRAY && (type->kind != DEBUG_POINTER || step)) break;
        uint64_t stride = debug_type_size(type->target);
        const Operand *term = &terms.terms[--terms.count];
        if (!stride || stride > INT32_MAX || !steps_by(kernel, term, stride)) break;
        access->subscripts[access->count++] = (Subscript){*term, stride, type->length};
        type = debug_type_unaliased(type->target);
    }
    return access->count > 1;
}

GArray *subscripted_accesses(const Kernel *kernel)
{
    GArray *accesses = g_array_new(FALSE, FALSE, sizeof(SubscriptedAccess));
    const SourceVariable **pointers = list_pointers(kernel);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        if (!instruction_is_access(&kernel->instructions[i])) continue;
        AddressTerms terms = {0};
        const SourceVariable *root = collect_terms(kernel, pointers, &kernel->instructions[i], &terms);
        SubscriptedAccess access = {.instruction = i};
        if (root && match_terms(kernel, root, terms, &access)) g_array_append_val(accesses, access);
    }
    g_free((void *)pointers);
    return accesses;
}
