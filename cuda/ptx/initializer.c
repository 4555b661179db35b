// The starting contents of __device__ and __constant__ variables.
#include <stdlib.h>

#include "cuda/base/limits.h"
#include "cuda/ptx/lowering.h"

typedef struct {
    Lowering *lowering;
    const Declaration *declaration;
    LIST(uint8_t) bytes;
} Initializer;

// name, generic(name), either with an offset
static bool parse_pointer(Lowering *lowering, uint64_t *bits)
{
    Lexer *lexer = &lowering->lexer;
    Address address;
    uint64_t offset = 0;
    bool generic = lexer_accept(lexer, "generic");
    if (generic && !lexer_expect(lexer, "(")) return false;
    if (!parse_symbol_address(lowering, &address) || (generic && !lexer_expect(lexer, ")"))) return false;
    if ((lexer_sees(lexer, "+") || lexer_sees(lexer, "-")) && !parse_integer(lexer, &offset)) return false;
    *bits = address.offset + offset;
    return true;
}

static bool parse_value(Lowering *lowering, PtxType type, uint64_t *bits)
{
    Lexer *lexer = &lowering->lexer;
    if (lexer->token.kind == TOKEN_WORD && !lexer_sees(lexer, "WARP_SZ")) return parse_pointer(lowering, bits);
    Operand constant;
    if (!parse_constant(lexer, &constant)) return false;
    *bits = immediate_as(constant, type);
    if (!constant.bits || !lexer_accept(lexer, "(")) return true;

    // 0xFF00(x) is the second byte of x: a packed struct holds a pointer so.
    if (!(lexer->token.kind == TOKEN_WORD ? parse_pointer(lowering, bits) : parse_integer(lexer, bits))) return false;
    *bits = (*bits & constant.bits) >> __builtin_ctzll(constant.bits);
    return lexer_expect(lexer, ")");
}

static bool parse_scalar(Initializer *initializer, uint64_t *position)
{
    Lowering *lowering = initializer->lowering;
    const Declaration *declaration = initializer->declaration;
    Token token = lowering->lexer.token;
    uint64_t bits, size = ptx_types[declaration->type].size, end = *position + size;
    if (!parse_value(lowering, declaration->type, &bits)) return false;
    if (declaration->size && end > declaration->size)
        return FAIL_AT(&lowering->lexer, token, "there are more values than the variable holds");
    if (lowering->initial_bytes + end > LIMIT_SOURCE_BYTES)
        return FAIL_AT(&lowering->lexer, token, "the initialisers are past the limit of %u MiB",
                       LIMIT_SOURCE_BYTES >> 20);
    for (uint64_t at = initializer->bytes.count; at < end; at++)
        if (!LIST_PUSH(initializer->bytes, (uint8_t)(at < *position ? 0 : bits >> 8 * (at - *position))))
            return FAIL_NO_MEMORY(lowering->error);
    *position = end;
    return true;
}

// Braces inside braces fill one item of a dimension, and zeros follow what they leave out.
static bool parse_values(Initializer *initializer, uint32_t depth, uint64_t *position)
{
    Lexer *lexer = &initializer->lowering->lexer;
    const Declaration *declaration = initializer->declaration;
    Token opening = lexer->token;
    if (!lexer_accept(lexer, "{")) return parse_scalar(initializer, position);
    if (depth >= MAX(declaration->rank, 1))
        return FAIL_AT(lexer, opening, "the variable has no dimension for these braces");
    uint64_t start = *position;
    if (!lexer_sees(lexer, "}")) {
        do {
            if (!parse_values(initializer, depth + 1, position)) return false;
        } while (lexer_accept(lexer, ","));
    }
    if (depth) {
        uint64_t end = start + declaration->strides[depth - 1];
        if (*position > end) return FAIL_AT(lexer, opening, "there are more values than this dimension holds");
        *position = end;
    }
    return lexer_expect(lexer, "}");
}

static bool keep(const Initializer *initializer, uint64_t end, uint64_t address)
{
    Lowering *lowering = initializer->lowering;
    Variable *variable = variable_at(lowering, address);
    variable->initial = arena_copy(&lowering->arena, initializer->bytes.items, initializer->bytes.count);
    variable->initial_size = initializer->bytes.count;
    lowering->initial_bytes += variable->initial_size;
    if (!variable->initial) return FAIL_NO_MEMORY(lowering->error);
    if (variable->size) return true;
    variable->size = end; // table[] = {...}
    return reserve_memory(lowering, variable, initializer->declaration->alignment);
}

bool read_initializer(Lowering *lowering, const Declaration *declaration, uint64_t address)
{
    if (declaration->initializer.kind == TOKEN_END) return true;
    Initializer initializer = {.lowering = lowering, .declaration = declaration};
    Token after = lowering->lexer.token;
    uint64_t position = 0;
    lowering->lexer.token = declaration->initializer;
    bool read = parse_values(&initializer, 0, &position) && keep(&initializer, position, address);
    lowering->lexer.token = after;
    free(initializer.bytes.items);
    return read;
}
