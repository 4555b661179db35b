// What the text of a C++ type, such as `const uchar4 *`, says about its values.
#pragma once

#include "cuda/ir/kernel.h"
#include "cuda/ptx/name_table.h"

// A source file's typedefs, `using` names and plain macros.
typedef struct {
    GHashTable *names;
    GArray *meanings; // of Span
} Aliases;

Aliases aliases_new(void);
void aliases_collect(Aliases *aliases, const char *source);

bool aliases_find(const Aliases *aliases, Span name, Span *meaning);
void aliases_free(Aliases *aliases);

typedef struct {
    PtxType scalar; // TYPE_NONE for void, a struct or a name that is not known
    uint32_t count;
    uint32_t indirections; // references and array parameters count
} CType;

CType ctype_of(Span text, const Aliases *aliases);

// Words that a declaration may hold, but that name neither a type nor the thing declared.
#define QUALIFIERS                                                                                                     \
    "const volatile restrict __restrict __restrict__ __grid_constant__ struct class enum typename register static "    \
    "extern inline constexpr __constant__ __device__ __managed__ __shared__"
#define TYPE_KEYWORDS "void bool char short int long float double signed unsigned"
