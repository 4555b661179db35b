// Which tokens of a line are written again beneath it, with values in place of the names.
#pragma once

#include "app/view/model/syntax.h"

// Sets the roles of one line's tokens. `in_head` is true from a function's first line up to its `{` or `:`.
void token_roles_assign(SyntaxToken *first, SyntaxToken *end, bool *in_head);
void token_roles_assign_in_python(SyntaxToken *token, SyntaxToken *end, bool *in_head);
