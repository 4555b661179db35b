// Calls: the runtime's own become instructions, and the rest are inlined, through a pointer too.
#include <stdlib.h>

#include "cuda/base/limits.h"
#include "cuda/compile/demangle.h"
#include "cuda/ptx/lowering.h"

typedef struct {
    Token name;
    Values results, arguments;
    Values returned; // the function's own results
} Call;

static bool parse_value(Lowering *lowering, Value *value)
{
    Lexer *lexer = &lowering->lexer;
    Token token = lexer->token;
    const Symbol *symbol = look_up(lowering, lowering->scope, token.text);
    *value = (Value){.slot = symbol && symbol->kind == SYMBOL_SLOT ? symbol->index : UNSET};
    if (value->slot != UNSET) {
        lexer_take(lexer);
        return true;
    }
    if (!parse_operand(lowering, &value->operand) || !copy_special(lowering, &value->operand)) return false;
    return value->operand.kind == OPERAND_REGISTER || value->operand.kind == OPERAND_IMMEDIATE ||
           FAIL_AT(lexer, token, "expected a parameter, a register or a number");
}

static bool parse_values(Lowering *lowering, Values *values)
{
    Lexer *lexer = &lowering->lexer;
    if (!lexer_expect(lexer, "(")) return false;
    if (lexer_accept(lexer, ")")) return true;
    do {
        Value value;
        if (!parse_value(lowering, &value)) return false;
        if (!LIST_PUSH(*values, value)) return FAIL_NO_MEMORY(lowering->error);
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ")");
}

static bool mismatch(Lowering *lowering, const Call *call)
{
    return FAIL_AT(&lowering->lexer, call->name, "this call does not match the function's parameters and results");
}

static bool copy_value(Lowering *lowering, const Call *call, Value to, Value from)
{
    if (to.slot != UNSET && to.slot == from.slot) return true;
    uint32_t size = value_size(lowering, to);
    bool fits = from.operand.kind == OPERAND_IMMEDIATE ? size && size <= 8 && !(size & (size - 1))
                                                       : size == value_size(lowering, from);
    if (!fits || (to.slot == UNSET && to.operand.kind != OPERAND_REGISTER)) return mismatch(lowering, call);
    if (to.slot == UNSET && from.slot == UNSET)
        return emit_move(lowering, (Operand){0}, to.operand.type, to.operand, from.operand);

    bool stores = to.slot != UNSET;
    Operand operand = stores ? from.operand : to.operand;
    if (!size || operand.kind == OPERAND_NONE) return mismatch(lowering, call);
    Instruction access = {.role = stores ? ROLE_STORE : ROLE_LOAD,
                          .operand_count = 1,
                          .space = SPACE_LOCAL,
                          .type = bits_type(size),
                          .size = size};
    if (operand.kind == OPERAND_IMMEDIATE && operand.type != TYPE_S64 && size >= 4)
        access.type = size == 4 ? TYPE_F32 : TYPE_F64;
    access.spelling = arena_format(&lowering->arena, "%s.local.%s", stores ? "st" : "ld", ptx_types[access.type].name);
    return emit_slot_access(lowering, stores ? to.slot : from.slot, access, operand);
}

// Declares one of the function's parameters or results. Where both sides use a `.param`, they share it.
static bool parse_formal(Lowering *lowering, const Call *call, Value actual, Value *formal)
{
    Lexer *lexer = &lowering->lexer;
    Declaration declared;
    if (!parse_specifiers(lexer, &declared) || !parse_declarator(lexer, &declared)) return false;
    if (declared.space == SPACE_PARAM) {
        *formal = (Value){.slot = actual.slot};
        if (actual.slot == UNSET && !new_slot(lowering, &declared, &formal->slot)) return false;
        return define(lowering, declared.name, (Symbol){SYMBOL_SLOT, declared.type, .index = formal->slot});
    }
    *formal = (Value){.slot = UNSET};
    if (!declare(lowering, &declared) || !find_register(lowering, declared.name, &formal->operand)) return false;
    return formal->operand.kind == OPERAND_REGISTER || mismatch(lowering, call);
}

static bool parse_formals(Lowering *lowering, Call *call, const Values *actuals)
{
    Lexer *lexer = &lowering->lexer;
    size_t count = 0;
    if (lexer_accept(lexer, "(") && !lexer_accept(lexer, ")")) {
        do {
            if (count == actuals->count) return mismatch(lowering, call);
            Value actual = actuals->items[count++], formal;
            if (!parse_formal(lowering, call, actual, &formal)) return false;
            if (actuals == &call->arguments) {
                if (!copy_value(lowering, call, formal, actual)) return false;
            } else if (!LIST_PUSH(call->returned, formal)) {
                return FAIL_NO_MEMORY(lowering->error);
            }
        } while (lexer_accept(lexer, ","));
        if (!lexer_expect(lexer, ")")) return false;
    }
    return count == actuals->count || mismatch(lowering, call);
}

static bool lower_function(Lowering *lowering, Call *call)
{
    Lexer *lexer = &lowering->lexer;
    lexer->token = lowering->activation->function->header;
    if (!open_scope(lowering, UNSET) || !parse_formals(lowering, call, &call->results)) return false;
    lexer_take(lexer); // its name
    if (!parse_formals(lowering, call, &call->arguments)) return false;
    lexer_skip_to(lexer, "{");
    if (!lower_body(lowering)) return false;
    close_scope(lowering);
    return true;
}

static bool refuse_call(Lowering *lowering, const Function *function, const char *reason)
{
    const char *name = demangle(&lowering->arena, function->name);
    if (!name) return FAIL_NO_MEMORY(lowering->error);
    return REFUSE(lowering, "cannot trace the call to `%.*s`: %s", SHOWN(without_parameters(span_of(name))), reason);
}

static bool inline_call(Lowering *lowering, Call *call, const Function *function)
{
    const Activation *caller = lowering->activation;
    uint32_t depth = 0;
    for (const Activation *outer = caller; outer; outer = outer->caller, depth++)
        if (outer->function == function)
            return refuse_call(lowering, function, "recursion is not supported; use a loop");
    if (depth > LIMIT_NESTING) return REFUSE(lowering, "calls nest deeper than the limit of %d", LIMIT_NESTING);
    if (!count_text(lowering, function->bytes)) return false;

    Token after = lowering->lexer.token;
    uint32_t scope = lowering->scope;
    SourceLine source = lowering->source;
    Activation callee = {caller, function, lowering->jumps.count};
    lowering->activation = &callee;
    call->returned.count = 0;
    bool lowered = lower_function(lowering, call);
    lowering->activation = caller;
    lowering->lexer.token = after;
    lowering->scope = scope;
    lowering->source = source;
    for (size_t i = 0; lowered && i < call->returned.count; i++)
        lowered = copy_value(lowering, call, call->results.items[i], call->returned.items[i]);
    return lowered;
}

// Inlines the function behind a test of the pointer. The branches that leave the call are chained through their
// targets.
static bool lower_candidate(Lowering *lowering, Call *call, Operand pointer, size_t index, uint32_t *last_exit)
{
    Operand differs;
    if (!new_register(lowering, TYPE_PRED, &differs) ||
        !emit(lowering, (Instruction){.spelling = "setp.ne.u64", .operand_count = 3},
              (Operand[]){differs, pointer, operand_immediate(function_address(index))}))
        return false;
    size_t skip = lowering->instructions.count;
    if (!emit_bra(lowering, differs, 0) || !inline_call(lowering, call, &lowering->module->functions.items[index]) ||
        !emit_bra(lowering, (Operand){0}, *last_exit))
        return false;
    *last_exit = (uint32_t)lowering->instructions.count - 1;
    lowering->instructions.items[skip].target = *last_exit + 1;
    return true;
}

// A pointer that is none of the functions that it could be, such as a null one or the host's, traps.
static bool lower_indirect_call(Lowering *lowering, Call *call, Operand pointer)
{
    const Module *module = lowering->module;
    if (pointer.kind != OPERAND_REGISTER || ptx_types[pointer.type].size != 8)
        return FAIL_AT(&lowering->lexer, call->name, "a function's address needs a register of 64 bits");
    if (!find_addressed_functions(lowering) || !count_text(lowering, module->functions.count)) return false;
    uint32_t last_exit = UNSET;
    for (size_t i = 0; i < module->functions.count; i++)
        if (lowering->addressed[i] &&
            function_fits(lowering, &module->functions.items[i], &call->results, &call->arguments) &&
            !lower_candidate(lowering, call, pointer, i, &last_exit))
            return false;
    if (last_exit == UNSET)
        return REFUSE(lowering, "cannot trace this `call` through a pointer: this file takes the address of no "
                                "function that fits it; #include the code that does");
    if (!emit(lowering, (Instruction){.role = ROLE_TRAP, .spelling = "call"}, NULL)) return false;
    while (last_exit != UNSET) {
        Instruction *exit = &lowering->instructions.items[last_exit];
        last_exit = exit->target;
        exit->target = (uint32_t)lowering->instructions.count;
    }
    return true;
}

// The result, which on a GPU is how many arguments the format used, is always 0.
static bool lower_print(Lowering *lowering, const Call *call)
{
    Operand operands[2];
    if (call->arguments.count != 2 || call->results.count > 1) return mismatch(lowering, call);
    for (size_t i = 0; i < 2; i++)
        if (!new_register(lowering, TYPE_B64, &operands[i]) ||
            !copy_value(lowering, call, (Value){UNSET, operands[i]}, call->arguments.items[i]))
            return false;
    return emit(lowering, (Instruction){.role = ROLE_PRINT, .spelling = "vprintf", .operand_count = 2}, operands) &&
           (!call->results.count ||
            copy_value(lowering, call, call->results.items[0], (Value){UNSET, operand_immediate(0)}));
}

static bool parse_and_lower(Lowering *lowering, Call *call)
{
    Lexer *lexer = &lowering->lexer;
    const Module *module = lowering->module;
    Operand pointer;
    if (lexer_sees(lexer, "(") && !(parse_values(lowering, &call->results) && lexer_expect(lexer, ","))) return false;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a function", &call->name) ||
        !find_register(lowering, call->name, &pointer))
        return false;
    if (lexer_accept(lexer, ",") && lexer_sees(lexer, "(") && !parse_values(lowering, &call->arguments)) return false;
    if (pointer.kind != OPERAND_NONE) {
        lexer_accept(lexer, ",");
        return lexer_expect_kind(lexer, TOKEN_WORD, "a prototype", &(Token){0}) &&
               lower_indirect_call(lowering, call, pointer);
    }

    uint64_t index;
    if (!table_get(&module->names, FUNCTION_NAMES, call->name.text, &index))
        return FAIL_AT(lexer, call->name, "no function has this name");
    const Function *function = &module->functions.items[index];
    if (function->is_entry) return FAIL_AT(lexer, call->name, "a kernel cannot be called");
    if (function->bytes) return inline_call(lowering, call, function);
    if (span_is(function->name, "vprintf")) return lower_print(lowering, call);
    if (span_is(function->name, "__assertfail"))
        return emit(lowering, (Instruction){.role = ROLE_ASSERT, .spelling = "__assertfail"}, NULL);
    if (span_among(function->name, "malloc free __nv_aligned_device_malloc", ' '))
        return refuse_call(lowering, function,
                           "the device heap (malloc, free, new, delete) is not supported; pass a buffer");
    return refuse_call(lowering, function, "it is not defined in this file; #include its definition");
}

bool lower_call(Lowering *lowering)
{
    Call call = {0};
    bool lowered = parse_and_lower(lowering, &call);
    free(call.results.items);
    free(call.arguments.items);
    free(call.returned.items);
    return lowered;
}
