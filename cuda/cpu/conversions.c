// cvt, in all its forms. The common ones are vector operations, and the rest go lane by lane.
#include "cuda/cpu/floats.h"
#include "cuda/cpu/lowerings.h"

static uint64_t highest_of(uint32_t bits, bool is_signed)
{
    return UINT64_MAX >> (64 - bits + is_signed);
}

Value cpu_lower_resize(Builder *builder)
{
    if (type_bits(builder->type) <= type_bits(builder->source_type)) return builder->in[0];
    return value_extend_to_64(builder, builder->in[0], builder->source_type);
}

static uint64_t saturate(const Arguments *in)
{
    bool to_signed = type_is_signed(in->modifiers.type);
    uint64_t highest = highest_of(type_bits(in->modifiers.type), to_signed);
    if (!type_is_signed(in->modifiers.source) || (int64_t)in->a >= 0) return MIN(in->a, highest);
    return to_signed ? MAX(in->a, ~highest) : 0;
}

Value cpu_lower_saturate(Builder *builder)
{
    return builder_call_on_sources(builder, saturate, 0);
}

static uint64_t integer_to_float(const Arguments *in)
{
    bool negative = type_is_signed(in->modifiers.source) && (int64_t)in->a < 0;
    return number_round(in->modifiers.type, negative, negative ? -in->a : in->a, 0, in->modifiers.choice);
}

Value cpu_lower_integer_to_float(Builder *builder)
{
    PtxType to = builder->type, from = builder->source_type;
    Rounding rounding = builder_rounding(builder);
    bool exact = to == TYPE_F64 || type_bits(from) <= 16;
    Value result;
    if (type_bits(from) == 64 || type_bits(to) == 16 || (rounding != ROUND_NEAREST && !exact)) {
        result = builder_call_on_sources(builder, integer_to_float, (int)rounding);
    } else {
        OpCode code = (to == TYPE_F32 ? OP_U32_TO_F32 : OP_U32_TO_F64) + (type_is_signed(from) || type_bits(from) < 32);
        result = APPLY(builder, code, value_extend(builder, builder->in[0], from));
    }
    if (!builder_has(builder, MOD_SAT)) return result;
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
    int way = instruction_choice(builder->instruction, MOD_RNI, MOD_RPI);
    if (way < 0) return value;
    return APPLY(builder, (OpCode)(OP_NEAREST_F32 + 2 * way) + (builder->source_type == TYPE_F64), value);
}

static uint64_t double_to_64(const Arguments *in)
{
    double value = as_f64(in->a);
    if (isnan(value)) return 1ULL << 63;
    if (in->modifiers.type == TYPE_U64) return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
    return value >= 0x1p63 ? INT64_MAX : (uint64_t)(value > -0x1p63 ? (int64_t)value : INT64_MIN);
}

Value cpu_lower_float_to_integer(Builder *builder)
{
    Value value = float_source(builder, 0);
    if (!builder_has(builder, MOD_RZI)) value = round_to_whole(builder, value);
    uint32_t bits = type_bits(builder->type);
    bool is_signed = type_is_signed(builder->type), from_double = builder->source_type == TYPE_F64;
    if (bits == 64) {
        Value sources[MAX_SOURCES] = {as_double(builder, value)};
        return builder_call_scalar(builder, double_to_64, (ScalarModifiers){.type = (uint8_t)builder->type}, sources);
    }
    Value result = APPLY(builder, (from_double ? OP_F64_TO_U32 : OP_F32_TO_U32) + is_signed, value);
    if (bits < 32) result = value_clamp(builder, result, is_signed, bits, is_signed);
    if (!from_double) return result;
    Value is_nan = value_compare(builder, TYPE_F64, UNORDERED, value, value);
    return value_choose(builder, is_nan, value_constant(builder, 1U << (bits - 1)), result);
}

static uint64_t narrow_double(const Arguments *in)
{
    if (isnan(as_f64(in->a)) && in->modifiers.source == TYPE_F64) { // it keeps its sign and what fits of its payload
        uint64_t quiet = in->a | 1ULL << 51;
        return (quiet >> 48 & 0x8000) | (quiet >> (in->modifiers.type == TYPE_F16 ? 42 : 45) & 0x7fff);
    }
    uint64_t bits = number_from_double(in->modifiers.type, as_f64(in->a), in->modifiers.choice);
    bool infinite = (bits & 0x7fff) == number_from_double(in->modifiers.type, INFINITY, ROUND_NEAREST);
    return bits - (in->modifiers.keep_finite && infinite);
}

static Value float_to_float(Builder *builder, uint32_t index, PtxType to)
{
    bool from_double = builder->source_type == TYPE_F64;
    Rounding rounding = builder_rounding(builder);
    Value value = float_clamp(builder, round_to_whole(builder, float_source(builder, index)), builder->source_type);
    if (to == TYPE_F64) return as_double(builder, value);
    if (to == TYPE_F32 && from_double) return float_round(builder, OP_F64_TO_F32, (Value[3]){value});
    if (to == TYPE_F32) // flushing is arithmetic, so it gives the one NaN
        return builder_has(builder, MOD_FTZ) ? APPLY_WITH(builder, OP_MULTIPLY_F32, value, F32_ONE) : value;
    bool keep_finite = builder_has(builder, MOD_SATFINITE);
    if (!from_double && rounding == ROUND_NEAREST && !keep_finite) return float_narrow(builder, value, to);
    ScalarModifiers modifiers = {(uint8_t)to, (uint8_t)builder->source_type, (uint8_t)rounding, keep_finite};
    return builder_call_scalar(builder, narrow_double, modifiers, (Value[MAX_SOURCES]){as_double(builder, value)});
}

Value cpu_lower_float_to_float(Builder *builder)
{
    return float_to_float(builder, 0, builder->type);
}

Value cpu_lower_floats_to_halves(Builder *builder)
{
    uint32_t word = SLOT_ZERO;
    for (uint32_t half = 0; half < 2; half++)
        value_pack_item(builder, &word, half, TYPE_B16,
                        float_to_float(builder, 1 - half, type_of_halves(builder->type)));
    return (Value){word, SLOT_ZERO};
}

// Shifts c up and puts a and then b, saturated, below it.
Value cpu_lower_saturate_and_pack(Builder *builder)
{
    int narrow = instruction_choice(builder->instruction, MOD_U2, MOD_S4); // these are no types
    uint32_t bits = narrow < 0 ? type_bits(builder->type) : 2U << narrow / 2;
    bool is_signed = narrow < 0 ? type_is_signed(builder->type) : narrow % 2;
    Value result = builder->in[2];
    for (uint32_t i = 0; i < 2; i++) {
        Value part =
            value_bit_field(builder, value_clamp(builder, builder->in[i], true, bits, is_signed), 0, bits, false);
        result = APPLY(builder, OP_OR, APPLY_WITH(builder, OP_SHIFT_LEFT, result, bits), part);
    }
    return result;
}
