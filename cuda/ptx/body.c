#include "cuda/ptx/body.h"

#include "cuda/base/limits.h"
#include "cuda/ptx/call.h"
#include "cuda/ptx/initializer.h"
#include "cuda/ptx/instruction.h"
#include "cuda/ptx/lines.h"
#include "cuda/ptx/mapper.h"
#include "cuda/ptx/operand.h"
#include "cuda/ptx/python_marks.h"
#include "cuda/ptx/scope.h"

static bool emit_jump(Lowering *lowering, Operand guard, PtxToken label)
{
    Jump jump = {lowering->instructions->len, lowering->scope, label};
    g_array_append_val(lowering->jumps, jump);
    return lowering_emit_branch(lowering, guard, 0);
}

static void drop_final_return(Lowering *lowering)
{
    if (lowering->jumps->len == lowering->activation->first_jump) return;
    const Jump *last = &g_array_index(lowering->jumps, Jump, lowering->jumps->len - 1);
    if (last->label.kind != TOKEN_END || last->instruction + 1 != lowering->instructions->len) return;
    g_array_set_size(lowering->jumps, lowering->jumps->len - 1);
    g_array_set_size(lowering->instructions, lowering->instructions->len - 1);
}

static bool resolve_jumps(Lowering *lowering)
{
    drop_final_return(lowering);
    uint32_t end = lowering->instructions->len;
    for (size_t i = lowering->activation->first_jump; i < lowering->jumps->len; i++) {
        const Jump *jump = &g_array_index(lowering->jumps, Jump, i);
        uint32_t target = end;
        if (jump->label.kind != TOKEN_END) {
            const PtxSymbol *label = scope_look_up(lowering, jump->scope, jump->label.text);
            if (!label || label->kind != SYMBOL_LABEL)
                return FAIL_AT(&lowering->lexer, jump->label, "this function has no such label");
            target = MIN(label->index, end);
        }
        g_array_index(lowering->instructions, Instruction, jump->instruction).target = target;
    }
    g_array_set_size(lowering->jumps, lowering->activation->first_jump);
    return true;
}

static bool lower_branch(Lowering *lowering, Operand guard)
{
    PtxToken label;
    return lexer_expect_kind(&lowering->lexer, TOKEN_WORD, "a label", &label) && emit_jump(lowering, guard, label);
}

// `brx.idx index, targets` becomes a test and a branch for each target. An index past the last one traps.
static bool lower_indexed_branch(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken first = lexer->token, name;
    Operand index, chosen;
    if (!operand_parse(lowering, &index) || !lexer_expect(lexer, ",") ||
        !lexer_expect_kind(lexer, TOKEN_WORD, "a list of targets", &name))
        return false;
    if (index.kind != OPERAND_IMMEDIATE && (index.kind != OPERAND_REGISTER || ptx_types[index.type].size != 4))
        return FAIL_AT(lexer, first, "expected a 32-bit index");
    const PtxSymbol *symbol = scope_look_up(lowering, lowering->scope, name.text);
    if (!symbol || symbol->kind != SYMBOL_TARGETS) return FAIL_AT(lexer, name, "no `.branchtargets` has this name");
    Lexer targets = *lexer;
    PtxToken list = targets.token = symbol->targets;
    uint64_t number = 0;
    do {
        PtxToken label;
        if (!lexer_expect_kind(&targets, TOKEN_WORD, "a label", &label) ||
            !lowering_new_register(lowering, TYPE_PRED, &chosen) ||
            !LOWERING_PUT(lowering, "setp.eq.u32", chosen, index, operand_immediate(number++)) ||
            !emit_jump(lowering, chosen, label))
            return false;
    } while (lexer_accept(&targets, ","));
    return lowering_count_text(lowering, (size_t)(targets.token.text.start - list.text.start)) &&
           lowering_emit(lowering, lowering_instruction(lowering, "trap", (Operand){0}, 0), NULL);
}

// These become several instructions, so a guard turns into a branch around them.
static bool lower_sequence(Lowering *lowering, Operand guard, bool (*lower)(Lowering *lowering))
{
    if (guard.kind == OPERAND_NONE) return lower(lowering);
    uint32_t skip = lowering->instructions->len;
    guard.negated = !guard.negated;
    if (!lowering_emit_branch(lowering, guard, 0) || !lower(lowering)) return false;
    lowering_land_here(lowering, skip);
    return true;
}

static bool parse_guard(Lowering *lowering, Operand *guard)
{
    Lexer *lexer = &lowering->lexer;
    *guard = (Operand){0};
    if (!lexer_accept(lexer, "@")) return true;
    PtxToken token = lexer->token;
    return operand_parse(lowering, guard) &&
           (guard->type == TYPE_PRED || FAIL_AT(lexer, token, "expected a predicate"));
}

static bool parse_instruction(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Operand guard;
    PtxToken opcode;
    if (!parse_guard(lowering, &guard) || !lexer_expect_kind(lexer, TOKEN_WORD, "an instruction", &opcode))
        return false;
    bool lowered;
    if (span_among(opcode.text, "bra bra.uni", ' '))
        lowered = lower_branch(lowering, guard);
    else if (span_among(opcode.text, "brx.idx brx.idx.uni", ' '))
        lowered = lower_sequence(lowering, guard, lower_indexed_branch);
    else if (span_among(opcode.text, "call call.uni", ' '))
        lowered = lower_sequence(lowering, guard, call_lower);
    else if (span_among(opcode.text, "ret ret.uni", ' ') && lowering->activation->caller)
        lowered = emit_jump(lowering, guard, (PtxToken){.kind = TOKEN_END});
    else
        lowered = instruction_lower(lowering, opcode, guard);
    return lowered && lexer_expect(lexer, ";");
}

static bool parse_label(Lowering *lowering, PtxToken name)
{
    Lexer *lexer = &lowering->lexer;
    if (lexer_accept(lexer, ".branchtargets"))
        return scope_define(lowering, name, (PtxSymbol){SYMBOL_TARGETS, .targets = lexer->token}) &&
               lexer_skip_past(lexer, ";");
    if (lexer_accept(lexer, ".callprototype") || lexer_accept(lexer, ".calltargets"))
        return lexer_skip_past(lexer, ";");
    return scope_define(lowering, name, (PtxSymbol){SYMBOL_LABEL, .index = lowering->instructions->len}) &&
           mapper_note_label(lowering, name.text);
}

static bool parse_declarations(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Declaration declaration;
    if (!declaration_parse_specifiers(lexer, &declaration)) return false;
    do {
        uint32_t placed = g_hash_table_size(lowering->addresses);
        if (!declaration_parse_declarator(lexer, &declaration) || !scope_declare(lowering, &declaration)) return false;
        // Only the first inlined copy of a function places its variables.
        if (g_hash_table_size(lowering->addresses) > placed && !initializer_read(lowering, &declaration)) return false;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ";");
}

static bool parse_statement(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    PtxToken first = lexer->token;
    if (!lowering->has_lines) lowering->source.line = first.line;
    if (lexer_accept(lexer, ";")) return true;
    if (lexer_accept(lexer, ".loc")) return lines_parse_location(lowering);
    if (lexer_accept(lexer, ".pragma")) return lexer_skip_past(lexer, ";");
    if (lowering->mapper && lexer_accept(lexer, ".function")) return python_marks_parse_function(lowering);
    if (lowering->mapper && lexer_accept(lexer, ".variable")) return python_marks_parse_variable(lowering);
    if (first.kind == TOKEN_DIRECTIVE) return parse_declarations(lowering);
    if (lexer_take(lexer).kind == TOKEN_WORD && lexer_accept(lexer, ":")) return parse_label(lowering, first);
    lexer->token = first;
    return parse_instruction(lowering);
}

bool body_lower(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    if (!lexer_sees(lexer, "{")) return lexer_expect(lexer, "{");
    const Function *function = lowering->activation->function;
    uint32_t depth = 0, first = lowering->instructions->len, own_scope = lowering->scopes->len;
    do {
        PtxToken token = lexer->token;
        if (token.text.start >= function->header.text.start + function->bytes)
            return FAIL_AT(lexer, token, "a statement of `%.*s` runs on to here: is a `;` missing?",
                           SHOWN(function->name));
        if (lexer_accept(lexer, "{")) {
            if (++depth > LIMIT_NESTING)
                return FAIL_AT(lexer, token, "braces nest deeper than the limit of %d", LIMIT_NESTING);
            if (!scope_open(lowering, lowering->scope)) return false;
        } else if (lexer_accept(lexer, "}")) {
            depth--;
            scope_close(lowering);
        } else if (!parse_statement(lowering)) {
            return false;
        }
    } while (depth);
    return resolve_jumps(lowering) && mapper_note_function(lowering, first, own_scope);
}
