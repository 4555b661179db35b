// Declarations of registers, parameters and variables, such as `.shared .align 4 .b8 tile[16][64]`.
#pragma once

#include "cuda/ir/decode.h"
#include "cuda/ptx/lexer.h"

enum { MAX_RANK = 8 };

typedef struct {
    PtxToken name;
    bool is_register;
    Space space;
    PtxType type;       // TYPE_NONE for a texture, a sampler, a surface or 128 bits
    uint32_t vector;    // 1 for a scalar
    uint32_t alignment; // a power of two
    bool external, pointer;

    uint32_t range;             // %r<range>, or 0
    uint32_t rank;              // a vector counts as the last dimension
    uint64_t strides[MAX_RANK]; // bytes from one item of each dimension to the next
    uint64_t size;              // bytes; 0 where the first extent is left out
    PtxToken initializer;       // TOKEN_END where there is none
} Declaration;

bool declaration_starts(PtxToken token);

// A declaration is its specifiers and then one or more declarators, with commas between.
bool declaration_parse_specifiers(Lexer *lexer, Declaration *declaration);
bool declaration_parse_declarator(Lexer *lexer, Declaration *declaration);
