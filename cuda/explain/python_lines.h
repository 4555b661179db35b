// Python's lines and tokens, as far as a listing needs them.
#pragma once

#include <glib.h>
#include <stdint.h>

// Widens `*first` and `*last`, which are one line, to the function around it, with its decorators.
// `line_starts` has the start of line n at n - 1.
void python_function_around(const GPtrArray *line_starts, uint32_t *first, uint32_t *last);

// A copy of the same length that C's scanner reads aright: comments and strings are blank, `//` is one slash, and a
// backslash that joins lines is a backtick. To g_free().
char *python_as_c_tokens(const char *text);
