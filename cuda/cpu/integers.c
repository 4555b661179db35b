// Integer arithmetic.
#include "cuda/cpu/builder.h"

Value bit_field(Builder *builder, Value word, uint32_t first, uint32_t count, bool is_signed)
{
    if (first == 0 && !is_signed) return APPLY_WITH(builder, OP_AND, word, (1ULL << count) - 1);
    Value above = constant(builder, 32 - first - count);
    return APPLY(builder, OP_FIELD_U + is_signed, word, above, constant(builder, 32 - count));
}

Value extend(Builder *builder, Value value, PtxType type)
{
    uint32_t bits = type_bits(type);
    return bits == 8 || bits == 16 ? bit_field(builder, value, 0, bits, type_is_signed(type)) : value;
}

Value extend_to_64(Builder *builder, Value value, PtxType type)
{
    if (type_bits(type) == 64) return value;
    value = extend(builder, value, type);
    return from_words(value, type_is_signed(type) ? APPLY_WITH(builder, OP_SHIFT_RIGHT_S, value, 31) : zero);
}

Value choose(Builder *builder, Value predicate, Value if_true, Value if_false)
{
    uint64_t known;
    if (constant_bits(builder, predicate, &known)) return known ? if_true : if_false;
    Value low = APPLY(builder, OP_SELECT, if_true, if_false, predicate);
    return from_words(low, APPLY(builder, OP_SELECT, high_word(if_true), high_word(if_false), predicate));
}

Value invert(Builder *builder, Value word)
{
    return APPLY_WITH(builder, OP_XOR, word, UINT32_MAX);
}

static bool is_wide(const Builder *builder)
{
    return type_bits(builder->type) == 64;
}

static bool is_signed(const Builder *builder)
{
    return type_is_signed(builder->type);
}

static Value source(Builder *builder, uint32_t index)
{
    return extend(builder, builder->in[index], builder->type);
}

static Value lower_sum(Builder *builder)
{
    if (type_of_halves(builder->type)) return lower_halves(builder, lower_sum);
    return APPLY(builder, (OpCode)builder->rule->variant + is_wide(builder), builder->in[0], builder->in[1]);
}

static Value lower_negate(Builder *builder)
{
    return APPLY(builder, OP_SUBTRACT + is_wide(builder), zero, builder->in[0]);
}

static Value lower_absolute(Builder *builder)
{
    Value negative = compare(builder, builder->type, LESS, builder->in[0], zero);
    return choose(builder, negative, lower_negate(builder), builder->in[0]);
}

static uint64_t high_product(const Arguments *in)
{
    if (in->manner.type == TYPE_U64) return multiply_high(in->a, in->b);
    return (uint64_t)((__int128_t)(int64_t)in->a * (int64_t)in->b >> 64);
}

static Value product(Builder *builder)
{
    if (has(builder, "lo")) return APPLY(builder, OP_MULTIPLY + is_wide(builder), builder->in[0], builder->in[1]);
    if (is_wide(builder))
        return call_scalar(builder, high_product, (Manner){.type = (uint8_t)builder->type}, builder->in);
    Value a = source(builder, 0), b = source(builder, 1);
    bool half = type_bits(builder->type) == 16;
    Value whole = APPLY(builder, half ? OP_MULTIPLY : OP_WIDE_PRODUCT_U + is_signed(builder), a, b);
    if (has(builder, "wide")) return whole;
    return half ? APPLY_WITH(builder, OP_SHIFT_RIGHT_U, whole, 16) : high_word(whole);
}

static Value lower_multiply_add(Builder *builder)
{
    bool wide = type_bits(builder->type) << has(builder, "wide") == 64;
    if (!wide && has(builder, "lo"))
        return APPLY(builder, OP_MULTIPLY_ADD, builder->in[0], builder->in[1], builder->in[2]);
    return APPLY(builder, OP_ADD + wide, product(builder), builder->in[2]);
}

// Bits 0 to 31 or 16 to 47 of the product of two 24-bit numbers.
static Value product_24(Builder *builder)
{
    Value a = bit_field(builder, builder->in[0], 0, 24, is_signed(builder));
    Value b = bit_field(builder, builder->in[1], 0, 24, is_signed(builder));
    if (has(builder, "lo")) return APPLY(builder, OP_MULTIPLY, a, b);
    return APPLY_WITH(builder, OP_SHIFT_RIGHT_U64, APPLY(builder, OP_WIDE_PRODUCT_U + is_signed(builder), a, b), 16);
}

static Value lower_multiply_add_24(Builder *builder)
{
    return APPLY(builder, OP_ADD, product_24(builder), builder->in[2]);
}

static uint64_t saturated_sum(const Arguments *in)
{
    int64_t b = (int32_t)in->b, sum = (int32_t)in->a + (in->manner.variant ? -b : b);
    return (uint64_t)MAX(MIN(sum, INT32_MAX), INT32_MIN);
}

static Value lower_saturated_multiply_add(Builder *builder)
{
    Value sources[MAX_SOURCES] = {has(builder, "mad") ? product(builder) : product_24(builder), builder->in[2]};
    return call_scalar(builder, saturated_sum, (Manner){0}, sources);
}

// The carry is kept as a predicate. As in the hardware, a subtraction adds the complement, and so sets the carry when
// it does not borrow.
static Value lower_with_carry(Builder *builder)
{
    bool subtracts = builder->rule->variant == OP_SUBTRACT, multiplies = builder->rule->variant == OP_MULTIPLY;
    OpCode add = OP_ADD + is_wide(builder);
    PtxType type = is_wide(builder) ? TYPE_U64 : TYPE_U32;
    Value a = multiplies ? product(builder) : builder->in[0], b = builder->in[1 + multiplies];
    if (subtracts) b = from_words(invert(builder, b), invert(builder, high_word(b)));
    bool carries_in = WHICH(builder, "addc", "subc", "madc") >= 0;
    Value carry = carries_in ? low_word(carry_value(builder)) : constant(builder, all_if(subtracts));
    Value sum = APPLY(builder, add, APPLY(builder, add, a, b), APPLY_WITH(builder, OP_AND, carry, 1));
    if (!has(builder, "cc")) return sum;
    Value if_carried = compare(builder, type, LESS | EQUAL, sum, a);
    Value carry_out = choose(builder, carry, if_carried, compare(builder, type, LESS, sum, a));
    write_register(builder, carry_value(builder), carry_out, false);
    return sum;
}

// Division by zero gives all ones, as on a GPU.
static uint64_t divide_64(const Arguments *in)
{
    if (in->b == 0) return UINT64_MAX;
    if (in->manner.type == TYPE_U64) return in->a / in->b;
    return in->b == UINT64_MAX ? -in->a : (uint64_t)((int64_t)in->a / (int64_t)in->b);
}

static Value lower_divide(Builder *builder)
{
    if (is_wide(builder)) return call_scalar(builder, divide_64, (Manner){.type = (uint8_t)builder->type}, builder->in);
    return APPLY(builder, OP_DIVIDE_U + is_signed(builder), source(builder, 0), source(builder, 1));
}

static Value lower_remainder(Builder *builder)
{
    Value quotient = lower_divide(builder);
    Value covered = APPLY(builder, OP_MULTIPLY + is_wide(builder), quotient, builder->in[1]);
    Value rest = APPLY(builder, OP_SUBTRACT + is_wide(builder), builder->in[0], covered);
    return choose(builder, compare(builder, builder->type, EQUAL, builder->in[1], zero), quotient, rest);
}

static Value extreme(Builder *builder, OpCode code)
{
    if (!is_wide(builder)) return APPLY(builder, code + is_signed(builder), source(builder, 0), source(builder, 1));
    Value first = compare(builder, builder->type, code == OP_MIN_U ? LESS : MORE, builder->in[0], builder->in[1]);
    return choose(builder, first, builder->in[0], builder->in[1]);
}

static Value lower_extreme(Builder *builder)
{
    if (type_of_halves(builder->type)) return lower_halves(builder, lower_extreme);
    Value result = extreme(builder, has(builder, "min") ? OP_MIN_U : OP_MAX_U);
    return has(builder, "relu") ? APPLY(builder, OP_MAX_S, result, zero) : result;
}

static Value lower_distance(Builder *builder)
{
    Value larger = extreme(builder, OP_MAX_U);
    Value distance = APPLY(builder, OP_SUBTRACT + is_wide(builder), larger, extreme(builder, OP_MIN_U));
    return APPLY(builder, OP_ADD + is_wide(builder), distance, builder->in[2]);
}

static Value lower_dot_product(Builder *builder)
{
    uint32_t terms = (uint32_t)builder->rule->variant, bits = 32 / terms, first_byte = has(builder, "hi") ? 2 : 0;
    Value sum = builder->in[2];
    for (uint32_t i = 0; i < terms; i++) {
        Value a = bit_field(builder, builder->in[0], i * bits, bits, is_signed(builder));
        Value b = bit_field(builder, builder->in[1], (first_byte + i) * 8, 8, type_is_signed(builder->source_type));
        sum = APPLY(builder, OP_MULTIPLY_ADD, a, b, sum);
    }
    return sum;
}

#define CARRY_TYPES "u32|s32|u64|s64"

const Rule integer_rules[] = {
    {"add " INTEGER_TYPES "|u16x2|s16x2", "T=TT", lower_sum, OP_ADD, NULL},
    {"sub " INTEGER_TYPES, "T=TT", lower_sum, OP_SUBTRACT, NULL},
    {"mul hi|lo " INTEGER_TYPES, "T=TT", product, 0, NULL},
    {"mul wide u16|u32|s16|s32", "W=TT", product, 0, NULL},
    {"mad hi|lo " INTEGER_TYPES, "T=TTT", lower_multiply_add, 0, NULL},
    {"mad wide u16|u32|s16|s32", "W=TTW", lower_multiply_add, 0, NULL},
    {"div " INTEGER_TYPES, "T=TT", lower_divide, 0, NULL},
    {"rem " INTEGER_TYPES, "T=TT", lower_remainder, 0, NULL},
    {"neg " SIGNED_TYPES, "T=T", lower_negate, 0, NULL},
    {"abs " SIGNED_TYPES, "T=T", lower_absolute, 0, NULL},
    {"min|max " INTEGER_TYPES "|u16x2|s16x2", "T=TT", lower_extreme, 0, NULL},
    {"min|max relu s32|s16x2", "T=TT", lower_extreme, 0, NULL},
    {"sad " INTEGER_TYPES, "T=TTT", lower_distance, 0, NULL},
    {"mul24 hi|lo u32|s32", "T=TT", product_24, 0, NULL},
    {"mad24 hi|lo u32|s32", "T=TTT", lower_multiply_add_24, 0, NULL},
    {"add sat s32", "T=TT", lower_scalar, false, saturated_sum},
    {"sub sat s32", "T=TT", lower_scalar, true, saturated_sum},
    {"mad|mad24 hi sat s32", "T=TTT", lower_saturated_multiply_add, 0, NULL},
    {"add cc " CARRY_TYPES, "T=TT", lower_with_carry, OP_ADD, NULL},
    {"addc cc? " CARRY_TYPES, "T=TT", lower_with_carry, OP_ADD, NULL},
    {"sub cc " CARRY_TYPES, "T=TT", lower_with_carry, OP_SUBTRACT, NULL},
    {"subc cc? " CARRY_TYPES, "T=TT", lower_with_carry, OP_SUBTRACT, NULL},
    {"mad hi|lo cc " CARRY_TYPES, "T=TTT", lower_with_carry, OP_MULTIPLY, NULL},
    {"madc hi|lo cc? " CARRY_TYPES, "T=TTT", lower_with_carry, OP_MULTIPLY, NULL},
    {"dp4a u32|s32 u32|s32", "w=www", lower_dot_product, 4, NULL},
    {"dp2a lo|hi u32|s32 u32|s32", "w=www", lower_dot_product, 2, NULL},
    {0},
};
