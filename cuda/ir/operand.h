// PTX's types, spaces and special registers, and the operands of instructions.
#pragma once

#include "cuda/ir/element_type.h"

// clang-format off
typedef enum {
    TYPE_NONE, TYPE_PRED,
    TYPE_B8, TYPE_B16, TYPE_B32, TYPE_B64,
    TYPE_U8, TYPE_U16, TYPE_U32, TYPE_U64,
    TYPE_S8, TYPE_S16, TYPE_S32, TYPE_S64,
    TYPE_F16, TYPE_F16X2, TYPE_BF16, TYPE_BF16X2, TYPE_F32, TYPE_F64,
    TYPE_U16X2, TYPE_S16X2,
    TYPE_COUNT
} PtxType;

// %warpid reads as the warp's place in its block. Registers that tell of the hardware or the time (%smid, %clock,
// %globaltimer) are SPECIAL_CLOCK if they advance, and otherwise become constants.
typedef enum {
    SPECIAL_TID_X, SPECIAL_TID_Y, SPECIAL_TID_Z, SPECIAL_NTID_X, SPECIAL_NTID_Y, SPECIAL_NTID_Z,
    SPECIAL_CTAID_X, SPECIAL_CTAID_Y, SPECIAL_CTAID_Z, SPECIAL_NCTAID_X, SPECIAL_NCTAID_Y, SPECIAL_NCTAID_Z,
    SPECIAL_LANEID, SPECIAL_WARPID,
    SPECIAL_LANEMASK_EQ, SPECIAL_LANEMASK_LT, SPECIAL_LANEMASK_LE, SPECIAL_LANEMASK_GT, SPECIAL_LANEMASK_GE,
    SPECIAL_DYNAMIC_SMEM_SIZE,
    SPECIAL_CLOCK, // reads as the steps that the thread has spent in loops, so that runs repeat
    SPECIAL_COUNT
} Special;
// clang-format on

typedef struct {
    const char *name; // "u32"
    uint32_t size;    // bytes; 0 for TYPE_NONE and TYPE_PRED
} PtxTypeInfo;

extern const PtxTypeInfo ptx_types[TYPE_COUNT];
extern const char *const special_names[SPECIAL_COUNT]; // "%tid.x"

// False for a type that no buffer's elements can have.
bool element_type_of(PtxType type, ElementType *element);
extern const PtxType element_scalars[ELEMENT_TYPE_COUNT];

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST, SPACE_PARAM } Space;

extern const char *const space_names[SPACE_PARAM + 1]; // the plainest; "" for SPACE_GENERIC

static inline uint32_t type_bits(PtxType type)
{
    return ptx_types[type].size * 8;
}

static inline bool type_is_signed(PtxType type)
{
    return type >= TYPE_S8 && type <= TYPE_S64;
}

static inline bool type_is_float(PtxType type)
{
    return type >= TYPE_F16 && type <= TYPE_F64;
}

static inline bool type_is_integer(PtxType type)
{
    return type >= TYPE_B8 && type <= TYPE_S64;
}

// A value of that type as 64 bits, with its sign or with zeros above.
static inline uint64_t type_extend(uint64_t bits, PtxType type)
{
    uint32_t above = (64 - type_bits(type)) % 64;
    return type_is_signed(type) ? (uint64_t)((int64_t)(bits << above) >> above) : bits << above >> above;
}

// The type of each half of a packed pair; TYPE_NONE for any other.
static inline PtxType type_of_halves(PtxType type)
{
    static const PtxType halves[TYPE_COUNT] = {
        [TYPE_F16X2] = TYPE_F16, [TYPE_BF16X2] = TYPE_BF16, [TYPE_U16X2] = TYPE_U16, [TYPE_S16X2] = TYPE_S16};
    return halves[type];
}

typedef enum {
    OPERAND_NONE, // absent, or the sink `_`
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_SPECIAL, // only as the source of a `mov`
    OPERAND_VECTOR,  // {a, b}
    OPERAND_PAIR,    // a|b
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    PtxType type;   // a register's as declared; an immediate's as written: TYPE_S64, TYPE_F32 or TYPE_F64
    bool negated;   // !p
    uint32_t index; // of the register; the Special; or how many items
    uint64_t bits;  // of an immediate
    const struct Operand *items;
} Operand;

static inline Operand operand_immediate(uint64_t bits)
{
    return (Operand){.kind = OPERAND_IMMEDIATE, .type = TYPE_S64, .bits = bits};
}

// The bits that an immediate stands for as a value of `type`.
uint64_t immediate_as(Operand immediate, PtxType type);

// A vector's or a pair's items. Any other operand is its own only item.
static inline uint32_t operand_item_count(const Operand *operand)
{
    return operand->items ? operand->index : 1;
}

static inline const Operand *operand_item(const Operand *operand, uint32_t index)
{
    return operand->items ? &operand->items[index] : operand;
}

static inline PtxType type_of_size(uint64_t bytes)
{
    return bytes == 8 ? TYPE_B64 : bytes == 4 ? TYPE_B32 : bytes == 2 ? TYPE_B16 : TYPE_B8;
}
