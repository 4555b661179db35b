#include "cuda/ptx/declaration.h"

#include "cuda/base/limits.h"
#include "cuda/ptx/constant.h"

bool declaration_starts(PtxToken token)
{
    return span_among(token.text, ".reg .param .local .shared .const .global .tex .extern", ' ');
}

static bool parse_alignment(Lexer *lexer, Declaration *declaration)
{
    PtxToken token = lexer->token;
    uint32_t alignment;
    if (!constant_parse_count(lexer, 1, 1U << 16, &alignment)) return false;
    if (alignment & (alignment - 1)) return FAIL_AT(lexer, token, "an alignment must be a power of two");
    if (!declaration->pointer) declaration->alignment = alignment; // after .ptr it is that of what is pointed to
    return true;
}

bool declaration_parse_specifiers(Lexer *lexer, Declaration *declaration)
{
    *declaration = (Declaration){.vector = 1, .external = lexer_accept(lexer, ".extern")};
    if (!declaration_starts(lexer->token)) return FAIL_EXPECTED(lexer, "a declaration");
    Span first = lexer_take(lexer).text;
    declaration->is_register = span_is(first, ".reg");
    if (!space_named(span_between(first.start + 1, span_end(first)), &declaration->space))
        declaration->space = SPACE_GLOBAL;

    bool opaque = false;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        PtxToken token = lexer_take(lexer);
        Span word = span_between(token.text.start + 1, span_end(token.text));
        Space pointed_to;
        if (type_named(word)) {
            declaration->type = type_named(word);
        } else if (span_among(word, "v2 v4 v8", ' ')) {
            declaration->vector = (uint32_t)(word.start[1] - '0');
        } else if (span_is(word, "align")) {
            if (!parse_alignment(lexer, declaration)) return false;
        } else if (span_is(word, "attribute")) {
            if (!lexer_skip_past(lexer, ")")) return false;
            lexer_accept(lexer, ")"); // .attribute(.unified(1, 2))
        } else if (span_is(word, "ptr")) {
            declaration->pointer = true;
        } else if (span_among(word, "texref samplerref surfref b128", ' ')) {
            opaque = true;
        } else if (!declaration->pointer || !space_named(word, &pointed_to)) {
            return FAIL_AT(lexer, token, "`%.*s` has no meaning in a declaration", SHOWN(token.text));
        }
    }
    if (!opaque && (!declaration->type || (declaration->type == TYPE_PRED && !declaration->is_register)))
        return FAIL_EXPECTED(lexer, "a type");
    if (!declaration->alignment)
        declaration->alignment = MAX(ptx_types[declaration->type].size, 1) * declaration->vector;
    return true;
}

static bool parse_extents(Lexer *lexer, Declaration *declaration)
{
    uint64_t extents[MAX_RANK];
    uint32_t rank = 0;
    for (; rank < MAX_RANK - 1 && lexer_accept(lexer, "["); rank++) {
        extents[rank] = 0;
        bool left_out = rank == 0 && lexer_sees(lexer, "]");
        if ((!left_out && !constant_parse_integer(lexer, &extents[rank])) || !lexer_expect(lexer, "]")) return false;
    }
    if (declaration->vector > 1) extents[rank++] = declaration->vector;

    declaration->rank = rank;
    declaration->size = ptx_types[declaration->type].size;
    while (rank--) {
        declaration->strides[rank] = declaration->size;
        if (extents[rank] > LIMIT_BUFFER_BYTES / MAX(declaration->size, 1))
            return FAIL_AT(lexer, declaration->name, "this variable is larger than the limit of %llu GiB",
                           LIMIT_BUFFER_BYTES >> 30);
        declaration->size *= extents[rank];
    }
    return true;
}

// Initialisers can hold addresses, so they are read only when a kernel's variables are laid out.
static bool skip_initializer(Lexer *lexer)
{
    if (lexer_sees(lexer, "{")) return lexer_skip_braces(lexer);
    lexer_skip_to(lexer, ", ;");
    return true;
}

bool declaration_parse_declarator(Lexer *lexer, Declaration *declaration)
{
    declaration->range = 0;
    declaration->initializer = (PtxToken){0};
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a name", &declaration->name)) return false;
    if (declaration->is_register && lexer_accept(lexer, "<") &&
        !(constant_parse_count(lexer, 0, UINT32_MAX, &declaration->range) && lexer_expect(lexer, ">")))
        return false;
    if (!parse_extents(lexer, declaration)) return false;

    bool may_be_initialized =
        !declaration->is_register && (declaration->space == SPACE_GLOBAL || declaration->space == SPACE_CONST);
    if (!may_be_initialized || !lexer_accept(lexer, "=")) return true;
    declaration->initializer = lexer->token;
    return skip_initializer(lexer);
}
