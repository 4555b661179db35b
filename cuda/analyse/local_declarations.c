#include "cuda/analyse/local_declarations.h"

#include "cuda/compile/items.h"

// What a statement has held so far.
typedef struct {
    uint32_t words, depth;
    bool is_past_type; // something that no type holds
    bool is_not_local;
    bool after_comma; // at its top level, and any stars
} StatementStart;

static bool is_bare_declarator(Lexeme at, const StatementStart *statement)
{
    bool may_be_declared = statement->after_comma || (statement->words && !statement->is_past_type);
    return may_be_declared && !statement->is_not_local && is_word(at) && lexeme_among(scan_next(at), "; , [");
}

static void take(Lexeme at, StatementStart *statement)
{
    statement->words += is_word(at);
    statement->depth += lexeme_among(at, "( [");
    statement->depth -= statement->depth && lexeme_among(at, ") ]");
    statement->is_not_local |= lexeme_among(at, "__shared__ return");
    statement->after_comma = lexeme_is(at, "*") ? statement->after_comma : lexeme_is(at, ",") && !statement->depth;
    statement->is_past_type |= lexeme_among(at, "= ( [ . - +");
}

static bool body_has_risky_local(const SourceItem *function)
{
    StatementStart statement = {0};
    const char *loop_head_end = function->body.text.start;
    for (Lexeme at = function->body; item_holds(function, at); at = next_code(at)) {
        if (is_bare_declarator(at, &statement) || lexeme_is(at, "array")) return true;
        if (lexeme_is(at, "]") && lexeme_is(next_code(at), "[")) return true;
        take(at, &statement);
        if (lexeme_is(at, "for")) {
            at = next_code(at);
            loop_head_end = scan_to_closing(at).text.start;
        }
        bool ends = lexeme_among(at, "{ } ; else do") || (lexeme_is(at, "(") && !statement.depth);
        // A loop's condition, such as `i < n;`, declares nothing.
        if (ends) statement = (StatementStart){.is_not_local = lexeme_is(at, ";") && at.text.start < loop_head_end};
    }
    return false;
}

static bool is_constant_table(const SourceItem *variable)
{
    bool is_constant = false;
    for (Lexeme at = variable->first; item_holds(variable, at) && !lexeme_among(at, "= ( {"); at = next_code(at)) {
        if (is_constant && lexeme_is(at, "[")) return true;
        is_constant |= lexeme_among(at, "const constexpr");
    }
    return false;
}

static bool is_array_member(const SourceItem *item)
{
    return item->is_member && !item->parameters.text.length &&
           memchr(item->first.text.start, '[', (size_t)(item->last.text.start - item->first.text.start));
}

bool source_has_risky_local(const char *text)
{
    g_autoptr(GArray) items = items_of(text);
    for (uint32_t i = 0; i < items->len; i++) {
        const SourceItem *item = item_at(items, i);
        if (is_array_member(item)) return true;
        if (item->on_device && (item_is_function(item) ? body_has_risky_local(item) : is_constant_table(item)))
            return true;
    }
    return false;
}
