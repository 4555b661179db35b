#include "cuda/ir/operand.h"

#include "cuda/base/half.h"

const PtxTypeInfo ptx_types[TYPE_COUNT] = {
    [TYPE_NONE] = {"", 0},       [TYPE_PRED] = {"pred", 0},     [TYPE_B8] = {"b8", 1},   [TYPE_B16] = {"b16", 2},
    [TYPE_B32] = {"b32", 4},     [TYPE_B64] = {"b64", 8},       [TYPE_U8] = {"u8", 1},   [TYPE_U16] = {"u16", 2},
    [TYPE_U32] = {"u32", 4},     [TYPE_U64] = {"u64", 8},       [TYPE_S8] = {"s8", 1},   [TYPE_S16] = {"s16", 2},
    [TYPE_S32] = {"s32", 4},     [TYPE_S64] = {"s64", 8},       [TYPE_F16] = {"f16", 2}, [TYPE_F16X2] = {"f16x2", 4},
    [TYPE_BF16] = {"bf16", 2},   [TYPE_BF16X2] = {"bf16x2", 4}, [TYPE_F32] = {"f32", 4}, [TYPE_F64] = {"f64", 8},
    [TYPE_U16X2] = {"u16x2", 4}, [TYPE_S16X2] = {"s16x2", 4},
};

// clang-format off
const char *const special_names[SPECIAL_COUNT] = {
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z",
    "%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z",
    "%laneid", "%warpid",
    "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge",
    "%dynamic_smem_size",
    "%clock",
};
// clang-format on

const char *const space_names[SPACE_PARAM + 1] = {"", "global", "shared", "local", "const", "param"};

const PtxType element_scalars[ELEMENT_TYPE_COUNT] = {TYPE_U8,  TYPE_S8,  TYPE_U16, TYPE_S16, TYPE_U32,
                                                     TYPE_S32, TYPE_F16, TYPE_F32, TYPE_F64};

bool element_type_of(PtxType type, ElementType *element)
{
    for (ElementType each = 0; each < ELEMENT_TYPE_COUNT; each++) {
        if (element_scalars[each] != type) continue;
        *element = each;
        return true;
    }
    return false;
}

uint64_t immediate_as(Operand immediate, PtxType type)
{
    bool to_float = type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
    if (!to_float || immediate.type == type) return immediate.bits;
    union {
        uint64_t bits;
        float f32;
        double f64;
    } from = {immediate.bits}, to = {0};
    double value = immediate.type == TYPE_S64   ? (double)(int64_t)from.bits
                   : immediate.type == TYPE_F32 ? from.f32
                                                : from.f64;
    if (type == TYPE_F16) return half_bits(value);
    if (type == TYPE_F32)
        to.f32 = (float)value;
    else
        to.f64 = value;
    return to.bits;
}
