#include "cuda/ptx/initializer.h"

#include "cuda/base/limits.h"
#include "cuda/ptx/operand.h"
#include "cuda/ptx/variables.h"

typedef struct {
    Lowering *lowering;
    const Declaration *declaration;
    GArray *bytes; // it grows with zeros
} Initializer;

// name, generic(name), either with an offset
static bool parse_pointer(Lowering *lowering, uint64_t *bits)
{
    Lexer *lexer = &lowering->lexer;
    PtxAddress address;
    uint64_t offset = 0;
    bool generic = lexer_accept(lexer, "generic");
    if (generic && !lexer_expect(lexer, "(")) return false;
    if (!operand_parse_symbol(lowering, &address) || (generic && !lexer_expect(lexer, ")"))) return false;
    if ((lexer_sees(lexer, "+") || lexer_sees(lexer, "-")) && !constant_parse_integer(lexer, &offset)) return false;
    *bits = address.offset + offset;
    return true;
}

static bool parse_value(Lowering *lowering, PtxType type, uint64_t *bits)
{
    Lexer *lexer = &lowering->lexer;
    if (lexer->token.kind == TOKEN_WORD && !lexer_sees(lexer, "WARP_SZ")) return parse_pointer(lowering, bits);
    Operand constant;
    if (!constant_parse(lexer, &constant)) return false;
    *bits = immediate_as(constant, type);
    if (!constant.bits || !lexer_accept(lexer, "(")) return true;

    // 0xFF00(x) is the second byte of x: a packed struct holds a pointer so.
    if (!(lexer->token.kind == TOKEN_WORD ? parse_pointer(lowering, bits) : constant_parse_integer(lexer, bits)))
        return false;
    *bits = (*bits & constant.bits) >> __builtin_ctzll(constant.bits);
    return lexer_expect(lexer, ")");
}

static bool parse_scalar(Initializer *initializer, uint64_t *position)
{
    Lowering *lowering = initializer->lowering;
    const Declaration *declaration = initializer->declaration;
    PtxToken token = lowering->lexer.token;
    uint64_t bits, size = ptx_types[declaration->type].size, end = *position + size;
    if (!parse_value(lowering, declaration->type, &bits)) return false;
    if (declaration->size && end > declaration->size)
        return FAIL_AT(&lowering->lexer, token, "there are more values than the variable holds");
    if (lowering->initial_bytes + end > LIMIT_SOURCE_BYTES)
        return FAIL_AT(&lowering->lexer, token, "the initialisers are past the limit of %u MiB",
                       LIMIT_SOURCE_BYTES >> 20);
    g_array_set_size(initializer->bytes, (guint)end);
    memcpy(initializer->bytes->data + *position, &bits, size);
    *position = end;
    return true;
}

// Braces inside braces fill one item of a dimension, and zeros follow what they leave out.
static bool parse_values(Initializer *initializer, uint32_t depth, uint64_t *position)
{
    Lexer *lexer = &initializer->lowering->lexer;
    const Declaration *declaration = initializer->declaration;
    PtxToken opening = lexer->token;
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
    variable->initial = arena_copy(&lowering->arena, initializer->bytes->data, initializer->bytes->len);
    variable->initial_size = initializer->bytes->len;
    lowering->initial_bytes += variable->initial_size;
    if (variable->size) return true;
    variable->size = end; // table[] = {...}
    return variable_reserve(lowering, variable, initializer->declaration->alignment);
}

bool initializer_read(Lowering *lowering, const Declaration *declaration)
{
    uint64_t address;
    if (declaration->initializer.kind == TOKEN_END) return true;
    if (!variable_address(lowering, declaration, &address)) return false;
    Initializer initializer = {.lowering = lowering, .declaration = declaration, .bytes = g_array_new(FALSE, TRUE, 1)};
    PtxToken after = lowering->lexer.token;
    uint64_t position = 0;
    lowering->lexer.token = declaration->initializer;
    bool read = parse_values(&initializer, 0, &position) && keep(&initializer, position, address);
    lowering->lexer.token = after;
    g_array_unref(initializer.bytes);
    return read;
}

static bool outlives_launch(const Declaration *declaration)
{
    return declaration->type && !declaration->external &&
           (declaration->space == SPACE_GLOBAL || declaration->space == SPACE_CONST);
}

// All are placed before any is read, since an initialiser may hold the address of a later one.
bool initializer_place_module(Lowering *lowering)
{
    const Module *module = lowering->module;
    uint64_t address;
    if (!variables_start(lowering)) return false;
    for (int reading = 0; reading < 2; reading++) {
        for (size_t i = 0; i < module->variables->len; i++) {
            const Declaration *declaration = &g_array_index(module->variables, Declaration, i);
            if (!outlives_launch(declaration)) continue;
            if (!variable_address(lowering, declaration, &address)) return false;
            if (reading && !initializer_read(lowering, declaration)) return false;
        }
    }
    return true;
}
