#include "app/view/model/token_roles.h"

static bool is(const SyntaxToken *token, const SyntaxToken *end, const char *words)
{
    return token < end && token->kind != SYNTAX_COMMENT && span_among(token->text, words, ' ');
}

// The bracket that closes this one, or `end`.
static SyntaxToken *closing(SyntaxToken *token, SyntaxToken *end)
{
    for (int depth = 0; token < end; token++) {
        depth += is(token, end, "( [") - is(token, end, ") ]");
        if (depth <= 0) break;
    }
    return token;
}

// As in `Pixel p` and `Pixel *p = `.
static bool is_own_type(const SyntaxToken *token, const SyntaxToken *end)
{
    if (token->kind != SYNTAX_NAME || end - token < 2) return false;
    return token[1].kind == SYNTAX_NAME || (end - token > 3 && is(token + 1, end, "* &") && is(token + 3, end, "="));
}

// Keywords and the type of a declaration say nothing once the values are in. Gives the token after them.
static SyntaxToken *pass_prefix(SyntaxToken *token, SyntaxToken *end)
{
    bool has_type = false;
    for (; token < end && !is(token, end, "for if while switch"); token++) {
        bool is_type = (token->kind == SYNTAX_TYPE && !is(token + 1, end, "(")) || is_own_type(token, end);
        bool is_word = token->kind == SYNTAX_KEYWORD && !is(token, end, "sizeof static_cast reinterpret_cast");
        if (!is_type && !is_word && !is(token, end, has_type ? "* &" : "{ }") && token->kind != SYNTAX_COMMENT) break;
        has_type |= is_type;
    }
    if (!has_type || token == end || token->kind != SYNTAX_NAME) return token;
    token++->role = TOKEN_DECLARED;
    while (is(token, end, "[") && closing(token, end) < end) token = closing(token, end) + 1; // an array's extents
    return token;
}

// Of a `for`, only the test is written again: its other parts are not run together with it.
static SyntaxToken *pass_test(SyntaxToken *keyword, SyntaxToken *end)
{
    if (!is(keyword + 1, end, "(")) return keyword + 1;
    SyntaxToken *last = closing(keyword + 1, end);
    int part = is(keyword, end, "for") ? 0 : 1;
    for (SyntaxToken *token = keyword + 2; token < last; token++) {
        if (is(token, end, ";"))
            part++;
        else if (part == 1 && token->kind != SYNTAX_COMMENT)
            token->role = TOKEN_ECHOED;
    }
    return last < end ? last + 1 : end;
}

// To the end of what an `if` governs on its own line.
static void mark_branch(SyntaxToken *token, SyntaxToken *end)
{
    for (int depth = 0; token < end && token->kind != SYNTAX_COMMENT; token++) {
        token->is_branch = true;
        depth += is(token, end, "{") - is(token, end, "}");
        if (depth <= 0 && is(token, end, "; }")) break;
    }
}

void token_roles_assign(SyntaxToken *first, SyntaxToken *end, bool *in_head)
{
    SyntaxToken *token = first;
    for (; token < end && *in_head; token++) {
        token->role = TOKEN_IN_HEAD;
        *in_head = !is(token, end, "{");
    }
    for (bool has_test = false; (token = pass_prefix(token, end)) < end;) {
        if (is(token, end, "for if while switch")) {
            bool is_first_if = is(token, end, "if") && !has_test;
            token = pass_test(token, end);
            if (is_first_if) mark_branch(token, end);
            has_test = true;
            continue;
        }
        for (; token < end && !is(token, end, ";"); token++)
            if (token->kind != SYNTAX_COMMENT && !(is(token, end, "{") && token + 1 == end)) token->role = TOKEN_ECHOED;
        token += token < end;
    }
}

static SyntaxToken *first_outside_brackets(SyntaxToken *token, SyntaxToken *end, const char *words)
{
    while (token < end && !is(token, end, words)) token = closing(token, end) + (closing(token, end) < end);
    return token;
}

static void give_role(SyntaxToken *token, const SyntaxToken *end, TokenRole role)
{
    for (; token < end; token++)
        if (token->kind != SYNTAX_COMMENT) token->role = role;
}

void token_roles_assign_in_python(SyntaxToken *token, SyntaxToken *end, bool *in_head)
{
    while (end > token && end[-1].kind == SYNTAX_COMMENT) end--;
    if (*in_head) {
        give_role(token, end, TOKEN_IN_HEAD);
        bool is_whole = is(token, end, "def") && first_outside_brackets(token, end, ":") < end;
        *in_head = !is_whole && (token == end || !is(end - 1, end, ":"));
        return;
    }
    if (is(token, end, "if elif while for else")) {
        SyntaxToken *colon = first_outside_brackets(token, end, ":"), *first = token + 1;
        if (is(token, end, "for")) first = first_outside_brackets(token, colon, "in") + 1;
        give_role(first, colon, TOKEN_ECHOED);
        token = colon + (colon < end);
    }
    give_role(token + is(token, end, "return break continue pass"), end, TOKEN_ECHOED);
}
