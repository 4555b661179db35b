#include "cuda/ptx/operand.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cuda/ptx/local_arrays.h"
#include "cuda/ptx/scope.h"
#include "cuda/ptx/slot.h"
#include "cuda/ptx/variables.h"

// Registers that tell of the hardware read the same everywhere. A launch has no clusters, so each block is its own.
static const struct {
    const char *pattern;
    uint64_t value;
} fixed_registers[] = {
    {"%smid", 0},
    {"%nsmid", 1},
    {"%nwarpid", 32},
    {"%gridid", 0},
    {"%envreg[0-9]*", 0},
    {"%pm[0-7]*", 0},
    {"%clock_hi", 0},
    {"%globaltimer_hi", 0},
    {"%*tid.w", 0},
    {"%*ctaid.w", 0},
    {"%cluster_cta*", 0},
    {"%cluster_ncta*", 1},
    {"%is_explicit_cluster", 0},
};

static const struct {
    const char *names;
    Special special;
} other_names[] = {
    {"%clock64 %globaltimer %globaltimer_lo", SPECIAL_CLOCK},
    {"%clusterid.x", SPECIAL_CTAID_X},
    {"%clusterid.y", SPECIAL_CTAID_Y},
    {"%clusterid.z", SPECIAL_CTAID_Z},
    {"%nclusterid.x", SPECIAL_NCTAID_X},
    {"%nclusterid.y", SPECIAL_NCTAID_Y},
    {"%nclusterid.z", SPECIAL_NCTAID_Z},
};

static Operand special_register(Span name)
{
    Operand operand = {.kind = OPERAND_SPECIAL, .index = UNSET};
    operand.type = span_among(name, "%clock64 %globaltimer", ' ') ? TYPE_U64 : TYPE_U32;
    for (uint32_t i = 0; i < SPECIAL_COUNT; i++)
        if (span_is(name, special_names[i])) operand.index = i;
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (span_among(name, other_names[i].names, ' ')) operand.index = other_names[i].special;
    if (operand.index != UNSET) return operand;

    char *text = g_strndup(name.start, name.length);
    operand = (Operand){0};
    for (size_t i = 0; i < COUNT_OF(fixed_registers) && operand.kind == OPERAND_NONE; i++)
        if (fnmatch(fixed_registers[i].pattern, text, 0) == 0) operand = operand_immediate(fixed_registers[i].value);
    g_free(text);
    return operand;
}

static bool add_offset(Lexer *lexer, PtxAddress *address)
{
    uint64_t offset = 0;
    if ((lexer_sees(lexer, "+") || lexer_sees(lexer, "-")) && !constant_parse_integer(lexer, &offset)) return false;
    address->offset += offset;
    return true;
}

static bool find_address(Lowering *lowering, PtxToken name, PtxAddress *address, PtxType *type)
{
    const Module *module = lowering->module;
    const PtxSymbol *symbol = scope_look_up(lowering, lowering->scope, name.text);
    uint64_t index;
    if (symbol && (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_SLOT)) {
        *type = symbol->type;
        address->offset = symbol->address;
        if (symbol->kind == SYMBOL_SLOT) address->slot = symbol->index;
        return true;
    }
    if (name_table_get(module->names, VARIABLE_NAMES, name.text, &index)) {
        *type = g_array_index(module->variables, Declaration, index).type;
        return variable_address(lowering, &g_array_index(module->variables, Declaration, index), &address->offset);
    }
    if (span_is(name.text, "%reserved_smem_offset_1")) { // where cooperative groups keep their scratch space
        static const Declaration reserved = {
            .name.text = {"reserved", 8}, .space = SPACE_SHARED, .type = TYPE_B8, .alignment = 16, .size = 1024};
        return variable_address(lowering, &reserved, &address->offset);
    }
    if (!name_table_get(module->names, FUNCTION_NAMES, name.text, &index))
        return FAIL_AT(&lowering->lexer, name, "`%.*s` is not a declared register or variable", SHOWN(name.text));
    address->offset = g_array_index(module->functions, Function, index).address;
    return true;
}

// name, name+offset or name[index]
bool operand_parse_symbol(Lowering *lowering, PtxAddress *address)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken name;
    PtxType type = TYPE_NONE;
    *address = (PtxAddress){.slot = UNSET};
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a name", &name) || !find_address(lowering, name, address, &type))
        return false;
    if (!lexer_accept(lexer, "[")) return add_offset(lexer, address);
    uint64_t index;
    if (!constant_parse_integer(lexer, &index)) return false;
    address->offset += index * ptx_types[type].size;
    return lexer_expect(lexer, "]");
}

// What stands between the brackets.
bool operand_parse_address(Lowering *lowering, PtxAddress *address)
{
    Lexer *lexer = &lowering->lexer;
    *address = (PtxAddress){.slot = UNSET};
    if (lexer->token.kind != TOKEN_WORD) return constant_parse_integer(lexer, &address->offset);
    if (!scope_find_register(lowering, lexer->token, &address->base)) return false;
    if (address->base.kind == OPERAND_NONE) return operand_parse_symbol(lowering, address);
    PtxToken name = lexer_take(lexer);
    if (address->base.kind != OPERAND_REGISTER || ptx_types[address->base.type].size < 4)
        return FAIL_AT(lexer, name, "an address needs a register of 32 or 64 bits");
    address->offset = depot_shift(lowering, name.text.start);
    return add_offset(lexer, address);
}

static bool parse_named(Lowering *lowering, Operand *operand)
{
    Lexer *lexer = &lowering->lexer;
    if (!scope_find_register(lowering, lexer->token, operand)) return false;
    if (operand->kind == OPERAND_NONE && *lexer->token.text.start == '%')
        *operand = special_register(lexer->token.text);
    if (operand->kind != OPERAND_NONE || lexer_sees(lexer, "_")) {
        lexer_take(lexer);
        return true;
    }
    PtxAddress address;
    uint64_t start = 0;
    if (!operand_parse_symbol(lowering, &address)) return false;
    if (address.slot != UNSET && !slot_address(lowering, address.slot, &start)) return false;
    *operand = operand_immediate(start + address.offset);
    return true;
}

static bool parse_simple(Lowering *lowering, Operand *operand)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken first = lexer->token;
    bool negated = lexer_accept(lexer, "!");
    if (lexer->token.kind != TOKEN_WORD || lexer_sees(lexer, "WARP_SZ")) {
        lexer->token = first;
        if (first.kind == TOKEN_END || span_among(first.text, ", ; } {", ' '))
            return FAIL_EXPECTED(lexer, "an operand");
        return constant_parse(lexer, operand);
    }
    if (!parse_named(lowering, operand)) return false;
    operand->negated = negated;
    return !negated || operand->type == TYPE_PRED || FAIL_AT(lexer, first, "only a predicate can be negated");
}

bool operand_copy_special(Lowering *lowering, Operand *operand)
{
    Operand special = *operand;
    return special.kind != OPERAND_SPECIAL ||
           (lowering_new_register(lowering, special.type, operand) &&
            lowering_emit_move(lowering, (Operand){0}, special.type, *operand, special));
}

// Items hold only registers, immediates and sinks.
static bool parse_item(Lowering *lowering, Operand *item)
{
    PtxToken token = lowering->lexer.token;
    if (!parse_simple(lowering, item)) return false;
    if (item->kind == OPERAND_VECTOR) return FAIL_AT(&lowering->lexer, token, "a vector cannot hold a vector");
    return operand_copy_special(lowering, item);
}

static Operand group(Lowering *lowering, OperandKind kind, const Operand *items, uint32_t count)
{
    return (Operand){.kind = kind, .index = count, .items = arena_copy(&lowering->arena, items, count * sizeof *items)};
}

static bool parse_vector(Lowering *lowering, Operand *operand)
{
    Lexer *lexer = &lowering->lexer;
    Operand items[128]; // the most that a matrix instruction takes
    uint32_t count = 0;
    do {
        if (!parse_item(lowering, &items[count++])) return false;
    } while (count < COUNT_OF(items) && lexer_accept(lexer, ","));
    if (!lexer_expect(lexer, "}")) return false;
    *operand = count == 1 ? items[0] : group(lowering, OPERAND_VECTOR, items, count);
    return true;
}

bool operand_parse(Lowering *lowering, Operand *operand)
{
    Lexer *lexer = &lowering->lexer;
    if (lexer_accept(lexer, "{")) return parse_vector(lowering, operand);
    if (!parse_simple(lowering, operand)) return false;
    if (operand->kind > OPERAND_REGISTER || !lexer_accept(lexer, "|")) return true;
    Operand pair[2] = {*operand};
    PtxToken second = lexer->token;
    if (!parse_item(lowering, &pair[1])) return false;
    if (pair[1].kind != OPERAND_NONE && pair[1].type != TYPE_PRED)
        return FAIL_AT(lexer, second, "expected a predicate");
    *operand = group(lowering, OPERAND_PAIR, pair, 2);
    return true;
}
