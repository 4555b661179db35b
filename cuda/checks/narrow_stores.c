// A store is kept if its number can still be trusted, is no hash and no part of a packed word, and may leave the
// element's range.
#include "cuda/checks/narrow_stores.h"

#include <math.h>

#include "cuda/checks/address_sums.h"
#include "cuda/checks/launch_memo.h"
#include "cuda/checks/narrow_number.h"
#include "cuda/ir/value_range.h"
#include "cuda/trace/listener.h"

enum { HASH_FACTOR = 1 << 20 };

enum { KIN_SCRAMBLED = 1, KIN_MEASURED = 2, KIN_PLACED = 4 };

static FlowFact kin_of_leaf(const FlowSolver *solver, const Operand *leaf)
{
    (void)solver;
    return (FlowFact){.bits = leaf->kind == OPERAND_SPECIAL ? KIN_PLACED : 0};
}

// Whether a number comes from a hash, from data or real arithmetic, or from a thread's place.
static FlowFact kin_of_result(const FlowSolver *solver, const Instruction *at, uint32_t item)
{
    (void)item;
    if (instruction_is_access(at)) return (FlowFact){.bits = at->space == SPACE_PARAM ? 0 : KIN_MEASURED};
    if (type_is_float(at->type) || type_is_float(at->source_type)) return (FlowFact){.bits = KIN_MEASURED};
    FlowFact fact = flow_sources(solver, at, at->opcode == OPCODE_SELP ? 3 : UINT32_MAX);
    int64_t factor = 0;
    bool multiplies = (at->opcode == OPCODE_MUL || at->opcode == OPCODE_MAD) && instruction_has_modifier(at, MOD_LO) &&
                      signed_constant(solver->kernel, &at->operands[2], at->type, &factor);
    bool mixes = at->opcode == OPCODE_XOR || at->opcode == OPCODE_SHF || at->opcode == OPCODE_BREV ||
                 at->opcode == OPCODE_LOP3 || at->opcode == OPCODE_OR || at->opcode == OPCODE_BFI;
    if (mixes || (multiplies && fabs((double)factor) >= HASH_FACTOR)) fact.bits |= KIN_SCRAMBLED;
    return fact;
}

// Looks through conversions between integers; with `shifts`, through shifts to the right too.
static const Operand *number_behind(const Kernel *kernel, const Operand *operand, bool shifts)
{
    for (int depth = 0; depth < MOST_VISITS; depth++) {
        const Instruction *at = dataflow_writer(kernel, operand);
        if (!at || at->role != ROLE_COMPUTE || !type_is_integer(at->type) || at->operand_count < 2) break;
        bool narrows =
            at->opcode == OPCODE_CVT && type_is_integer(at->source_type) && !instruction_has_modifier(at, MOD_SAT);
        if (!(narrows || (shifts && at->opcode == OPCODE_SHR)) || at->operands[1].kind != OPERAND_REGISTER) break;
        operand = &at->operands[1];
    }
    return operand;
}

static bool takes_apart(const Instruction *at)
{
    return at->opcode == OPCODE_SHR || at->opcode == OPCODE_BFE || at->opcode == OPCODE_PRMT ||
           (type_is_integer(at->type) && (at->opcode == OPCODE_DIV || instruction_has_modifier(at, MOD_HI))) ||
           (at->opcode == OPCODE_MOV && at->operands[0].items);
}

// Whether it is some bits of a word that was loaded whole, or of which other bits are taken too.
static bool is_part_of_word(const Kernel *kernel, const Operand *number)
{
    const Operand *word = number_behind(kernel, number, true);
    const Instruction *maker = dataflow_writer(kernel, word), *own = dataflow_writer(kernel, number);
    if (maker && maker->role == ROLE_LOAD) return true;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at != own && at->role == ROLE_COMPUTE && takes_apart(at) && at->operands[1].kind == OPERAND_REGISTER &&
            number_behind(kernel, &at->operands[1], false)->index == word->index)
            return true;
    return false;
}

// Bytes in a `char` or behind a `void *` may be meant either way.
static void set_limits(const Launch *launch, NarrowStore *store)
{
    ElementType type = launch->buffers[store->buffer].shape.type;
    int64_t values = element_size(type) == 1 ? UINT8_MAX + 1 : UINT16_MAX + 1;
    bool is_unsigned = false;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const Parameter *parameter = &launch->kernel->parameters[i];
        if (parameter_buffers(launch, parameter) >> store->buffer & 1)
            is_unsigned |= parameter->scalar == (element_size(type) == 1 ? TYPE_U8 : TYPE_U16);
    }
    store->low = is_unsigned ? 0 : -values / 2;
    store->high = type == ELEMENT_I16 && !is_unsigned ? values / 2 - 1 : values - 1;
}

static bool may_overflow(const Launch *launch, const FlowSolver *kin, NarrowStore *store)
{
    const Kernel *kernel = launch->kernel;
    const Instruction *at = &kernel->instructions[store->instruction];
    const Operand *number = number_behind(kernel, operand_item(at->operands, store->item), false);
    if (number->kind != OPERAND_REGISTER || !type_is_integer(number->type)) return false;
    uint64_t from = flow_fact(kin, number).bits;
    if (from & KIN_SCRAMBLED || from == KIN_PLACED) return false; // a pattern such as x + y is meant to repeat
    const Instruction *maker = dataflow_writer(kernel, number);
    store->is_unsigned = maker && maker->opcode == OPCODE_CVT && maker->type == TYPE_U32;
    set_limits(launch, store);
    uint32_t kept_bits = type_bits(at->type);
    NumberTrust trust = narrow_number_follow(launch, number, kept_bits, store);
    if (trust == TRUST_NONE || store->bits <= kept_bits || (store->shifted && (trust == TRUST_CHOSEN || store->low)))
        return false;
    ValueRange range = value_range_of(kernel, number, number->type);
    double values = ldexp(1, (int)kept_bits);
    bool fits = store->shifted ? isfinite(range.low) && floor(range.low / values) == floor(range.high / values)
                               : range.low >= (double)store->low && range.high <= (double)store->high;
    return !fits && !is_part_of_word(kernel, number);
}

static bool keeps_a_byte(const Kernel *kernel, const Instruction *at)
{
    int64_t mask;
    return (at->opcode == OPCODE_CVT && at->source_type == TYPE_U8) ||
           (at->opcode == OPCODE_AND && signed_constant(kernel, &at->operands[2], at->type, &mask) &&
            mask == UINT8_MAX);
}

// Collects the instructions behind one of `user`'s operands that cut a number down to its low byte.
static void find_cuts(const Kernel *kernel, const Instruction *user, const Operand *operand, GHashTable *seen,
                      GPtrArray *cuts)
{
    if (operand->kind != OPERAND_REGISTER) return;
    const Instruction *only = dataflow_writer(kernel, operand);
    for (const Instruction *at = only ? only : kernel->instructions; at < (only ? only + 1 : user); at++) {
        if (at->role != ROLE_COMPUTE || !writes_register(at, operand->index) || g_hash_table_size(seen) > MOST_VISITS ||
            !g_hash_table_add(seen, (void *)at))
            continue;
        if (keeps_a_byte(kernel, at))
            g_ptr_array_add(cuts, (void *)at);
        else
            for (uint32_t i = 1; i < at->operand_count; i++) find_cuts(kernel, at, &at->operands[i], seen, cuts);
    }
}

// One that is tested first may be cut only where it fits.
static bool is_untested_sum(const Kernel *kernel, const Operand *number)
{
    bool is_added = false;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        is_added |= at->opcode == OPCODE_ADD && writes_register(at, number->index);
        for (uint32_t i = 1; at->opcode == OPCODE_SETP && i < at->operand_count; i++)
            if (at->operands[i].kind == OPERAND_REGISTER &&
                number_behind(kernel, &at->operands[i], false)->index == number->index)
                return false;
    }
    return is_added;
}

static bool cuts_a_sum(const Launch *launch, const FlowSolver *kin, const Instruction *cut, NarrowStore *store)
{
    const Kernel *kernel = launch->kernel;
    const Operand *sum = number_behind(kernel, &cut->operands[1], false);
    if (cut->source.file != store->first.file || store->last_line - cut->source.line > MOST_LINES_BACK ||
        sum->kind != OPERAND_REGISTER || flow_fact(kin, sum).bits != KIN_MEASURED || !is_untested_sum(kernel, sum))
        return false;
    store->watched = (uint32_t)(cut - kernel->instructions);
    store->high = UINT8_MAX;
    store->first = cut->source;
    return narrow_number_follow(launch, sum, CHAR_BIT, store) != TRUST_NONE && !store->shifted;
}

// As `unsigned char sum` makes: the compiler adds in a wider register, and cuts the total down from time to time.
static void add_narrow_sums(const Launch *launch, const FlowSolver *kin, NarrowStore store, GArray *stores)
{
    const Instruction *at = &launch->kernel->instructions[store.instruction];
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) cuts = g_ptr_array_new();
    find_cuts(launch->kernel, at, operand_item(at->operands, store.item), seen, cuts);
    for (guint i = 0; i < cuts->len; i++) {
        NarrowStore sum = store;
        if (cuts_a_sum(launch, kin, cuts->pdata[i], &sum)) g_array_append_val(stores, sum);
    }
}

static uint32_t narrow_buffer_of(const Launch *launch, const AddressSum *access)
{
    if (access->role != ROLE_STORE || access->buffers & (access->buffers - 1)) return NO_BUFFER;
    uint32_t buffer = (uint32_t)__builtin_ctz(access->buffers);
    ElementType type = launch->buffers[buffer].shape.type;
    uint32_t stored = ptx_types[launch->kernel->instructions[access->instruction].type].size;
    return type <= ELEMENT_I16 && stored == element_size(type) ? buffer : NO_BUFFER;
}

static GArray *find_stores(const Launch *launch)
{
    const Kernel *kernel = launch->kernel;
    GArray *stores = g_array_new(FALSE, FALSE, sizeof(NarrowStore));
    bool any = false;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        any |= at->role == ROLE_STORE && type_bits(at->type) <= 16;
    if (!any) return stores;
    g_autoptr(GArray) sums = address_sums_find(launch);
    FlowSolver kin = flow_start(kernel, (FlowProblem){NULL, kin_of_leaf, kin_of_result, NULL, NULL});
    bool settled = flow_solve(&kin);
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) {
        const Instruction *at = &kernel->instructions[access->instruction];
        uint32_t buffer = settled ? narrow_buffer_of(launch, access) : NO_BUFFER;
        for (uint32_t item = 0; buffer != NO_BUFFER && item < at->vector && stores->len < MOST_WATCHES; item++) {
            NarrowStore store = {access->instruction,         item, buffer, access->instruction, .first = at->source,
                                 .last_line = at->source.line};
            add_narrow_sums(launch, &kin, store, stores);
            if (may_overflow(launch, &kin, &store)) g_array_append_val(stores, store);
        }
    }
    flow_clear(&kin);
    if (stores->len > MOST_WATCHES) g_array_set_size(stores, MOST_WATCHES);
    return stores;
}

GArray *narrow_stores_find(const Launch *launch)
{
    static GPrivate latest = LAUNCH_MEMO_INIT;
    return launch_memo_get(&latest, launch, find_stores);
}
