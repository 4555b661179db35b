// A function's body: its statements, labels and branches.
#include "cuda/base/limits.h"
#include "cuda/ptx/lowering.h"

bool count_text(Lowering *lowering, size_t bytes)
{
    lowering->text_read += bytes;
    return lowering->text_read <= LIMIT_SOURCE_BYTES ||
           REFUSE(lowering, "with its calls inlined, this kernel is past the limit of %u MiB of PTX",
                  LIMIT_SOURCE_BYTES >> 20);
}

static bool emit_jump(Lowering *lowering, Operand guard, Token label)
{
    Jump jump = {(uint32_t)lowering->instructions.count, lowering->scope, label};
    return emit_bra(lowering, guard, 0) && (LIST_PUSH(lowering->jumps, jump) || FAIL_NO_MEMORY(lowering->error));
}

static void drop_final_return(Lowering *lowering)
{
    if (lowering->jumps.count == lowering->activation->first_jump) return;
    const Jump *last = &lowering->jumps.items[lowering->jumps.count - 1];
    if (last->label.kind != TOKEN_END || last->instruction + 1 != lowering->instructions.count) return;
    lowering->jumps.count--;
    lowering->instructions.count--;
}

static bool resolve_jumps(Lowering *lowering)
{
    drop_final_return(lowering);
    uint32_t end = (uint32_t)lowering->instructions.count;
    for (size_t i = lowering->activation->first_jump; i < lowering->jumps.count; i++) {
        const Jump *jump = &lowering->jumps.items[i];
        uint32_t target = end;
        if (jump->label.kind != TOKEN_END) {
            const Symbol *label = look_up(lowering, jump->scope, jump->label.text);
            if (!label || label->kind != SYMBOL_LABEL)
                return FAIL_AT(&lowering->lexer, jump->label, "this function has no such label");
            target = MIN(label->index, end);
        }
        lowering->instructions.items[jump->instruction].target = target;
    }
    lowering->jumps.count = lowering->activation->first_jump;
    return true;
}

static bool lower_branch(Lowering *lowering, Operand guard)
{
    Token label;
    return lexer_expect_kind(&lowering->lexer, TOKEN_WORD, "a label", &label) && emit_jump(lowering, guard, label);
}

// `brx.idx index, targets` becomes a test and a branch for each target. An index past the last one traps.
static bool lower_indexed_branch(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Token first = lexer->token, name;
    Operand index, chosen;
    if (!parse_operand(lowering, &index) || !lexer_expect(lexer, ",") ||
        !lexer_expect_kind(lexer, TOKEN_WORD, "a list of targets", &name))
        return false;
    if (index.kind != OPERAND_IMMEDIATE && (index.kind != OPERAND_REGISTER || ptx_types[index.type].size != 4))
        return FAIL_AT(lexer, first, "expected a 32-bit index");
    const Symbol *symbol = look_up(lowering, lowering->scope, name.text);
    if (!symbol || symbol->kind != SYMBOL_TARGETS) return FAIL_AT(lexer, name, "no `.branchtargets` has this name");
    Lexer targets = *lexer;
    Token list = targets.token = symbol->targets;
    uint64_t number = 0;
    do {
        Token label;
        if (!lexer_expect_kind(&targets, TOKEN_WORD, "a label", &label) ||
            !new_register(lowering, TYPE_PRED, &chosen) ||
            !emit(lowering, (Instruction){.spelling = "setp.eq.u32", .operand_count = 3},
                  (Operand[]){chosen, index, operand_immediate(number++)}) ||
            !emit_jump(lowering, chosen, label))
            return false;
    } while (lexer_accept(&targets, ","));
    return count_text(lowering, (size_t)(targets.token.text.start - list.text.start)) &&
           emit(lowering, (Instruction){.role = ROLE_TRAP, .spelling = "trap"}, NULL);
}

// These become several instructions, so a guard turns into a branch around them.
static bool lower_sequence(Lowering *lowering, Operand guard, bool (*lower)(Lowering *lowering))
{
    if (guard.kind == OPERAND_NONE) return lower(lowering);
    size_t skip = lowering->instructions.count;
    guard.negated = !guard.negated;
    if (!emit_bra(lowering, guard, 0) || !lower(lowering)) return false;
    lowering->instructions.items[skip].target = (uint32_t)lowering->instructions.count;
    return true;
}

static bool parse_guard(Lowering *lowering, Operand *guard)
{
    Lexer *lexer = &lowering->lexer;
    *guard = (Operand){0};
    if (!lexer_accept(lexer, "@")) return true;
    Token token = lexer->token;
    return parse_operand(lowering, guard) &&
           (guard->type == TYPE_PRED || FAIL_AT(lexer, token, "expected a predicate"));
}

static bool parse_instruction(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Operand guard;
    Token opcode;
    if (!parse_guard(lowering, &guard) || !lexer_expect_kind(lexer, TOKEN_WORD, "an instruction", &opcode))
        return false;
    bool lowered;
    if (span_among(opcode.text, "bra bra.uni", ' '))
        lowered = lower_branch(lowering, guard);
    else if (span_among(opcode.text, "brx.idx brx.idx.uni", ' '))
        lowered = lower_sequence(lowering, guard, lower_indexed_branch);
    else if (span_among(opcode.text, "call call.uni", ' '))
        lowered = lower_sequence(lowering, guard, lower_call);
    else if (span_among(opcode.text, "ret ret.uni", ' ') && lowering->activation->caller)
        lowered = emit_jump(lowering, guard, (Token){.kind = TOKEN_END});
    else
        lowered = lower_instruction(lowering, opcode, guard);
    return lowered && lexer_expect(lexer, ";");
}

static bool parse_label(Lowering *lowering, Token name)
{
    Lexer *lexer = &lowering->lexer;
    if (lexer_accept(lexer, ".branchtargets"))
        return define(lowering, name, (Symbol){SYMBOL_TARGETS, .targets = lexer->token}) && lexer_skip_past(lexer, ";");
    if (lexer_accept(lexer, ".callprototype") || lexer_accept(lexer, ".calltargets"))
        return lexer_skip_past(lexer, ";");
    return define(lowering, name, (Symbol){SYMBOL_LABEL, .index = (uint32_t)lowering->instructions.count});
}

static bool parse_declarations(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Declaration declaration;
    if (!parse_specifiers(lexer, &declaration)) return false;
    do {
        if (!parse_declarator(lexer, &declaration) || !declare(lowering, &declaration)) return false;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ";");
}

static bool parse_statement(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Token first = lexer->token;
    if (!lowering->has_lines) lowering->source.line = first.line;
    if (lexer_accept(lexer, ";")) return true;
    if (lexer_accept(lexer, ".loc")) return parse_location(lowering);
    if (lexer_accept(lexer, ".pragma")) return lexer_skip_past(lexer, ";");
    if (first.kind == TOKEN_DIRECTIVE) return parse_declarations(lowering);
    if (lexer_take(lexer).kind == TOKEN_WORD && lexer_accept(lexer, ":")) return parse_label(lowering, first);
    lexer->token = first;
    return parse_instruction(lowering);
}

bool lower_body(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    if (!lexer_sees(lexer, "{")) return lexer_expect(lexer, "{");
    const Function *function = lowering->activation->function;
    uint32_t depth = 0;
    do {
        Token token = lexer->token;
        if (token.text.start >= function->header.text.start + function->bytes)
            return FAIL_AT(lexer, token, "a statement of `%.*s` runs on to here: is a `;` missing?",
                           SHOWN(function->name));
        if (lexer_accept(lexer, "{")) {
            if (++depth > LIMIT_NESTING)
                return FAIL_AT(lexer, token, "braces nest deeper than the limit of %d", LIMIT_NESTING);
            if (!open_scope(lowering, lowering->scope)) return false;
        } else if (lexer_accept(lexer, "}")) {
            depth--;
            close_scope(lowering);
        } else if (!parse_statement(lowering)) {
            return false;
        }
    } while (depth);
    return resolve_jumps(lowering);
}
