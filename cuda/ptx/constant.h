// PTX's literals and constant expressions.
#pragma once

#include "cuda/ptx/lexer.h"

bool constant_parse(Lexer *lexer, Operand *immediate);
bool constant_parse_integer(Lexer *lexer, uint64_t *value);

// One literal, for where directives set numbers side by side. It must be from `least` to `most`.
bool constant_parse_count(Lexer *lexer, uint32_t least, uint32_t most, uint32_t *count);
