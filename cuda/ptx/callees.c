#include "cuda/ptx/callees.h"

// Outside a call, a function's name after one of these marks is an operand or part of an initialiser.
void callees_find(Lowering *lowering)
{
    const Module *module = lowering->module;
    if (lowering->addressed) return;
    lowering->addressed = g_new0(bool, module->functions->len);
    bool in_call = false;
    for (Lexer lexer = lexer_start(module->label, module->ptx, lowering->error); lexer.token.kind != TOKEN_END;) {
        Span before = lexer_take(&lexer).text;
        uint64_t index;
        in_call = in_call ? !span_is(before, ";") : span_among(before, "call call.uni", ' ');
        if (in_call || !span_among(before, ", { ( =", ' ') ||
            !name_table_get(module->names, FUNCTION_NAMES, lexer.token.text, &index))
            continue;
        lowering->addressed[index] = g_array_index(module->functions, Function, index).bytes &&
                                     !g_array_index(module->functions, Function, index).is_entry;
    }
}

uint32_t call_value_size(const Lowering *lowering, CallValue value)
{
    return value.slot == UNSET ? ptx_types[value.operand.type].size
                               : g_array_index(lowering->slots, CallSlot, value.slot).size;
}

static bool formals_fit(const Lowering *lowering, Lexer *lexer, GArray *actuals)
{
    size_t count = 0;
    if (lexer_accept(lexer, "(") && !lexer_accept(lexer, ")")) {
        do {
            Declaration formal;
            if (count == actuals->len || !declaration_parse_specifiers(lexer, &formal) ||
                !declaration_parse_declarator(lexer, &formal))
                return false;
            CallValue actual = g_array_index(actuals, CallValue, count++);
            if (actual.operand.kind != OPERAND_IMMEDIATE && call_value_size(lowering, actual) != formal.size)
                return false;
        } while (lexer_accept(lexer, ","));
        lexer_take(lexer);
    }
    return count == actuals->len;
}

bool callee_fits(const Lowering *lowering, const Function *function, GArray *results, GArray *arguments)
{
    Lexer lexer = lowering->lexer;
    lexer.token = function->header;
    if (!formals_fit(lowering, &lexer, results)) return false;
    lexer_take(&lexer); // its name
    return formals_fit(lowering, &lexer, arguments);
}
