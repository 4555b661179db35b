// Logic, shifts and bit fields.
#include "cuda/cpu/builder.h"

static Value lower_logic(Builder *builder)
{
    OpCode code = (OpCode)builder->rule->variant;
    Value low = APPLY(builder, code, builder->in[0], builder->in[1]);
    return from_words(low, APPLY(builder, code, high_word(builder->in[0]), high_word(builder->in[1])));
}

static Value lower_not(Builder *builder)
{
    return from_words(invert(builder, builder->in[0]), invert(builder, high_word(builder->in[0])));
}

static Value lower_is_zero(Builder *builder)
{
    return APPLY_WITH(builder, OP_AND, compare(builder, builder->type, EQUAL, builder->in[0], zero), 1);
}

// The function of the sources from `first` on whose truth table has `rows` rows.
static Value from_truth_table(Builder *builder, uint64_t table, uint32_t rows, uint32_t first)
{
    if (rows == 1) return constant(builder, all_if(table & 1));
    Value if_clear = from_truth_table(builder, table, rows / 2, first + 1);
    Value if_set = from_truth_table(builder, table >> rows / 2, rows / 2, first + 1);
    return if_set.low == if_clear.low ? if_set : APPLY(builder, OP_SELECT, if_set, if_clear, builder->in[first]);
}

static Value lower_truth_table(Builder *builder)
{
    return from_truth_table(builder, builder->instruction->operands[4].bits, 8, 0);
}

static Value lower_shift_left(Builder *builder)
{
    return APPLY(builder, OP_SHIFT_LEFT + (type_bits(builder->type) == 64), builder->in[0], builder->in[1]);
}

static Value lower_shift_right(Builder *builder)
{
    OpCode code = type_bits(builder->type) == 64 ? OP_SHIFT_RIGHT_U64 : OP_SHIFT_RIGHT_U;
    Value value = extend(builder, builder->in[0], builder->type);
    return APPLY(builder, code + type_is_signed(builder->type), value, builder->in[1]);
}

// A count of bits under .clamp or .wrap.
static Value bit_count(Builder *builder, Value count)
{
    return has(builder, "clamp") ? APPLY_WITH(builder, OP_MIN_U, count, 32) : APPLY_WITH(builder, OP_AND, count, 31);
}

static Value lower_funnel_shift(Builder *builder)
{
    Value both = from_words(builder->in[0], builder->in[1]), count = bit_count(builder, builder->in[2]);
    if (has(builder, "l")) return high_word(APPLY(builder, OP_SHIFT_LEFT_64, both, count));
    return APPLY(builder, OP_SHIFT_RIGHT_U64, both, count);
}

static Value lower_extend(Builder *builder)
{
    Value count = bit_count(builder, builder->in[1]);
    Value above = APPLY(builder, OP_SUBTRACT, constant(builder, 32), count);
    Value raised = APPLY(builder, OP_SHIFT_LEFT, builder->in[0], above);
    return APPLY(builder, OP_SHIFT_RIGHT_U + type_is_signed(builder->type), raised, above);
}

static Value mask_of(Builder *builder, Value first, Value count)
{
    Value ones = invert(builder, APPLY(builder, OP_SHIFT_LEFT, constant(builder, UINT32_MAX), count));
    return APPLY(builder, OP_SHIFT_LEFT, ones, first);
}

static Value lower_mask(Builder *builder)
{
    Value first = bit_count(builder, builder->in[0]);
    return mask_of(builder, first, bit_count(builder, builder->in[1]));
}

static Value lower_insert_32(Builder *builder)
{
    Value first = APPLY_WITH(builder, OP_AND, builder->in[2], 0xff);
    Value mask = mask_of(builder, first, APPLY_WITH(builder, OP_AND, builder->in[3], 0xff));
    return APPLY(builder, OP_SELECT, APPLY(builder, OP_SHIFT_LEFT, builder->in[0], first), builder->in[1], mask);
}

static Value lower_permute(Builder *builder)
{
    // For each mode, the selectors that the low two bits of c stand for.
    static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                     0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
    int mode = WHICH(builder, "f4e", "b4e", "rc8", "ecl", "ecr", "rc16");
    Value selector = builder->in[2];
    if (mode >= 0) {
        Value place = APPLY_WITH(builder, OP_SHIFT_LEFT, APPLY_WITH(builder, OP_AND, selector, 3), 4);
        selector = APPLY(builder, OP_SHIFT_RIGHT_U64, constant(builder, modes[mode]), place);
    }
    return APPLY(builder, OP_PERMUTE, builder->in[0], builder->in[1], selector);
}

static uint64_t low_ones(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (1ULL << count) - 1;
}

static uint64_t insert_64(const Arguments *in)
{
    if (in->c >= 64) return in->b;
    uint64_t mask = low_ones(in->d) << in->c;
    return (in->a << in->c & mask) | (in->b & ~mask);
}

static uint64_t extract(const Arguments *in)
{
    uint64_t range = type_bits(in->manner.type) == 64 ? UINT32_MAX : 0xff, first = in->b & range, count = in->c & range;
    if (!type_is_signed(in->manner.type)) return first >= 64 ? 0 : in->a >> first & low_ones(count);
    if (count == 0) return 0;
    uint64_t above = 64 - MIN(count, 64), shifted = (uint64_t)((int64_t)in->a >> MIN(first, 63));
    return (uint64_t)((int64_t)(shifted << above) >> above);
}

static uint64_t count_ones(const Arguments *in)
{
    return (uint64_t)__builtin_popcountll(in->a);
}

static uint64_t significant_bits(uint64_t bits)
{
    return bits ? 64 - (uint64_t)__builtin_clzll(bits) : 0;
}

static uint64_t count_leading_zeros(const Arguments *in)
{
    return type_bits(in->manner.type) - significant_bits(in->a);
}

static uint64_t find_leading_bit(const Arguments *in)
{
    uint64_t length = significant_bits(type_is_signed(in->manner.type) && (int64_t)in->a < 0 ? ~in->a : in->a);
    return in->manner.variant && length ? type_bits(in->manner.type) - length : length - 1;
}

static uint64_t reverse(const Arguments *in)
{
    uint64_t bits = __builtin_bswap64(in->a);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return bits >> (64 - type_bits(in->manner.type));
}

// The c-th set bit of a from bit b on, downwards for a negative c.
static uint64_t find_nth_set(const Arguments *in)
{
    int64_t wanted = (int32_t)in->c, step = wanted < 0 ? -1 : 1;
    if (wanted == INT32_MIN) return 0; // as on a GPU
    for (int64_t place = (int64_t)in->b; place >= 0 && place < 32; place += step) {
        if (in->a >> place & 1 && (wanted == 0 || (wanted -= step) == 0)) return (uint64_t)place;
        if (wanted == 0) break;
    }
    return UINT32_MAX;
}

const Rule bit_rules[] = {
    {"and pred|" BIT_TYPES, "T=TT", lower_logic, OP_AND, NULL},
    {"or pred|" BIT_TYPES, "T=TT", lower_logic, OP_OR, NULL},
    {"xor pred|" BIT_TYPES, "T=TT", lower_logic, OP_XOR, NULL},
    {"not pred|" BIT_TYPES, "T=T", lower_not, 0, NULL},
    {"cnot " BIT_TYPES, "T=T", lower_is_zero, 0, NULL},
    {"lop3 b32", "T=TTTi", lower_truth_table, 0, NULL},
    {"shl " BIT_TYPES, "T=Tw", lower_shift_left, 0, NULL},
    {"shr " BIT_TYPES "|" INTEGER_TYPES, "T=Tw", lower_shift_right, 0, NULL},
    {"shf l|r clamp|wrap b32", "T=TTw", lower_funnel_shift, 0, NULL},
    {"szext clamp|wrap u32|s32", "T=Tw", lower_extend, 0, NULL},
    {"bmsk clamp|wrap b32", "T=ww", lower_mask, 0, NULL},
    {"prmt b32 f4e|b4e|rc8|ecl|ecr|rc16?", "T=TTT", lower_permute, 0, NULL},
    {"bfi b32", "T=TTww", lower_insert_32, 0, NULL},
    {"bfi b64", "T=TTww", lower_scalar, 0, insert_64},
    {"bfe u32|u64|s32|s64", "T=Tww", lower_scalar, 0, extract},
    {"popc b32|b64", "w=T", lower_scalar, 0, count_ones},
    {"clz b32|b64", "w=T", lower_scalar, 0, count_leading_zeros},
    {"bfind u32|u64|s32|s64", "w=T", lower_scalar, false, find_leading_bit},
    {"bfind shiftamt u32|u64|s32|s64", "w=T", lower_scalar, true, find_leading_bit},
    {"brev b32|b64", "T=T", lower_scalar, 0, reverse},
    {"fns b32", "T=www", lower_scalar, 0, find_nth_set},
    {0},
};
