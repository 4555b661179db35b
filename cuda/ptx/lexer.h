// PTX text as tokens, read on demand. A token keeps its place, so reading can resume from it and errors can show it.
#pragma once

#include "cuda/base/span.h"
#include "cuda/ir/kernel.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // a name or an opcode, with any dotted parts: %tid.x, ld.global.f32
    TOKEN_DIRECTIVE, // .reg
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_MARK,   // punctuation, an operator, or a byte that has no place in PTX
} TokenKind;

typedef struct {
    TokenKind kind;
    uint32_t line;
    Span text;
} PtxToken;

typedef struct {
    const char *label; // what messages call the text
    const Blob *ptx;
    PtxToken token; // the next one to be read
    Error *error;
} Lexer;

Lexer lexer_start(const char *label, const Blob *ptx, Error *error);
PtxToken lexer_take(Lexer *lexer);
bool lexer_sees(const Lexer *lexer, const char *text);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_skip_to(Lexer *lexer, const char *texts); // any of them, with spaces between

// These fail with an error that shows the place.
bool lexer_expect(Lexer *lexer, const char *text);
bool lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *description, PtxToken *token);
bool lexer_skip_past(Lexer *lexer, const char *text);
bool lexer_skip_braces(Lexer *lexer); // from a `{` to just after its partner

// Sets the error: the file and line, the message, and the line's text with a caret under the token.
void lexer_report(const Lexer *lexer, PtxToken token, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define FAIL_AT(lexer, token, ...) (lexer_report(lexer, token, __VA_ARGS__), false)
#define FAIL_EXPECTED(lexer, description)                                                                              \
    FAIL_AT(lexer, (lexer)->token, "expected %s%s", description,                                                       \
            (lexer)->token.kind == TOKEN_END ? ", but the file ends here: is it complete?" : "")
