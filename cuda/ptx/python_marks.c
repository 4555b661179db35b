#include "cuda/ptx/python_marks.h"

#include "cuda/ptx/mapper.h"
#include "cuda/ptx/operand.h"

bool python_marks_parse_function(Lowering *lowering)
{
    lowering->activation->marked_head = lowering->source;
    return lexer_expect(&lowering->lexer, ";");
}

static const DebugType *type_of_mark(PtxType type)
{
    static const DebugType types[TYPE_COUNT] = {
        [TYPE_PRED] = {DEBUG_SCALAR, .name = "bool", .size = 1, .scalar = TYPE_U8},
        [TYPE_S64] = {DEBUG_SCALAR, .name = "int64", .size = 8, .scalar = TYPE_S64},
        [TYPE_U64] = {DEBUG_SCALAR, .name = "uint64", .size = 8, .scalar = TYPE_U64},
        [TYPE_F32] = {DEBUG_SCALAR, .name = "float32", .size = 4, .scalar = TYPE_F32},
        [TYPE_F64] = {DEBUG_SCALAR, .name = "float64", .size = 8, .scalar = TYPE_F64},
    };
    return types[type].name ? &types[type] : NULL;
}

// The value is moved twice, so that it is never taken for a copy of one that paths have brought (cuda/ir/merges.h).
bool python_marks_parse_variable(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken role, name, spelt;
    Operand value, copy, bound;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a role", &role) ||
        !lexer_expect_kind(lexer, TOKEN_STRING, "a name", &name) ||
        !lexer_expect_kind(lexer, TOKEN_WORD, "a type", &spelt) || !operand_parse(lowering, &value))
        return false;
    const DebugType *type = type_of_mark(type_named(spelt.text));
    if (!type || name.text.length < 2 || (value.kind != OPERAND_REGISTER && value.kind != OPERAND_IMMEDIATE))
        return FAIL_AT(lexer, spelt, "expected a number's type and its value");
    PtxType held = type_is_float(type->scalar) ? type->scalar : TYPE_B64;
    if (!lowering_new_register(lowering, held, &copy) || !lowering_new_register(lowering, held, &bound) ||
        !lowering_emit_move(lowering, (Operand){0}, held, copy, value) ||
        !lowering_emit_move(lowering, (Operand){0}, held, bound, copy))
        return false;
    SourceVariable variable = {arena_copy(&lowering->arena, name.text.start + 1, name.text.length - 2),
                               type,
                               lowering->activation->marked_head.line,
                               .call = span_is(role.text, "fixed") ? NO_CALL : 0,
                               .is_parameter = span_is(role.text, "parameter"),
                               .held = HELD_IN_REGISTERS};
    mapper_bind_marked(lowering, variable, bound.index);
    return lexer_expect(lexer, ";");
}
