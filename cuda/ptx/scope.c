// Names inside functions. Each pair of braces, in each inlined copy of a function, is a scope.
#include <stdlib.h>

#include "cuda/base/limits.h"
#include "cuda/base/text.h"
#include "cuda/ptx/lowering.h"

static bool has_room_for_names(Lowering *lowering)
{
    const size_t limit = 4ULL * LIMIT_INSTRUCTIONS;
    return lowering->symbols.count + lowering->scopes.count < limit ||
           REFUSE(lowering, "with its calls inlined, this kernel is past the limit of %s names", grouped(limit).text);
}

bool open_scope(Lowering *lowering, uint32_t parent)
{
    if (!has_room_for_names(lowering)) return false;
    lowering->scope = (uint32_t)lowering->scopes.count;
    return LIST_PUSH(lowering->scopes, (Scope){parent, lowering->frame_bytes}) || FAIL_NO_MEMORY(lowering->error);
}

void close_scope(Lowering *lowering)
{
    const Scope *closed = &lowering->scopes.items[lowering->scope];
    lowering->frame_bytes = closed->frame_bytes;
    lowering->scope = closed->parent;
}

// `.reg .b32 r, r<4>` declares r and r0 to r3, so ranges have names of their own.
static uint64_t key_of(uint32_t scope, bool range)
{
    return 2ULL * scope + range;
}

static Symbol *symbol_in(const Lowering *lowering, uint64_t key, Span name)
{
    uint64_t index;
    return table_get(&lowering->names, key, name, &index) ? &lowering->symbols.items[index] : NULL;
}

static bool add_symbol(Lowering *lowering, uint64_t key, Span name, Symbol symbol)
{
    if (!has_room_for_names(lowering)) return false;
    return (LIST_PUSH(lowering->symbols, symbol) &&
            table_put(&lowering->names, key, name, lowering->symbols.count - 1)) ||
           FAIL_NO_MEMORY(lowering->error);
}

bool define(Lowering *lowering, Token name, Symbol symbol)
{
    uint64_t key = key_of(lowering->scope, symbol.kind == SYMBOL_RANGE);
    if (span_is(name.text, "_")) return true;
    if (symbol_in(lowering, key, name.text)) return FAIL_AT(&lowering->lexer, name, "this name is declared twice");
    return add_symbol(lowering, key, name.text, symbol);
}

bool declare(Lowering *lowering, const Declaration *declaration)
{
    Symbol symbol = {.type = declaration->type, .vector = declaration->vector};
    if (declaration->is_register) {
        symbol.kind = declaration->range ? SYMBOL_RANGE : SYMBOL_REGISTER;
        symbol.index = declaration->range ? declaration->range : UNSET;
    } else if (declaration->space == SPACE_PARAM) {
        symbol.kind = SYMBOL_SLOT;
        if (!new_slot(lowering, declaration, &symbol.index)) return false;
    } else {
        symbol.kind = SYMBOL_VARIABLE;
        if (!variable_address(lowering, declaration, &symbol.address)) return false;
    }
    return define(lowering, declaration->name, symbol);
}

Symbol *look_up(const Lowering *lowering, uint32_t scope, Span name)
{
    for (; scope != UNSET; scope = lowering->scopes.items[scope].parent) {
        Symbol *symbol = symbol_in(lowering, key_of(scope, false), name);
        if (symbol) return symbol;
    }
    return NULL;
}

static const Symbol *range_holding(const Lowering *lowering, uint32_t scope, Span name)
{
    uint64_t number = 0, weight = 1;
    for (size_t length = name.length; length-- > 1 && weight <= UINT32_MAX; weight *= 10) {
        char digit = name.start[length];
        if (digit < '0' || digit > '9') break;
        number += weight * (uint64_t)(digit - '0');
        const Symbol *range = symbol_in(lowering, key_of(scope, true), (Span){name.start, length});
        if (range && number < range->index && (digit != '0' || weight == 1)) return range;
    }
    return NULL;
}

static bool find_symbol(Lowering *lowering, Span name, Symbol **symbol)
{
    *symbol = NULL;
    for (uint32_t scope = lowering->scope; scope != UNSET && !*symbol; scope = lowering->scopes.items[scope].parent) {
        uint64_t key = key_of(scope, false);
        *symbol = symbol_in(lowering, key, name);
        const Symbol *range = *symbol ? NULL : range_holding(lowering, scope, name);
        if (!range) continue;
        if (!add_symbol(lowering, key, name, (Symbol){SYMBOL_REGISTER, range->type, range->vector, .index = UNSET}))
            return false;
        *symbol = symbol_in(lowering, key, name);
    }
    return true;
}

static bool number_registers(Lowering *lowering, Symbol *symbol)
{
    if (symbol->index != UNSET) return true;
    symbol->index = (uint32_t)lowering->registers.count;
    Operand unused;
    for (uint32_t i = 0; i < symbol->vector; i++)
        if (!new_register(lowering, symbol->type, &unused)) return false;
    return true;
}

static bool expand_vector(Lowering *lowering, uint32_t count, Operand *operand)
{
    Operand *items = arena_allocate(&lowering->arena, count * sizeof *items);
    if (!items) return FAIL_NO_MEMORY(lowering->error);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = *operand;
        items[i].index += i;
    }
    *operand = (Operand){.kind = OPERAND_VECTOR, .index = count, .items = items};
    return true;
}

bool find_register(Lowering *lowering, Token name, Operand *operand)
{
    const char *dot = memchr(name.text.start, '.', name.text.length);
    Symbol *symbol;
    *operand = (Operand){0};
    if (!find_symbol(lowering, dot ? span_between(name.text.start, dot) : name.text, &symbol)) return false;
    if (!symbol || symbol->kind != SYMBOL_REGISTER) return true;
    if (!symbol->type)
        return REFUSE(lowering, "`%.*s` is a 128-bit register, which cannot be traced", SHOWN(name.text));
    if (!number_registers(lowering, symbol)) return false;
    *operand = (Operand){.kind = OPERAND_REGISTER, .type = symbol->type, .index = symbol->index};
    if (!dot) return symbol->vector == 1 || expand_vector(lowering, symbol->vector, operand);

    static const char *const components[] = {".x .r", ".y .g", ".z .b", ".w .a"};
    for (uint32_t i = 0; symbol->vector > 1 && i < MIN(symbol->vector, COUNT_OF(components)); i++) {
        if (!span_among(span_between(dot, span_end(name.text)), components[i], ' ')) continue;
        operand->index += i;
        return true;
    }
    return REFUSE(lowering, "`%.*s` selects part of a register, which cannot be traced", SHOWN(name.text));
}
