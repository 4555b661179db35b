// CUDA C++ or Python cut into tokens for showing, a line at a time.
#pragma once

#include <glib.h>

#include "cuda/base/span.h"
#include "cuda/ir/kernel.h"

typedef enum {
    SYNTAX_NAME,
    SYNTAX_FUNCTION, // a name before a bracket
    SYNTAX_BUILTIN,  // threadIdx, __syncthreads
    SYNTAX_KEYWORD,
    SYNTAX_TYPE,
    SYNTAX_LITERAL,
    SYNTAX_SIGN,
    SYNTAX_COMMENT, // one word of it, so that it can wrap; likewise of a directive
} SyntaxKind;

// The third is echoed, but takes no room.
typedef enum { TOKEN_SILENT, TOKEN_ECHOED, TOKEN_DECLARED, TOKEN_IN_HEAD } TokenRole;

typedef struct {
    SyntaxKind kind;
    Span text;
    uint32_t column, width; // in characters, with tabs expanded

    // Set by token_roles.h.
    TokenRole role;
    bool is_branch; // it runs only if the line's first test is true
} SyntaxToken;

// Appends the line's SyntaxTokens. `in_comment` carries a /* */ or a docstring from one line to the next.
void syntax_split(const char *line, Language language, bool *in_comment, GArray *tokens);
