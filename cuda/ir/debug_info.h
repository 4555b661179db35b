// What a compile with -G tells of the source: its types, and each function's parameters.
#pragma once

#include "cuda/ir/operand.h"

typedef enum {
    DEBUG_UNKNOWN, // void, a function, or a type that is only declared
    DEBUG_SCALAR,  // a number, a bool or an enum
    DEBUG_POINTER, // or a reference
    DEBUG_ARRAY,
    DEBUG_STRUCT,
    DEBUG_UNION,
    DEBUG_ALIAS, // a typedef, or a qualifier such as const, which has no name
} DebugTypeKind;

typedef struct DebugType DebugType;

typedef struct {
    const char *name; // "" for a base class, or for a union or struct that has none
    const DebugType *type;
    uint64_t offset;
    bool is_bit_field;
} DebugMember;

// No pointer here is NULL where its kind uses it. Types may form cycles, so a walk must bound its depth.
struct DebugType {
    DebugTypeKind kind;
    uint32_t member_count;
    const char *name;        // "" where it has none
    uint64_t size;           // bytes; 0 for an array or an alias, whose size is told by their target
    PtxType scalar;          // DEBUG_SCALAR
    bool is_const;           // DEBUG_ALIAS
    bool is_reference;       // DEBUG_POINTER
    const DebugType *target; // of a pointer, an array or an alias
    uint64_t length;         // of an array; float[2][3] is an array of arrays
    const DebugMember *members;
};

typedef struct {
    const char *name;
    const DebugType *type;
} DebugVariable;

typedef struct {
    const char *symbol;
    const DebugVariable *variables; // its parameters, in order
    uint32_t parameter_count;
} DebugFunction;

typedef struct {
    const DebugFunction *functions;
    uint32_t function_count;
} DebugInfo;

const DebugType *debug_type_unaliased(const DebugType *type);
uint64_t debug_type_size(const DebugType *type);       // 0 where it is not known
PtxType debug_type_scalar(const DebugType *unaliased); // of a number, even a half in its struct; else TYPE_NONE

// "const uchar3*", to g_free().
char *debug_type_text(const DebugType *type);
