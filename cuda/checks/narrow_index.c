#include "cuda/checks/narrow_index.h"

#include "cuda/checks/source_text.h"

enum { DEEPEST_SEARCH = 6 };

// The most that its first source can hand on, if that is 16 bits; otherwise 0. The compiler may have scaled the source
// to bytes already, by `shift` bits.
static int64_t limit_of(const Instruction *at, int *shift)
{
    bool has_constant = at->operand_count == 3 && at->operands[2].kind == OPERAND_IMMEDIATE && at->operands[2].bits;
    uint64_t constant = has_constant ? at->operands[2].bits : 0;
    *shift = constant && at->opcode == OPCODE_AND ? __builtin_ctzll(constant) : 0;
    if (at->opcode == OPCODE_AND) return constant >> *shift == UINT16_MAX ? UINT16_MAX : 0;
    if (at->opcode == OPCODE_SHL) return constant + 16 == type_bits(at->type) ? INT16_MAX : 0; // and then back
    PtxType from = at->opcode == OPCODE_CVT ? at->source_type : instruction_has_modifier(at, MOD_WIDE) ? at->type : 0;
    return from == TYPE_U16 ? UINT16_MAX : from == TYPE_S16 ? INT16_MAX : 0;
}

// 0 unless it is a sum over the thread's indexes alone.
static int64_t largest_value(const Launch *launch, const Operand *operand)
{
    const uint32_t extents[SPECIAL_COUNT] = {
        [SPECIAL_TID_X] = launch->block.x,  [SPECIAL_TID_Y] = launch->block.y,  [SPECIAL_TID_Z] = launch->block.z,
        [SPECIAL_CTAID_X] = launch->grid.x, [SPECIAL_CTAID_Y] = launch->grid.y, [SPECIAL_CTAID_Z] = launch->grid.z};
    LinearSum sum = linear_sum_of(launch, operand, TYPE_S32);
    double largest = (double)sum.start;
    for (const AddressTerm *term = sum.terms; term < sum.terms + sum.count; term++) {
        if (term->unknown >= SPECIAL_COUNT || !extents[term->unknown]) return 0;
        largest += (double)MAX(term->step, 0) * (extents[term->unknown] - 1);
    }
    return sum.count ? (int64_t)CLAMP(largest, 0, UINT32_MAX) : 0;
}

static void search(const Launch *launch, const Operand *operand, int depth, NarrowIndex *found)
{
    const Instruction *at = dataflow_writer(launch->kernel, operand);
    if (!at || depth == DEEPEST_SEARCH || at->role != ROLE_COMPUTE) return;
    int shift;
    int64_t limit = limit_of(at, &shift), largest = limit ? largest_value(launch, &at->operands[1]) >> shift : 0;
    if (largest > found->largest) *found = (NarrowIndex){(uint32_t)(at - launch->kernel->instructions), largest, limit};
    for (uint32_t i = 1; i < at->operand_count; i++) search(launch, &at->operands[i], depth + 1, found);
}

NarrowIndex narrow_index_of(const Launch *launch, const AddressSum *access)
{
    const Kernel *kernel = launch->kernel;
    NarrowIndex found = {0};
    search(launch, &kernel->instructions[access->instruction].base, 0, &found);
    if (!found.largest) return found;
    // `& 0xffff` compiles to the same, and is meant.
    SourceLine line = kernel->instructions[found.instruction].source;
    g_autofree char *text = source_text_of(kernel, (SourceLine){line.file, 1}, line.line);
    return source_text_has(text, "short\\b|int16_t") &&
                   !source_text_has(text, "(?i)[&%]\\s*(0x0*(ffff|10000)|6553[56])u?\\b")
               ? found
               : (NarrowIndex){0};
}

NarrowIndex narrow_index_in(const Launch *launch, uint32_t buffers)
{
    g_autoptr(GArray) sums = address_sums_find(launch);
    NarrowIndex largest = {0};
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) {
        NarrowIndex own = access->buffers & buffers ? narrow_index_of(launch, access) : (NarrowIndex){0};
        if (own.largest > largest.largest) largest = own;
    }
    return largest;
}
