// Floating-point arithmetic. An approximate instruction gets the exact result, rounded.
#include <float.h>

#include "cuda/cpu/floats.h"
#include "cuda/cpu/lowerings.h"

static Value flush_below(Builder *builder, Value value, Value witness, uint32_t least)
{
    return APPLY(builder, OP_FLUSH, value, witness, value_constant(builder, least));
}

Value float_flush(Builder *builder, Value value, PtxType type)
{
    if (type == TYPE_F64 || !builder_has(builder, MOD_FTZ)) return value;
    return flush_below(builder, value, value, type == TYPE_F16 ? f32_bits(0x1p-14F) : F32_LEAST_NORMAL);
}

// A GPU flushes a result that would be subnormal if rounded to a normal number's digits, even where the coarser
// rounding of subnormals takes it up to the least normal. Working out twice the result shows that.
Value float_round(Builder *builder, OpCode code, const Value in[3])
{
    Rounding rounding = builder_rounding(builder);
    Value result = builder_apply_rounded(builder, code, rounding, in);
    if (!builder_has(builder, MOD_FTZ)) return result;
    bool scales = code == OP_MULTIPLY_F32 || code == OP_DIVIDE_F32 || code == OP_FUSED_F32 || code == OP_F64_TO_F32;
    if (!scales) return float_flush(builder, result, TYPE_F32);
    OpCode add = code == OP_F64_TO_F32 ? OP_ADD_F64 : OP_ADD_F32;
    Value doubled[3] = {APPLY(builder, add, in[0], in[0]), in[1], APPLY(builder, add, in[2], in[2])};
    return flush_below(builder, result, builder_apply_rounded(builder, code, rounding, doubled), 2 * F32_LEAST_NORMAL);
}

Value float_widen(Builder *builder, Value value, PtxType type)
{
    if (type == TYPE_F16) return APPLY(builder, OP_F16_TO_F32, value);
    return type == TYPE_BF16 ? APPLY_WITH(builder, OP_SHIFT_LEFT, value, 16) : value;
}

Value float_read(Builder *builder, Value value, PtxType type)
{
    return float_flush(builder, float_widen(builder, value, type), type);
}

Value float_clamp(Builder *builder, Value value, PtxType type)
{
    if (builder_has(builder, MOD_SAT)) return APPLY(builder, OP_SATURATE_F32 + (type == TYPE_F64), value);
    if (!builder_has(builder, MOD_RELU)) return value;
    return value_choose(builder, value_compare(builder, TYPE_F32, LESS | EQUAL, value, zero), zero, value);
}

// An f32 holds more than twice a half's digits, so rounding a sum or product twice does no harm.
Value float_narrow(Builder *builder, Value value, PtxType type)
{
    return type_bits(type) == 16 ? APPLY(builder, type == TYPE_F16 ? OP_F32_TO_F16 : OP_F32_TO_BF16, value) : value;
}

// Of the results rounded down and up, the odd one: it rounds on to a half as the exact result would.
static Value fuse_for_half(Builder *builder, const Value *in)
{
    Value down = builder_apply_rounded(builder, OP_FUSED_F32, ROUND_DOWN, in);
    Value up = builder_apply_rounded(builder, OP_FUSED_F32, ROUND_UP, in);
    return value_choose(builder, value_bit_field(builder, down, 0, 1, true), down, up);
}

static Value reciprocal(Builder *builder, Value value)
{
    bool wide = builder->type == TYPE_F64;
    Value sources[3] = {value_constant(builder, wide ? f64_bits(1) : F32_ONE), value};
    return wide ? builder_apply_rounded(builder, OP_DIVIDE_F64, builder_rounding(builder), sources)
                : float_round(builder, OP_DIVIDE_F32, sources);
}

// div.approx multiplies by a reciprocal, which is zero where it would be subnormal.
static Value divide_quickly(Builder *builder, const Value *in)
{
    Value size = APPLY(builder, OP_ABSOLUTE_F32, in[1]);
    Value huge = value_compare(builder, TYPE_F32, MORE, size, value_constant(builder, f32_bits(0x1p126F)));
    Value infinite = APPLY(builder, OP_MULTIPLY_F32, in[1], value_constant(builder, F32_EXPONENT));
    return float_flush(builder, APPLY(builder, OP_DIVIDE_F32, in[0], value_choose(builder, huge, infinite, in[1])),
                       TYPE_F32);
}

static Value extreme_of_two(Builder *builder, Value a, Value b)
{
    Value result = APPLY(
        builder, (builder->instruction->opcode == OPCODE_MIN ? OP_MIN_F32 : OP_MAX_F32) + (builder->type == TYPE_F64),
        a, b);
    if (!builder_has(builder, MOD_KEEP_NAN)) return result;
    return value_choose(builder, value_compare(builder, TYPE_F32, UNORDERED, a, b), value_constant(builder, F32_NAN),
                        result);
}

static Value extreme(Builder *builder, Value *in)
{
    for (uint32_t i = 0; i < builder->source_count && builder_has(builder, MOD_ABS); i++)
        in[i] = APPLY(builder, OP_ABSOLUTE_F32, in[i]);
    Value result = in[0];
    for (uint32_t i = 1; i < builder->source_count; i++) result = extreme_of_two(builder, result, in[i]);
    if (!builder_has(builder, MOD_XORSIGN)) return result;
    Value signs = APPLY(builder, OP_XOR, builder->in[0], builder->in[1]); // as given, since widening drops a NaN's
    Value sign =
        APPLY_WITH(builder, OP_AND, APPLY_WITH(builder, OP_SHIFT_LEFT, signs, 32 - type_bits(builder->type)), F32_SIGN);
    return value_choose(builder, value_compare(builder, TYPE_F32, UNORDERED, result, result), result,
                        APPLY(builder, OP_OR, result, sign));
}

static uint64_t transcend(const Arguments *in)
{
    static double (*const functions[])(double) = {sin, cos, tanh};
    return f32_result((float)functions[in->modifiers.choice](as_f32((uint32_t)in->a)));
}

static Value calculate(Builder *builder, Value in[MAX_SOURCES])
{
    static const OpCode codes_for_f32[OPCODE_COUNT] = {
        [OPCODE_ADD] = OP_ADD_F32,    [OPCODE_SUB] = OP_SUBTRACT_F32, [OPCODE_MUL] = OP_MULTIPLY_F32,
        [OPCODE_DIV] = OP_DIVIDE_F32, [OPCODE_FMA] = OP_FUSED_F32,    [OPCODE_MAD] = OP_FUSED_F32,
        [OPCODE_SQRT] = OP_ROOT_F32,  [OPCODE_LG2] = OP_LOGARITHM,    [OPCODE_EX2] = OP_POWER_OF_TWO,
        [OPCODE_NEG] = OP_NEGATE_F32, [OPCODE_ABS] = OP_ABSOLUTE_F32};
    Opcode opcode = builder->instruction->opcode;
    bool wide = builder->type == TYPE_F64;
    switch (opcode) {
    case OPCODE_RCP: return reciprocal(builder, in[0]);
    case OPCODE_RSQRT: return reciprocal(builder, APPLY(builder, OP_ROOT_F32 + wide, in[0]));
    case OPCODE_MIN:
    case OPCODE_MAX: return extreme(builder, in);
    case OPCODE_SIN:
    case OPCODE_COS:
    case OPCODE_TANH: {
        ScalarModifiers modifiers = {.choice = opcode == OPCODE_SIN ? 0 : opcode == OPCODE_COS ? 1 : 2};
        return float_flush(builder, low_word(builder_call_scalar(builder, transcend, modifiers, in)), TYPE_F32);
    }
    default:
        g_assert(codes_for_f32[opcode]);
        if (opcode == OPCODE_DIV && builder_has(builder, MOD_APPROX)) return divide_quickly(builder, in);
        if (opcode == OPCODE_FMA && type_bits(builder->type) == 16) return fuse_for_half(builder, in);
        return float_round(builder, codes_for_f32[opcode] + wide, in);
    }
}

Value cpu_lower_float_arithmetic(Builder *builder)
{
    PtxType type = builder->type;
    if (type_of_halves(type)) return builder_lower_halves(builder, cpu_lower_float_arithmetic);
    Value in[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < builder->source_count; i++) in[i] = float_read(builder, builder->in[i], type);
    Value result = float_clamp(builder, calculate(builder, in), type);
    if (type == TYPE_F16 && builder_has(builder, MOD_FTZ)) // what rounds to the least normal with all 11 digits is kept
        result = flush_below(builder, result, result, f32_bits(0x1p-14F - 0x1p-26F));
    return float_narrow(builder, result, type);
}

static Value upper_word_flushed(Builder *builder, Value value)
{
    return from_words(zero,
                      flush_below(builder, high_word(value), high_word(value), (uint32_t)(f64_bits(DBL_MIN) >> 32)));
}

// These read and write only the upper word of an f64.
Value cpu_lower_upper_word_arithmetic(Builder *builder)
{
    Value in[MAX_SOURCES] = {upper_word_flushed(builder, builder->in[0])};
    return upper_word_flushed(builder, calculate(builder, in));
}

Value cpu_lower_copy_sign(Builder *builder)
{
    Value sign = value_constant(builder, F32_SIGN);
    if (builder->type == TYPE_F32) return APPLY(builder, OP_SELECT, builder->in[0], builder->in[1], sign);
    Value high = APPLY(builder, OP_SELECT, high_word(builder->in[0]), high_word(builder->in[1]), sign);
    return from_words(builder->in[1], high);
}
