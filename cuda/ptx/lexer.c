#include "cuda/ptx/lexer.h"

#include <stdarg.h>
#include <stdio.h>

static bool continues_name(char c)
{
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$';
}

static const char *past_name(const char *at)
{
    while (continues_name(*at)) at++;
    return at;
}

static const char *past_dotted_name(const char *at)
{
    for (at = past_name(at);; at = past_name(at)) {
        if (at[0] == '.' && continues_name(at[1]))
            at += 1;
        else if (at[0] == ':' && at[1] == ':' && continues_name(at[2]))
            at += 2;
        else
            return at;
    }
}

static const char *past_number(const char *start)
{
    bool decimal = start[0] != '0' || !start[1] || !strchr("xXfFdDbB", start[1]);
    const char *at = start + 1;
    while (continues_name(*at) || (decimal && (*at == '.' || ((*at == '+' || *at == '-') && (at[-1] | 32) == 'e'))))
        at++;
    return at;
}

// NULL where the string does not end on its line.
static const char *past_string(const char *at)
{
    for (at++; *at && *at != '\n'; at++) {
        if (*at == '"') return at + 1;
        if (*at == '\\' && at[1] && at[1] != '\n') at++;
    }
    return NULL;
}

static const char *past_blanks(const char *at, uint32_t *line)
{
    for (;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            *line += *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) *line += *at == '\n';
            if (*at) at += 2;
        } else {
            return at;
        }
    }
}

static PtxToken token_from(const char *at, uint32_t line)
{
    at = past_blanks(at, &line);
    if (!*at) return (PtxToken){TOKEN_END, line, {at, 0}};
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return (PtxToken){TOKEN_NUMBER, line, span_between(at, past_number(at))};
    if (continues_name(*at) || (*at == '%' && continues_name(at[1])))
        return (PtxToken){TOKEN_WORD, line, span_between(at, past_dotted_name(at + 1))};
    if (*at == '.' && continues_name(at[1]))
        return (PtxToken){TOKEN_DIRECTIVE, line, span_between(at, past_name(at + 1))};
    if (*at == '"') {
        const char *end = past_string(at);
        return (PtxToken){end ? TOKEN_STRING : TOKEN_MARK, line, span_between(at, end ? end : strchrnul(at, '\n'))};
    }
    return (PtxToken){TOKEN_MARK, line, {at, (*at == '<' || *at == '>') && at[1] == *at ? 2 : 1}};
}

Lexer lexer_start(const char *label, const Blob *ptx, Error *error)
{
    return (Lexer){label, ptx, token_from(past_byte_order_mark((const char *)ptx->data), 1), error};
}

PtxToken lexer_take(Lexer *lexer)
{
    PtxToken taken = lexer->token;
    lexer->token = token_from(span_end(taken.text), taken.line);
    return taken;
}

bool lexer_sees(const Lexer *lexer, const char *text)
{
    return *lexer->token.text.start == *text && span_is(lexer->token.text, text);
}

bool lexer_accept(Lexer *lexer, const char *text)
{
    if (!lexer_sees(lexer, text)) return false;
    lexer_take(lexer);
    return true;
}

bool lexer_expect(Lexer *lexer, const char *text)
{
    if (lexer_accept(lexer, text)) return true;
    char *quoted = g_strdup_printf("`%s`", text);
    (void)FAIL_EXPECTED(lexer, quoted);
    g_free(quoted);
    return false;
}

bool lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *description, PtxToken *token)
{
    if (lexer->token.kind != kind) return FAIL_EXPECTED(lexer, description);
    *token = lexer_take(lexer);
    return true;
}

bool lexer_skip_past(Lexer *lexer, const char *text)
{
    lexer_skip_to(lexer, text);
    return lexer_expect(lexer, text);
}

// Most of a module is skipped this way, so it looks only at the characters that matter.
bool lexer_skip_braces(Lexer *lexer)
{
    if (!lexer_sees(lexer, "{")) return lexer_expect(lexer, "{");
    size_t depth = 0;
    do {
        const PtxToken *token = &lexer->token;
        if (token->kind == TOKEN_END) return lexer_expect(lexer, "}");
        depth += *token->text.start == '{';
        depth -= *token->text.start == '}';
        const char *at = span_end(token->text);
        uint32_t line = token->line;
        for (; depth && *(at += strcspn(at, "{}/\"\n")) == '\n'; at++) line++;
        lexer->token = token_from(at, line);
    } while (depth);
    return true;
}

void lexer_report(const Lexer *lexer, PtxToken token, const char *format, ...)
{
    enum { CONTEXT = 80 };
    char excerpt[2 * CONTEXT + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const char *at = token.text.start, *start = at;
    while (start > (const char *)lexer->ptx->data && start[-1] != '\n' && at - start < CONTEXT) start--;
    for (size_t i = 0; i + 1 < sizeof excerpt && start[i] && start[i] != '\n'; i++)
        excerpt[i] = (char)(start[i] >= ' ' && start[i] <= '~' ? start[i] : ' ');
    error_set(lexer->error, "%s:%u: %s\n    %s\n    %*s^", lexer->label, token.line, message, excerpt,
              (int)(at - start), "");
    g_free(message);
}

void lexer_skip_to(Lexer *lexer, const char *texts)
{
    while (lexer->token.kind != TOKEN_END && !span_among(lexer->token.text, texts, ' ')) lexer_take(lexer);
}
