#include "cuda/explain/statement_text.h"

#include "cuda/compile/scanner.h"

bool token_is(const ListedStatement *statement, uint32_t at, const char *words)
{
    return at < statement->token_count && span_among(statement->tokens[at].text, words, ' ');
}

static bool token_is_word(const ListedStatement *statement, uint32_t at)
{
    return at < statement->token_count && is_word((Lexeme){.text = statement->tokens[at].text});
}

// The scanner gives an operator a character at a time. How many tokens spell this one from `at` on, or 0.
static uint32_t spells(const ListedStatement *statement, uint32_t at, const char *operator)
{
    uint32_t length = (uint32_t)strlen(operator);
    if (at >= statement->token_count || statement->token_count - at < length) return 0;
    for (uint32_t i = 0; i < length; i++) {
        const SourceToken *token = &statement->tokens[at + i];
        if (*token->text.start != operator[i] || token->column != statement->tokens[at].column + i) return 0;
    }
    return length;
}

bool token_is_name(const ListedStatement *statement, uint32_t at)
{
    return token_is_word(statement, at) && !token_is(statement, at - 1, ". ::") && !spells(statement, at - 2, "->");
}

uint32_t token_member(const ListedStatement *statement, uint32_t at)
{
    uint32_t member = at + spells(statement, at, ".") + spells(statement, at, "->");
    return member != at && token_is_word(statement, member) ? member : NO_TOKEN;
}

static uint32_t closing_of(const ListedStatement *statement, uint32_t opening)
{
    uint32_t at = opening;
    for (uint32_t depth = 0; at < statement->token_count; at++) {
        depth += token_is(statement, at, "( [ {");
        depth -= token_is(statement, at, ") ] }");
        if (!depth) break;
    }
    return at;
}

// As x in `for x in` and in `x, y = `.
static bool is_python_target(const ListedStatement *statement, uint32_t at)
{
    uint32_t first = token_is(statement, 0, "for"), end = first;
    while (token_is(statement, end, "( ) ,") || (token_is_word(statement, end) && !token_is(statement, end, "in")))
        end++;
    bool assigns =
        first ? token_is(statement, end, "in") : spells(statement, end, "=") && !spells(statement, end, "==");
    return assigns && first <= at && at < end;
}

bool token_is_target(const ListedStatement *statement, uint32_t at)
{
    if (statement->language == LANGUAGE_PYTHON && is_python_target(statement, at)) return true;
    static const char *const operators[] = {
        "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "="};
    if (spells(statement, at - 2, "++") || spells(statement, at - 2, "--")) return true;
    uint32_t next = at + 1;
    while (token_is(statement, next, "[") || token_member(statement, next) != NO_TOKEN)
        next = 1 + (token_is(statement, next, "[") ? closing_of(statement, next) : token_member(statement, next));
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (spells(statement, next, operators[i])) return !spells(statement, next, "==");
    return false;
}

static uint32_t expression_end(const ListedStatement *statement, uint32_t at)
{
    while (at < statement->token_count && !token_is(statement, at, "; , ) ] }"))
        at = 1 + (token_is(statement, at, "( [ {") ? closing_of(statement, at) : at);
    return at;
}

UseOrder token_use_order(const ListedStatement *statement, uint32_t at)
{
    uint32_t count = 0;
    bool follows = false;
    if (statement->language == LANGUAGE_PYTHON) { // only on a line that holds several statements
        uint32_t last_end = at;
        while (last_end && !token_is(statement, last_end, ": ;")) last_end--;
        g_autofree char *name = g_strndup(statement->tokens[at].text.start, statement->tokens[at].text.length);
        return statement_find_target(statement, name) < last_end ? USE_AFTER_OTHERS : USE_BEFORE_ANY;
    }
    for (uint32_t other = 0; other < statement->token_count; other++) {
        if (token_is(statement, other, "for")) other = closing_of(statement, other + 1);
        if (!token_is_name(statement, other) ||
            !spans_equal(statement->tokens[other].text, statement->tokens[at].text) ||
            !token_is_target(statement, other))
            continue;
        count++;
        follows |= expression_end(statement, other) < at;
    }
    return !follows ? USE_BEFORE_ANY : count == 1 ? USE_AFTER_SOLE : USE_AFTER_OTHERS;
}

static uint32_t find_name_from(const ListedStatement *statement, const char *name, uint32_t from)
{
    for (uint32_t at = from; at < statement->token_count; at++)
        if (span_is(statement->tokens[at].text, name) && token_is_name(statement, at)) return at;
    return NO_TOKEN;
}

uint32_t statement_find_name(const ListedStatement *statement, const char *name)
{
    return find_name_from(statement, name, 0);
}

uint32_t statement_find_target(const ListedStatement *statement, const char *name)
{
    uint32_t at = find_name_from(statement, name, 0);
    while (at != NO_TOKEN && !token_is_target(statement, at)) at = find_name_from(statement, name, at + 1);
    return at;
}

// The token after which the test branches.
static uint32_t test_end(const ListedStatement *statement, uint32_t keyword)
{
    if (token_is(statement, keyword, "?")) return keyword;
    uint32_t end = closing_of(statement, keyword + 1);
    for (uint32_t at = end; at > keyword && token_is(statement, keyword, "for"); at--)
        if (token_is(statement, at, ";")) return at;
    return end;
}

static int compare_tests(const void *first, const void *second, void *statement)
{
    return (int)test_end(statement, *(const uint32_t *)first) - (int)test_end(statement, *(const uint32_t *)second);
}

GArray *statement_tests(const ListedStatement *statement)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t at = 0; at < statement->token_count; at++)
        if (token_is(statement, at, "if for while ?") && !token_is(statement, at + 1, "constexpr"))
            g_array_append_val(tests, at);
    g_array_sort_with_data(tests, compare_tests, (void *)statement);
    return tests;
}

bool statement_jumps(const ListedStatement *statement)
{
    return token_is(statement, 0, "return break continue goto for");
}
