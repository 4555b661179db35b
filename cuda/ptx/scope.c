#include "cuda/ptx/scope.h"

#include "cuda/base/limits.h"
#include "cuda/base/text.h"
#include "cuda/ptx/slot.h"
#include "cuda/ptx/variables.h"

static bool has_room_for_names(Lowering *lowering)
{
    const size_t limit = 4ULL * LIMIT_INSTRUCTIONS;
    return lowering->symbols->len + lowering->scopes->len < limit ||
           REFUSE(lowering, "with its calls inlined, this kernel is past the limit of %s names", grouped(limit).text);
}

bool scope_open(Lowering *lowering, uint32_t parent)
{
    if (!has_room_for_names(lowering)) return false;
    lowering->scope = lowering->scopes->len;
    PtxScope added = {parent, lowering->frame_bytes};
    g_array_append_val(lowering->scopes, added);
    return true;
}

void scope_close(Lowering *lowering)
{
    const PtxScope *closed = &g_array_index(lowering->scopes, PtxScope, lowering->scope);
    lowering->frame_bytes = closed->frame_bytes;
    lowering->scope = closed->parent;
}

// `.reg .b32 r, r<4>` declares r and r0 to r3, so ranges have names of their own.
static uint64_t key_of(uint32_t scope, bool range)
{
    return 2ULL * scope + range;
}

static PtxSymbol *symbol_in(const Lowering *lowering, uint64_t key, Span name)
{
    uint64_t index;
    return name_table_get(lowering->names, key, name, &index) ? &g_array_index(lowering->symbols, PtxSymbol, index)
                                                              : NULL;
}

static bool add_symbol(Lowering *lowering, uint64_t key, Span name, PtxSymbol symbol)
{
    if (!has_room_for_names(lowering)) return false;
    name_table_put(lowering->names, key, name, lowering->symbols->len);
    g_array_append_val(lowering->symbols, symbol);
    return true;
}

bool scope_define(Lowering *lowering, PtxToken name, PtxSymbol symbol)
{
    uint64_t key = key_of(lowering->scope, symbol.kind == SYMBOL_RANGE);
    if (span_is(name.text, "_")) return true;
    if (symbol_in(lowering, key, name.text)) return FAIL_AT(&lowering->lexer, name, "this name is declared twice");
    return add_symbol(lowering, key, name.text, symbol);
}

bool scope_declare(Lowering *lowering, const Declaration *declaration)
{
    PtxSymbol symbol = {.type = declaration->type, .vector = declaration->vector};
    if (declaration->is_register) {
        symbol.kind = declaration->range ? SYMBOL_RANGE : SYMBOL_REGISTER;
        symbol.index = declaration->range ? declaration->range : UNSET;
    } else if (declaration->space == SPACE_PARAM) {
        symbol.kind = SYMBOL_SLOT;
        if (!slot_new(lowering, declaration, &symbol.index)) return false;
    } else {
        symbol.kind = SYMBOL_VARIABLE;
        if (!variable_address(lowering, declaration, &symbol.address)) return false;
    }
    return scope_define(lowering, declaration->name, symbol);
}

PtxSymbol *scope_look_up(const Lowering *lowering, uint32_t scope, Span name)
{
    for (; scope != UNSET; scope = g_array_index(lowering->scopes, PtxScope, scope).parent) {
        PtxSymbol *symbol = symbol_in(lowering, key_of(scope, false), name);
        if (symbol) return symbol;
    }
    return NULL;
}

static const PtxSymbol *range_holding(const Lowering *lowering, uint32_t scope, Span name)
{
    uint64_t number = 0, weight = 1;
    for (size_t length = name.length; length-- > 1 && weight <= UINT32_MAX; weight *= 10) {
        char digit = name.start[length];
        if (digit < '0' || digit > '9') break;
        number += weight * (uint64_t)(digit - '0');
        const PtxSymbol *range = symbol_in(lowering, key_of(scope, true), (Span){name.start, length});
        if (range && number < range->index && (digit != '0' || weight == 1)) return range;
    }
    return NULL;
}

static bool find_symbol(Lowering *lowering, Span name, PtxSymbol **symbol)
{
    *symbol = NULL;
    for (uint32_t scope = lowering->scope; scope != UNSET && !*symbol;
         scope = g_array_index(lowering->scopes, PtxScope, scope).parent) {
        uint64_t key = key_of(scope, false);
        *symbol = symbol_in(lowering, key, name);
        const PtxSymbol *range = *symbol ? NULL : range_holding(lowering, scope, name);
        if (!range) continue;
        if (!add_symbol(lowering, key, name, (PtxSymbol){SYMBOL_REGISTER, range->type, range->vector, .index = UNSET}))
            return false;
        *symbol = symbol_in(lowering, key, name);
    }
    return true;
}

static bool number_registers(Lowering *lowering, PtxSymbol *symbol)
{
    if (symbol->index != UNSET) return true;
    symbol->index = lowering->registers->len;
    Operand unused;
    for (uint32_t i = 0; i < symbol->vector; i++)
        if (!lowering_new_register(lowering, symbol->type, &unused)) return false;
    return true;
}

static void expand_vector(Lowering *lowering, uint32_t count, Operand *operand)
{
    Operand *items = arena_allocate(&lowering->arena, count * sizeof *items);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = *operand;
        items[i].index += i;
    }
    *operand = (Operand){.kind = OPERAND_VECTOR, .index = count, .items = items};
}

bool scope_find_register(Lowering *lowering, PtxToken name, Operand *operand)
{
    const char *dot = memchr(name.text.start, '.', name.text.length);
    PtxSymbol *symbol;
    *operand = (Operand){0};
    if (!find_symbol(lowering, dot ? span_between(name.text.start, dot) : name.text, &symbol)) return false;
    if (!symbol || symbol->kind != SYMBOL_REGISTER) return true;
    if (!symbol->type)
        return REFUSE(lowering, "`%.*s` is a 128-bit register, which cannot be traced", SHOWN(name.text));
    if (!number_registers(lowering, symbol)) return false;
    *operand = (Operand){.kind = OPERAND_REGISTER, .type = symbol->type, .index = symbol->index};
    if (!dot && symbol->vector > 1) expand_vector(lowering, symbol->vector, operand);
    if (!dot) return true;

    static const char *const components[] = {".x .r", ".y .g", ".z .b", ".w .a"};
    for (uint32_t i = 0; symbol->vector > 1 && i < MIN(symbol->vector, COUNT_OF(components)); i++) {
        if (!span_among(span_between(dot, span_end(name.text)), components[i], ' ')) continue;
        operand->index += i;
        return true;
    }
    return REFUSE(lowering, "`%.*s` selects part of a register, which cannot be traced", SHOWN(name.text));
}
