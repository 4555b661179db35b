#include "cuda/ptx/call.h"

#include "cuda/base/limits.h"
#include "cuda/compile/demangle.h"
#include "cuda/ptx/body.h"
#include "cuda/ptx/callees.h"
#include "cuda/ptx/operand.h"
#include "cuda/ptx/recursion.h"
#include "cuda/ptx/scope.h"
#include "cuda/ptx/slot.h"

typedef struct {
    PtxToken name;
    GArray *results, *arguments; // of CallValue
    GArray *returned;            // the function's own results
} PtxCall;

static bool parse_value(Lowering *lowering, CallValue *value)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken token = lexer->token;
    const PtxSymbol *symbol = scope_look_up(lowering, lowering->scope, token.text);
    *value = (CallValue){.slot = symbol && symbol->kind == SYMBOL_SLOT ? symbol->index : UNSET};
    if (value->slot != UNSET) {
        lexer_take(lexer);
        return true;
    }
    if (!operand_parse(lowering, &value->operand) || !operand_copy_special(lowering, &value->operand)) return false;
    return value->operand.kind == OPERAND_REGISTER || value->operand.kind == OPERAND_IMMEDIATE ||
           FAIL_AT(lexer, token, "expected a parameter, a register or a number");
}

static bool parse_values(Lowering *lowering, GArray *values)
{
    Lexer *lexer = &lowering->lexer;
    if (!lexer_expect(lexer, "(")) return false;
    if (lexer_accept(lexer, ")")) return true;
    do {
        CallValue value;
        if (!parse_value(lowering, &value)) return false;
        g_array_append_val(values, value);
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ")");
}

static bool mismatch(Lowering *lowering, const PtxCall *call)
{
    return FAIL_AT(&lowering->lexer, call->name, "this call does not match the function's parameters and results");
}

static bool copy_value(Lowering *lowering, const PtxCall *call, CallValue to, CallValue from)
{
    if (to.slot != UNSET && to.slot == from.slot) return true;
    uint32_t size = call_value_size(lowering, to);
    bool fits = from.operand.kind == OPERAND_IMMEDIATE ? size && size <= 8 && !(size & (size - 1))
                                                       : size == call_value_size(lowering, from);
    if (!fits || (to.slot == UNSET && to.operand.kind != OPERAND_REGISTER)) return mismatch(lowering, call);
    if (to.slot == UNSET && from.slot == UNSET)
        return lowering_emit_move(lowering, (Operand){0}, to.operand.type, to.operand, from.operand);

    bool stores = to.slot != UNSET;
    Operand operand = stores ? from.operand : to.operand;
    if (!size || operand.kind == OPERAND_NONE) return mismatch(lowering, call);
    PtxType type = type_of_size(size);
    if (operand.kind == OPERAND_IMMEDIATE && operand.type != TYPE_S64 && size >= 4)
        type = size == 4 ? TYPE_F32 : TYPE_F64;
    char *spelling = g_strconcat(stores ? "st.local." : "ld.local.", ptx_types[type].name, NULL);
    Instruction access = lowering_instruction(lowering, spelling, (Operand){0}, 1);
    g_free(spelling);
    access.size = size;
    return slot_emit_access(lowering, stores ? to.slot : from.slot, access, operand);
}

// Declares one of the function's parameters or results. Where both sides use a `.param`, they share it.
static bool parse_formal(Lowering *lowering, const PtxCall *call, CallValue actual, CallValue *formal)
{
    Lexer *lexer = &lowering->lexer;
    Declaration declared;
    if (!declaration_parse_specifiers(lexer, &declared) || !declaration_parse_declarator(lexer, &declared))
        return false;
    if (declared.space == SPACE_PARAM) {
        *formal = (CallValue){.slot = actual.slot};
        if (actual.slot == UNSET && !slot_new(lowering, &declared, &formal->slot)) return false;
        return scope_define(lowering, declared.name, (PtxSymbol){SYMBOL_SLOT, declared.type, .index = formal->slot});
    }
    *formal = (CallValue){.slot = UNSET};
    if (!scope_declare(lowering, &declared) || !scope_find_register(lowering, declared.name, &formal->operand))
        return false;
    return formal->operand.kind == OPERAND_REGISTER || mismatch(lowering, call);
}

static bool parse_formals(Lowering *lowering, PtxCall *call, GArray *actuals)
{
    Lexer *lexer = &lowering->lexer;
    size_t count = 0;
    if (lexer_accept(lexer, "(") && !lexer_accept(lexer, ")")) {
        do {
            if (count == actuals->len) return mismatch(lowering, call);
            CallValue actual = g_array_index(actuals, CallValue, count++), formal;
            if (!parse_formal(lowering, call, actual, &formal)) return false;
            if (actuals == call->arguments) {
                if (!copy_value(lowering, call, formal, actual)) return false;
            } else {
                g_array_append_val(call->returned, formal);
            }
        } while (lexer_accept(lexer, ","));
        if (!lexer_expect(lexer, ")")) return false;
    }
    return count == actuals->len || mismatch(lowering, call);
}

static bool lower_function(Lowering *lowering, PtxCall *call)
{
    Lexer *lexer = &lowering->lexer;
    lexer->token = lowering->activation->function->header;
    if (!scope_open(lowering, UNSET) || !parse_formals(lowering, call, call->results)) return false;
    lexer_take(lexer); // its name
    if (!parse_formals(lowering, call, call->arguments)) return false;
    lexer_skip_to(lexer, "{");
    if (!body_lower(lowering)) return false;
    scope_close(lowering);
    return true;
}

static bool refuse_call(Lowering *lowering, const Function *function, const char *reason)
{
    char *name = demangle_symbol(function->name);
    lowering_refuse(lowering, "cannot trace the call to `%.*s`: %s", SHOWN(without_parameters(span_of(name))), reason);
    g_free(name);
    return false;
}

static bool inline_function(Lowering *lowering, PtxCall *call, const Function *function)
{
    Activation *caller = lowering->activation;
    uint32_t depth = 0;
    for (const Activation *outer = caller; outer; outer = outer->caller) depth++;
    if (depth > LIMIT_NESTING) return REFUSE(lowering, "calls nest deeper than the limit of %d", LIMIT_NESTING);
    if (!lowering_count_text(lowering, function->bytes)) return false;

    PtxToken after = lowering->lexer.token;
    uint32_t scope = lowering->scope;
    SourceLine source = lowering->source;
    InstructionPlace place = lowering->place;
    lowering->place = (InstructionPlace){0};
    Activation callee = {caller, function, .first_jump = lowering->jumps->len};
    lowering->activation = &callee;
    g_array_set_size(call->returned, 0);
    bool lowered = lower_function(lowering, call);
    lowering->activation = caller;
    lowering->lexer.token = after;
    lowering->scope = scope;
    lowering->source = source;
    lowering->place = place;
    for (size_t i = 0; lowered && i < call->returned->len; i++)
        lowered = copy_value(lowering, call, g_array_index(call->results, CallValue, i),
                             g_array_index(call->returned, CallValue, i));
    return lowered;
}

static bool inline_call(Lowering *lowering, PtxCall *call, const Function *function)
{
    OpenCall own = {.function = function, .results = call->results, .arguments = call->arguments},
             *like = open_call_like(lowering, &own);
    if (like) return open_call_reenter(lowering, like, &own);
    return open_call_end(lowering, &own, open_call_begin(lowering, &own) && inline_function(lowering, call, function));
}

// Inlines the function behind a test of the pointer. The branches that leave the call are chained through their
// targets.
static bool lower_candidate(Lowering *lowering, PtxCall *call, Operand pointer, const Function *function,
                            uint32_t *last_exit)
{
    Operand differs;
    if (!lowering_new_register(lowering, TYPE_PRED, &differs) ||
        !LOWERING_PUT(lowering, "setp.ne.u64", differs, pointer, operand_immediate(function->address)))
        return false;
    uint32_t skip = lowering->instructions->len;
    if (!lowering_emit_branch(lowering, differs, 0) || !inline_call(lowering, call, function) ||
        !lowering_emit_branch(lowering, (Operand){0}, *last_exit))
        return false;
    *last_exit = lowering->instructions->len - 1;
    lowering_land_here(lowering, skip);
    return true;
}

// A pointer that is none of the functions that it could be, such as a null one or the host's, traps.
static bool lower_candidates(Lowering *lowering, PtxCall *call, Operand pointer)
{
    const Module *module = lowering->module;
    callees_find(lowering);
    if (!lowering_count_text(lowering, module->functions->len)) return false;
    uint32_t last_exit = UNSET;
    for (size_t i = 0; i < module->functions->len; i++) {
        const Function *function = &g_array_index(module->functions, Function, i);
        if (lowering->addressed[i] && callee_fits(lowering, function, call->results, call->arguments) &&
            !lower_candidate(lowering, call, pointer, function, &last_exit))
            return false;
    }
    if (last_exit == UNSET)
        return REFUSE(lowering, "cannot trace this `call` through a pointer: this file takes the address of no "
                                "function that fits it; #include the code that does");
    if (!lowering_emit(lowering, lowering_instruction(lowering, "call", (Operand){0}, 0), NULL)) return false;
    while (last_exit != UNSET) {
        Instruction *exit = &g_array_index(lowering->instructions, Instruction, last_exit);
        last_exit = exit->target;
        exit->target = lowering->instructions->len;
    }
    return true;
}

static bool lower_indirect_call(Lowering *lowering, PtxCall *call, Operand pointer)
{
    if (pointer.kind != OPERAND_REGISTER || ptx_types[pointer.type].size != 8)
        return FAIL_AT(&lowering->lexer, call->name, "a function's address needs a register of 64 bits");
    OpenCall own = {.pointer = pointer, .results = call->results, .arguments = call->arguments},
             *like = open_call_like(lowering, &own);
    if (like) return open_call_reenter(lowering, like, &own);
    return open_call_end(lowering, &own,
                         open_call_begin(lowering, &own) && lower_candidates(lowering, call, own.pointer));
}

// Every block is aligned for any access, so an alignment that is asked for can be dropped.
static bool lower_heap_call(Lowering *lowering, const PtxCall *call, bool frees)
{
    Operand given, block;
    if (!call->arguments->len || call->results->len != !frees) return mismatch(lowering, call);
    lowering->kernel->calls_heap = true;
    if (!lowering_new_register(lowering, TYPE_B64, &given) ||
        !copy_value(lowering, call, (CallValue){UNSET, given}, g_array_index(call->arguments, CallValue, 0)))
        return false;
    if (frees) return LOWERING_PUT(lowering, "free", given);
    return lowering_new_register(lowering, TYPE_B64, &block) && LOWERING_PUT(lowering, "malloc", block, given) &&
           copy_value(lowering, call, g_array_index(call->results, CallValue, 0), (CallValue){UNSET, block});
}

// The result, which on a GPU is how many arguments the format used, is always 0.
static bool lower_print(Lowering *lowering, const PtxCall *call)
{
    Operand operands[2];
    if (call->arguments->len != 2 || call->results->len > 1) return mismatch(lowering, call);
    for (size_t i = 0; i < 2; i++)
        if (!lowering_new_register(lowering, TYPE_B64, &operands[i]) ||
            !copy_value(lowering, call, (CallValue){UNSET, operands[i]}, g_array_index(call->arguments, CallValue, i)))
            return false;
    return lowering_emit(lowering, lowering_instruction(lowering, "vprintf", (Operand){0}, 2), operands) &&
           (!call->results->len || copy_value(lowering, call, g_array_index(call->results, CallValue, 0),
                                              (CallValue){UNSET, operand_immediate(0)}));
}

static bool parse_and_lower(Lowering *lowering, PtxCall *call)
{
    Lexer *lexer = &lowering->lexer;
    const Module *module = lowering->module;
    Operand pointer;
    if (lexer_sees(lexer, "(") && !(parse_values(lowering, call->results) && lexer_expect(lexer, ","))) return false;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a function", &call->name) ||
        !scope_find_register(lowering, call->name, &pointer))
        return false;
    if (lexer_accept(lexer, ",") && lexer_sees(lexer, "(") && !parse_values(lowering, call->arguments)) return false;
    if (pointer.kind != OPERAND_NONE) {
        lexer_accept(lexer, ",");
        return lexer_expect_kind(lexer, TOKEN_WORD, "a prototype", &(PtxToken){0}) &&
               lower_indirect_call(lowering, call, pointer);
    }

    uint64_t index;
    if (!name_table_get(module->names, FUNCTION_NAMES, call->name.text, &index))
        return FAIL_AT(lexer, call->name, "no function has this name");
    const Function *function = &g_array_index(module->functions, Function, index);
    if (function->is_entry) return FAIL_AT(lexer, call->name, "a kernel cannot be called");
    if (function->bytes) return inline_call(lowering, call, function);
    if (span_is(function->name, "vprintf")) return lower_print(lowering, call);
    if (span_is(function->name, "__assertfail"))
        return lowering_emit(lowering, lowering_instruction(lowering, "__assertfail", (Operand){0}, 0), NULL);
    if (span_among(function->name, HEAP_FUNCTIONS, ' '))
        return lower_heap_call(lowering, call, span_is(function->name, "free"));
    if (starts_with(function->name.start, "cuda") || starts_with(function->name.start, "__cuda"))
        return refuse_call(
            lowering, function,
            "CUDA's runtime on the device, as for a launch from a kernel, is not supported. " REFUSAL_ADVICE);
    return refuse_call(lowering, function,
                       "it is not defined in this file; #include its definition, or give `run` that file too");
}

static GArray *new_values(void)
{
    return g_array_new(FALSE, FALSE, sizeof(CallValue));
}

bool call_lower(Lowering *lowering)
{
    PtxCall call = {.results = new_values(), .arguments = new_values(), .returned = new_values()};
    bool lowered = parse_and_lower(lowering, &call);
    g_array_unref(call.results);
    g_array_unref(call.arguments);
    g_array_unref(call.returned);
    return lowered;
}
