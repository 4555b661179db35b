// A recursive descent that works out each value as it reads it, and builds no tree:
//
//     sum     = product {("+" | "-") product}
//     product = factor {("*" | "/" | "%") factor}
//     factor  = literal | name | "(" sum ")" | "sizeof" "(" type ")" | ("+" | "-" | "(" type ")" | rounding) factor
#include "cuda/launch/expression.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/text.h"
#include "cuda/base/util.h"

#define BLANKS " \t\r\n"

typedef struct {
    const char *at;
    const Scope *scope;
    int depth;
    Error *error;
} ExpressionParser;

// For casts and sizeof.
typedef struct {
    const char *name;
    int64_t size;
    NumberKind kind;
} CastType;

static const CastType cast_types[] = {
    {"char", 1, NUMBER_INT},    {"short", 2, NUMBER_INT},   {"int", 4, NUMBER_INT},       {"long", 8, NUMBER_LONG},
    {"size_t", 8, NUMBER_LONG}, {"float", 4, NUMBER_FLOAT}, {"double", 8, NUMBER_DOUBLE},
};

// Host code often sizes a grid with these.
static const struct {
    const char *name;
    double (*round)(double);
} roundings[] = {{"ceil", ceil}, {"ceilf", ceil}, {"floor", floor}, {"floorf", floor}};

static Number integer_number(int64_t value, NumberKind kind)
{
    return (Number){value < INT32_MIN || value > UINT32_MAX ? NUMBER_LONG : kind, value, (double)value};
}

static Number real_number(double value, NumberKind kind)
{
    return (Number){.kind = kind, .real = kind == NUMBER_FLOAT ? (float)value : value};
}

bool number_to_integer(Number number, int64_t *integer, Error *error)
{
    if (number.kind >= NUMBER_FLOAT && !(fabs(number.real) < 0x1p63))
        return FAIL(error, "%g does not fit in an integer", number.real);
    *integer = number.kind >= NUMBER_FLOAT ? (int64_t)number.real : number.integer;
    return true;
}

static bool take(ExpressionParser *parser, const char *token)
{
    parser->at += strspn(parser->at, BLANKS);
    size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0) return false;
    if (g_ascii_isalpha(*token) && strspn(parser->at, IDENTIFIER_LETTERS ".") != length) return false;
    parser->at += length;
    return true;
}

static bool expected(const ExpressionParser *parser, const char *what)
{
    if (!*parser->at) return FAIL(parser->error, "expected %s at the end", what);
    return FAIL(parser->error, "expected %s before '%.40s'", what, parser->at);
}

// "(float)"; takes nothing where that does not come next.
static const CastType *take_type(ExpressionParser *parser)
{
    for (size_t i = 0; i < COUNT_OF(cast_types); i++) {
        ExpressionParser ahead = *parser;
        if (!take(&ahead, "(")) break;
        take(&ahead, "unsigned");
        if (!take(&ahead, cast_types[i].name) || !take(&ahead, ")")) continue;
        *parser = ahead;
        return &cast_types[i];
    }
    return NULL;
}

static bool parse_literal(ExpressionParser *parser, Number *value)
{
    char *real_end, *end;
    double real = strtod(parser->at, &real_end);
    errno = 0;
    uint64_t integer = strtoull(parser->at, &end, 0);
    if (real_end == parser->at) return expected(parser, "a number");
    if (real_end > end && real_end > parser->at + strspn(parser->at, "0123456789")) {
        bool single = g_ascii_tolower(*real_end) == 'f';
        *value = single ? real_number(strtof(parser->at, NULL), NUMBER_FLOAT) : real_number(real, NUMBER_DOUBLE);
        parser->at = real_end + single;
        return true;
    }
    if (errno) return FAIL(parser->error, "%.*s does not fit in 64 bits", (int)MIN(end - parser->at, 40), parser->at);
    size_t suffix = strspn(end, "uUlL");
    bool is_long = integer > UINT32_MAX || strcspn(end, "lL") < suffix;
    *value = (Number){is_long ? NUMBER_LONG : NUMBER_INT, (int64_t)integer, (double)integer};
    parser->at = end + suffix;
    if (g_ascii_tolower(*parser->at) == 'f') {
        *value = real_number(real, NUMBER_FLOAT);
        parser->at++;
    }
    return true;
}

static bool parse_identifier(ExpressionParser *parser, Number *value)
{
    size_t length = strspn(parser->at, IDENTIFIER_LETTERS ".");
    if (!length) return expected(parser, "a number or a name");
    g_autofree char *name = g_strndup(parser->at, length);
    parser->at += length;
    int64_t integer = strcmp(name, "true") == 0;
    if (!integer && strcmp(name, "false") != 0) {
        if (!parser->scope) return FAIL(parser->error, "'%s' is not a number", name);
        if (!parser->scope->look_up(parser->scope->context, name, &integer, parser->error)) return false;
    }
    *value = integer_number(integer, NUMBER_INT);
    return true;
}

static bool apply_to_integers(char operation, int64_t left, int64_t right, int64_t *result, Error *error)
{
    bool overflow;
    switch (operation) {
    case '+': overflow = __builtin_add_overflow(left, right, result); break;
    case '-': overflow = __builtin_sub_overflow(left, right, result); break;
    case '*': overflow = __builtin_mul_overflow(left, right, result); break;
    default:
        if (right == 0) return FAIL(error, "division by zero");
        overflow = left == INT64_MIN && right == -1;
        if (!overflow) *result = operation == '/' ? left / right : left % right;
    }
    return !overflow || FAIL(error, "the result does not fit in 64 bits");
}

static bool apply(char operation, Number *left, Number right, Error *error)
{
    NumberKind kind = MAX(left->kind, right.kind);
    if (kind < NUMBER_FLOAT) {
        int64_t result = 0;
        if (!apply_to_integers(operation, left->integer, right.integer, &result, error)) return false;
        *left = integer_number(result, kind);
        return true;
    }
    if (operation == '%') return FAIL(error, "%% takes integers only");
    double a = real_number(left->real, kind).real, b = real_number(right.real, kind).real;
    *left = real_number(operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b, kind);
    return true;
}

static bool cast(const CastType *type, Number *value, Error *error)
{
    int64_t integer = 0;
    if (type->kind >= NUMBER_FLOAT) {
        *value = real_number(value->real, type->kind);
        return true;
    }
    if (!number_to_integer(*value, &integer, error)) return false;
    *value = integer_number(integer, type->kind);
    return true;
}

static bool parse_sum(ExpressionParser *parser, Number *value);
static bool parse_factor(ExpressionParser *parser, Number *value);

static bool parse_unary(ExpressionParser *parser, Number *value)
{
    const CastType *type = take_type(parser);
    if (type) return parse_factor(parser, value) && cast(type, value, parser->error);
    if (take(parser, "sizeof")) {
        type = take_type(parser);
        if (!type) return expected(parser, "a type such as (float)");
        *value = integer_number(type->size, NUMBER_LONG);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(roundings); i++) {
        if (!take(parser, roundings[i].name)) continue;
        if (!parse_factor(parser, value)) return false;
        *value = real_number(roundings[i].round(value->real), NUMBER_DOUBLE);
        return true;
    }
    if (take(parser, "+")) return parse_factor(parser, value);
    if (take(parser, "-"))
        return parse_factor(parser, value) && apply('*', value, integer_number(-1, NUMBER_INT), parser->error);
    if (take(parser, "(")) return parse_sum(parser, value) && (take(parser, ")") || expected(parser, "')'"));
    bool literal = g_ascii_isdigit(*parser->at) || *parser->at == '.';
    return literal ? parse_literal(parser, value) : parse_identifier(parser, value);
}

static bool parse_factor(ExpressionParser *parser, Number *value)
{
    if (++parser->depth > LIMIT_NESTING) return FAIL(parser->error, "it nests past the limit of %d", LIMIT_NESTING);
    bool parsed = parse_unary(parser, value);
    parser->depth--;
    return parsed;
}

static bool parse_chain(ExpressionParser *parser, const char *operations,
                        bool (*parse_operand)(ExpressionParser *, Number *), Number *value)
{
    if (!parse_operand(parser, value)) return false;
    while (take(parser, "") && *parser->at && strchr(operations, *parser->at)) {
        char operation = *parser->at++;
        Number right = {0};
        if (!parse_operand(parser, &right) || !apply(operation, value, right, parser->error)) return false;
    }
    return true;
}

static bool parse_product(ExpressionParser *parser, Number *value)
{
    return parse_chain(parser, "*/%", parse_factor, value);
}

static bool parse_sum(ExpressionParser *parser, Number *value)
{
    return parse_chain(parser, "+-", parse_product, value);
}

bool expression_evaluate(const char *text, const Scope *scope, Number *value, Error *error)
{
    ExpressionParser parser = {.at = text, .scope = scope, .error = error};
    if (parse_sum(&parser, value) && (!*parser.at || expected(&parser, "one of + - * / %"))) return true;
    return FAIL(error, "in '%.200s', %s", text, error->text);
}

// The length of `text` up to its first comma or closing bracket that is not within brackets.
static size_t item_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length]; length++) {
        depth += (text[length] == '(' || text[length] == '{') - (text[length] == ')' || text[length] == '}');
        if (depth < 0 || (depth == 0 && text[length] == ',')) break;
    }
    return length;
}

static bool split(const char *text, size_t size, ExpressionList *list, Error *error)
{
    if (size > LIMIT_LIST_BYTES) return FAIL(error, "the list is past the limit of %d bytes", LIMIT_LIST_BYTES);
    memcpy(list->text, text, size);
    list->text[size] = '\0';
    list->count = 0;
    char *item = list->text + strspn(list->text, BLANKS);
    for (bool more = *item; more;) {
        char *end = item + item_length(item), *last = end;
        if (*end && *end != ',') return FAIL(error, "in '%.200s', a '%c' closes nothing", text, *end);
        if (list->count == COUNT_OF(list->items))
            return FAIL(error, "the list is past the limit of %zu items", COUNT_OF(list->items));
        more = *end;
        while (last > item && strchr(BLANKS, last[-1])) last--;
        *last = '\0';
        list->items[list->count++] = item;
        if (more) item = end + 1 + strspn(end + 1, BLANKS);
    }
    return true;
}

bool expression_split(const char *text, ExpressionList *list, Error *error)
{
    return split(text, strlen(text), list, error);
}

bool expression_split_vector(const char *text, ExpressionList *list, Error *error)
{
    const char *name = text + strspn(text, BLANKS), *opener = name + strspn(name, IDENTIFIER_LETTERS BLANKS);
    if ((*opener != '(' && *opener != '{') || strncmp(name, "sizeof", strlen("sizeof")) == 0)
        return expression_split(text, list, error);
    const char *closer = opener;
    do closer += 1 + item_length(closer + 1);
    while (*closer == ',');
    bool wraps_all = *closer && !closer[1 + strspn(closer + 1, BLANKS)];
    return wraps_all ? split(opener + 1, (size_t)(closer - opener - 1), list, error)
                     : expression_split(text, list, error);
}
