#include "cuda/ptx/constant.h"

#include <errno.h>
#include <stdlib.h>

#include "cuda/base/limits.h"

static bool read_digits(const char *start, const char *end, int base, uint64_t *value)
{
    char *stop;
    errno = 0;
    *value = strtoull(start, &stop, base);
    return start < end && stop == end && errno == 0;
}

static bool read_literal(Span text, Operand *value)
{
    const char *start = text.start, *end = span_end(text);
    int prefix = text.length > 2 && start[0] == '0' ? start[1] | 32 : 0;
    *value = operand_immediate(0);
    if (prefix == 'f' || prefix == 'd') {
        value->type = prefix == 'f' ? TYPE_F32 : TYPE_F64;
        return text.length == 2 + 2 * ptx_types[value->type].size && read_digits(start + 2, end, 16, &value->bits);
    }
    const char *digits_end = end[-1] == 'U' ? end - 1 : end;
    if (prefix == 'x' || prefix == 'b') return read_digits(start + 2, digits_end, prefix == 'x' ? 16 : 2, &value->bits);
    if (start + strspn(start, "0123456789") == digits_end) return read_digits(start, digits_end, 0, &value->bits);

    char *stop;
    double real = strtod(start, &stop);
    value->type = TYPE_F64;
    memcpy(&value->bits, &real, sizeof real);
    return stop == end;
}

static bool parse_literal(Lexer *lexer, Operand *value)
{
    PtxToken token;
    if (!lexer_expect_kind(lexer, TOKEN_NUMBER, "a number", &token)) return false;
    return read_literal(token.text, value) || FAIL_AT(lexer, token, "this is not a number that PTX can hold");
}

static bool parse_binary(Lexer *lexer, int weakest, int depth, Operand *value);

static bool parse_unary(Lexer *lexer, int depth, Operand *value)
{
    PtxToken token = lexer->token;
    if (depth > LIMIT_NESTING) return FAIL_AT(lexer, token, "this nests deeper than the limit of %d", LIMIT_NESTING);
    if (lexer_accept(lexer, "(")) return parse_binary(lexer, 1, depth + 1, value) && lexer_expect(lexer, ")");
    if (lexer_accept(lexer, "WARP_SZ")) {
        *value = operand_immediate(32);
        return true;
    }
    if (!span_among(token.text, "+ - ~ !", ' ')) return parse_literal(lexer, value);

    lexer_take(lexer);
    if (!parse_unary(lexer, depth + 1, value)) return false;
    char sign = *token.text.start;
    if (sign == '+') return true;
    if (value->type == TYPE_S64)
        value->bits = sign == '-' ? -value->bits : sign == '~' ? ~value->bits : !value->bits;
    else if (sign == '-')
        value->bits ^= 1ULL << (8 * ptx_types[value->type].size - 1);
    else
        return FAIL_AT(lexer, token, "`%c` needs an integer", sign);
    return true;
}

static int strength_of(PtxToken token)
{
    static const char *const levels[] = {"|", "^", "&", "<< >>", "+ -", "* / %"};
    for (int i = 0; token.kind == TOKEN_MARK && i < (int)COUNT_OF(levels); i++)
        if (span_among(token.text, levels[i], ' ')) return i + 1;
    return 0;
}

static uint64_t divide(char sign, uint64_t a, uint64_t b)
{
    return sign == '%' ? a % b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t apply(char sign, uint64_t a, uint64_t b)
{
    switch (sign) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return b < 64 ? a << b : 0;
    case '>': return (uint64_t)((int64_t)a >> MIN(b, 63));
    case '+': return a + b;
    case '-': return a - b;
    default: return a * b;
    }
}

static bool parse_binary(Lexer *lexer, int weakest, int depth, Operand *value)
{
    if (!parse_unary(lexer, depth, value)) return false;
    for (int strength; (strength = strength_of(lexer->token)) >= weakest;) {
        PtxToken token = lexer_take(lexer);
        Operand right;
        if (!parse_binary(lexer, strength + 1, depth + 1, &right)) return false;
        if (value->type != TYPE_S64 || right.type != TYPE_S64)
            return FAIL_AT(lexer, token, "only integers can be combined in a constant: write the result instead");
        char sign = *token.text.start;
        bool divides = sign == '/' || sign == '%';
        if (divides && right.bits == 0) return FAIL_AT(lexer, token, "this divides by zero");
        value->bits = divides ? divide(sign, value->bits, right.bits) : apply(sign, value->bits, right.bits);
    }
    return true;
}

bool constant_parse(Lexer *lexer, Operand *immediate)
{
    return parse_binary(lexer, 1, 0, immediate);
}

bool constant_parse_integer(Lexer *lexer, uint64_t *value)
{
    PtxToken token = lexer->token;
    Operand constant;
    if (!constant_parse(lexer, &constant)) return false;
    *value = constant.bits;
    return constant.type == TYPE_S64 || FAIL_AT(lexer, token, "expected an integer");
}

bool constant_parse_count(Lexer *lexer, uint32_t least, uint32_t most, uint32_t *count)
{
    PtxToken token = lexer->token;
    Operand constant;
    if (!parse_literal(lexer, &constant)) return false;
    if (constant.type != TYPE_S64 || constant.bits < least || constant.bits > most)
        return FAIL_AT(lexer, token, "expected an integer from %u to %u", least, most);
    *count = (uint32_t)constant.bits;
    return true;
}
