// cvt, in all its forms. The common ones are vector operations, and the rest go lane by lane.
#include "cuda/cpu/builder.h"

static uint64_t highest_of(uint32_t bits, bool is_signed)
{
    return UINT64_MAX >> (64 - bits + is_signed);
}

Value clamp_word(Builder *builder, Value value, bool from_signed, uint32_t bits, bool to_signed)
{
    uint32_t highest = (uint32_t)highest_of(bits, to_signed);
    value = APPLY_WITH(builder, OP_MIN_U + from_signed, value, highest);
    return from_signed ? APPLY_WITH(builder, OP_MAX_S, value, to_signed ? ~highest : 0) : value;
}

static Value lower_resize(Builder *builder)
{
    if (type_bits(builder->type) <= type_bits(builder->source_type)) return builder->in[0];
    return extend_to_64(builder, builder->in[0], builder->source_type);
}

static uint64_t saturate(const Arguments *in)
{
    bool to_signed = type_is_signed(in->manner.type);
    uint64_t highest = highest_of(type_bits(in->manner.type), to_signed);
    if (!type_is_signed(in->manner.source) || (int64_t)in->a >= 0) return MIN(in->a, highest);
    return to_signed ? MAX(in->a, ~highest) : 0;
}

static uint64_t integer_to_float(const Arguments *in)
{
    bool negative = type_is_signed(in->manner.source) && (int64_t)in->a < 0;
    return number_round(in->manner.type, negative, negative ? -in->a : in->a, 0, in->manner.variant);
}

static Value lower_integer_to_float(Builder *builder)
{
    PtxType to = builder->type, from = builder->source_type;
    Rounding rounding = rounding_of(builder);
    bool exact = to == TYPE_F64 || type_bits(from) <= 16;
    Value result;
    if (type_bits(from) == 64 || type_bits(to) == 16 || (rounding != ROUND_NEAREST && !exact)) {
        result = lower_scalar_with(builder, (int)rounding);
    } else {
        OpCode code = (to == TYPE_F32 ? OP_U32_TO_F32 : OP_U32_TO_F64) + (type_is_signed(from) || type_bits(from) < 32);
        result = APPLY(builder, code, extend(builder, builder->in[0], from));
    }
    if (!has(builder, "sat")) return result;
    return float_narrow(builder, float_clamp(builder, float_widen(builder, result, to), to), to);
}

// A source as an f32 or f64. A GPU ignores .ftz on the way to or from f16.
static Value float_source(Builder *builder, uint32_t index)
{
    Value value = float_widen(builder, builder->in[index], builder->source_type);
    if (builder->type == TYPE_F16 || builder->source_type == TYPE_F16) return value;
    return float_flush(builder, value, builder->source_type);
}

static Value as_double(Builder *builder, Value source)
{
    return builder->source_type == TYPE_F64 ? source : APPLY(builder, OP_F32_TO_F64, source);
}

static Value round_to_whole(Builder *builder, Value value)
{
    int way = WHICH(builder, "rni", "rzi", "rmi", "rpi");
    if (way < 0) return value;
    return APPLY(builder, (OpCode)(OP_NEAREST_F32 + 2 * way) + (builder->source_type == TYPE_F64), value);
}

static uint64_t double_to_64(const Arguments *in)
{
    double value = as_f64(in->a);
    if (isnan(value)) return 1ULL << 63;
    if (in->manner.type == TYPE_U64) return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
    return value >= 0x1p63 ? INT64_MAX : (uint64_t)(value > -0x1p63 ? (int64_t)value : INT64_MIN);
}

static Value lower_float_to_integer(Builder *builder)
{
    Value value = float_source(builder, 0);
    if (!has(builder, "rzi")) value = round_to_whole(builder, value);
    uint32_t bits = type_bits(builder->type);
    bool is_signed = type_is_signed(builder->type), from_double = builder->source_type == TYPE_F64;
    if (bits == 64) {
        Value sources[MAX_SOURCES] = {as_double(builder, value)};
        return call_scalar(builder, double_to_64, (Manner){.type = (uint8_t)builder->type}, sources);
    }
    Value result = APPLY(builder, (from_double ? OP_F64_TO_U32 : OP_F32_TO_U32) + is_signed, value);
    if (bits < 32) result = clamp_word(builder, result, is_signed, bits, is_signed);
    if (!from_double) return result;
    Value is_nan = compare(builder, TYPE_F64, UNORDERED, value, value);
    return choose(builder, is_nan, constant(builder, 1U << (bits - 1)), result);
}

enum { KEEP_FINITE = 1 };

static uint64_t narrow_double(const Arguments *in)
{
    if (isnan(as_f64(in->a)) && in->manner.source == TYPE_F64) { // it keeps its sign and what fits of its payload
        uint64_t quiet = in->a | 1ULL << 51;
        return (quiet >> 48 & 0x8000) | (quiet >> (in->manner.type == TYPE_F16 ? 42 : 45) & 0x7fff);
    }
    uint64_t bits = number_from_double(in->manner.type, as_f64(in->a), in->manner.variant);
    bool infinite = (bits & 0x7fff) == number_from_double(in->manner.type, INFINITY, ROUND_NEAREST);
    return bits - (in->manner.flags == KEEP_FINITE && infinite);
}

static Value float_to_float(Builder *builder, uint32_t index, PtxType to)
{
    bool from_double = builder->source_type == TYPE_F64;
    Rounding rounding = rounding_of(builder);
    Value value = float_clamp(builder, round_to_whole(builder, float_source(builder, index)), builder->source_type);
    if (to == TYPE_F64) return as_double(builder, value);
    if (to == TYPE_F32 && from_double) return float_round(builder, OP_F64_TO_F32, (Value[3]){value});
    if (to == TYPE_F32) // flushing is arithmetic, so it gives the one NaN
        return has(builder, "ftz") ? APPLY_WITH(builder, OP_MULTIPLY_F32, value, F32_ONE) : value;
    bool keep_finite = has(builder, "satfinite");
    if (!from_double && rounding == ROUND_NEAREST && !keep_finite) return float_narrow(builder, value, to);
    Manner manner = {(uint8_t)to, (uint8_t)builder->source_type, (uint8_t)rounding, keep_finite ? KEEP_FINITE : 0};
    return call_scalar(builder, narrow_double, manner, (Value[MAX_SOURCES]){as_double(builder, value)});
}

static Value lower_float_to_float(Builder *builder)
{
    return float_to_float(builder, 0, builder->type);
}

static Value lower_to_halves(Builder *builder)
{
    uint32_t word = SLOT_ZERO;
    for (uint32_t half = 0; half < 2; half++)
        pack_item(builder, &word, half, TYPE_B16, float_to_float(builder, 1 - half, type_of_halves(builder->type)));
    return (Value){word, SLOT_ZERO};
}

// Shifts c up and puts a and then b, saturated, below it.
static Value lower_pack(Builder *builder)
{
    int target = WHICH(builder, "u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16");
    uint32_t bits = 2U << target / 2;
    Value result = builder->in[2];
    for (uint32_t i = 0; i < 2; i++) {
        Value part = bit_field(builder, clamp_word(builder, builder->in[i], true, bits, target % 2), 0, bits, false);
        result = APPLY(builder, OP_OR, APPLY_WITH(builder, OP_SHIFT_LEFT, result, bits), part);
    }
    return result;
}

#define WHOLE "u8|s8|" INTEGER_TYPES
#define TO_WHOLE "rni|rzi|rmi|rpi"
// clang-format off
#define SATURATING(to, from) {"cvt sat " to " " from, "t=s", lower_scalar, 0, saturate}
#define FROM_INTEGER(pattern) {"cvt " ROUNDINGS " " pattern, "t=s", lower_integer_to_float, 0, integer_to_float}
#define TO_INTEGER(pattern) {"cvt " TO_WHOLE " " pattern, "t=s", lower_float_to_integer, 0, NULL}
#define BETWEEN_FLOATS(pattern) {"cvt " pattern, "t=s", lower_float_to_float, 0, NULL}
// clang-format on

const Rule convert_rules[] = {
    {"cvt " WHOLE " " WHOLE, "t=s", lower_resize, 0, NULL},
    FROM_INTEGER("ftz? sat? f32 " WHOLE),
    FROM_INTEGER("sat? f16|f64 " WHOLE),
    FROM_INTEGER("bf16 " INTEGER_TYPES),
    TO_INTEGER("ftz? sat? " WHOLE " f32"),
    TO_INTEGER("sat? " WHOLE " f16|f64"),
    {"cvt " TO_WHOLE " " WHOLE " bf16", "T=S", lower_float_to_integer, 0, NULL},
    BETWEEN_FLOATS(TO_WHOLE "? ftz? sat? f32 f32"),
    BETWEEN_FLOATS(TO_WHOLE "? sat? f64 f64"),
    BETWEEN_FLOATS(TO_WHOLE "? sat? f16 f16"),
    BETWEEN_FLOATS(TO_WHOLE "? bf16 bf16"),
    BETWEEN_FLOATS("ftz? sat? f64 f32"),
    BETWEEN_FLOATS("ftz? sat? f32 f16"),
    BETWEEN_FLOATS("ftz? f32 bf16"),
    BETWEEN_FLOATS("sat? f64 f16"),
    BETWEEN_FLOATS("f64 bf16"),
    BETWEEN_FLOATS(ROUNDINGS " ftz? sat? f32 f64"),
    BETWEEN_FLOATS(ROUNDINGS " ftz? sat? f16 f32"),
    BETWEEN_FLOATS(ROUNDINGS " sat? f16 f64"),
    BETWEEN_FLOATS(ROUNDINGS " ftz? bf16 f32"),
    BETWEEN_FLOATS(ROUNDINGS " bf16 f64"),
    BETWEEN_FLOATS(ROUNDINGS "? bf16 f16"),
    BETWEEN_FLOATS(ROUNDINGS "? f16 bf16"),
    BETWEEN_FLOATS("rn|rz relu? satfinite? f16|bf16 f32"),
    {"cvt rn|rz relu? satfinite? f16x2|bf16x2 f32", "T=SS", lower_to_halves, 0, NULL},
    // PTX allows .sat only where some value would not fit.
    SATURATING("u8", "s8|" INTEGER_TYPES),
    SATURATING("s8", "u8|" INTEGER_TYPES),
    SATURATING("u16", "s8|u32|u64|" SIGNED_TYPES),
    SATURATING("s16", "s32|s64|" UNSIGNED_TYPES),
    SATURATING("u32", "s8|u64|" SIGNED_TYPES),
    SATURATING("s32", "u32|u64|s64"),
    SATURATING("u64", "s8|" SIGNED_TYPES),
    SATURATING("s64", "u64"),
    {"cvt pack sat u16|s16 s32", "w=ww", lower_pack, 0, NULL},
    {"cvt pack sat u2|s2|u4|s4|u8|s8 s32 b32", "w=www", lower_pack, 0, NULL},
    {0},
};
