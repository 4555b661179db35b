// Logic, shifts and bit fields.
#include "cuda/cpu/lowerings.h"

Value cpu_lower_logic(Builder *builder)
{
    Opcode opcode = builder->instruction->opcode;
    OpCode code = opcode == OPCODE_AND ? OP_AND : opcode == OPCODE_OR ? OP_OR : OP_XOR;
    Value low = APPLY(builder, code, builder->in[0], builder->in[1]);
    return from_words(low, APPLY(builder, code, high_word(builder->in[0]), high_word(builder->in[1])));
}

Value cpu_lower_complement(Builder *builder)
{
    return from_words(value_invert(builder, builder->in[0]), value_invert(builder, high_word(builder->in[0])));
}

Value cpu_lower_is_zero(Builder *builder)
{
    return APPLY_WITH(builder, OP_AND, value_compare(builder, builder->type, EQUAL, builder->in[0], zero), 1);
}

// The function of the sources from `first` on whose truth table has `rows` rows.
static Value from_truth_table(Builder *builder, uint64_t table, uint32_t rows, uint32_t first)
{
    if (rows == 1) return value_constant(builder, all_if(table & 1));
    Value if_clear = from_truth_table(builder, table, rows / 2, first + 1);
    Value if_set = from_truth_table(builder, table >> rows / 2, rows / 2, first + 1);
    return if_set.low == if_clear.low ? if_set : APPLY(builder, OP_SELECT, if_set, if_clear, builder->in[first]);
}

Value cpu_lower_truth_table(Builder *builder)
{
    return from_truth_table(builder, builder->instruction->operands[4].bits, 8, 0);
}

Value cpu_lower_shift_left(Builder *builder)
{
    return APPLY(builder, OP_SHIFT_LEFT + (type_bits(builder->type) == 64), builder->in[0], builder->in[1]);
}

Value cpu_lower_shift_right(Builder *builder)
{
    OpCode code = type_bits(builder->type) == 64 ? OP_SHIFT_RIGHT_U64 : OP_SHIFT_RIGHT_U;
    Value value = value_extend(builder, builder->in[0], builder->type);
    return APPLY(builder, code + type_is_signed(builder->type), value, builder->in[1]);
}

// A count of bits under .clamp or .wrap.
static Value bit_count(Builder *builder, Value count)
{
    return builder_has(builder, MOD_CLAMP) ? APPLY_WITH(builder, OP_MIN_U, count, 32)
                                           : APPLY_WITH(builder, OP_AND, count, 31);
}

Value cpu_lower_funnel_shift(Builder *builder)
{
    Value both = from_words(builder->in[0], builder->in[1]), count = bit_count(builder, builder->in[2]);
    if (builder_has(builder, MOD_LEFT)) return high_word(APPLY(builder, OP_SHIFT_LEFT_64, both, count));
    return APPLY(builder, OP_SHIFT_RIGHT_U64, both, count);
}

Value cpu_lower_extend(Builder *builder)
{
    Value count = bit_count(builder, builder->in[1]);
    Value above = APPLY(builder, OP_SUBTRACT, value_constant(builder, 32), count);
    Value raised = APPLY(builder, OP_SHIFT_LEFT, builder->in[0], above);
    return APPLY(builder, OP_SHIFT_RIGHT_U + type_is_signed(builder->type), raised, above);
}

static Value mask_of(Builder *builder, Value first, Value count)
{
    Value ones = value_invert(builder, APPLY(builder, OP_SHIFT_LEFT, value_constant(builder, UINT32_MAX), count));
    return APPLY(builder, OP_SHIFT_LEFT, ones, first);
}

Value cpu_lower_mask(Builder *builder)
{
    Value first = bit_count(builder, builder->in[0]);
    return mask_of(builder, first, bit_count(builder, builder->in[1]));
}

static Value insert_32(Builder *builder)
{
    Value first = APPLY_WITH(builder, OP_AND, builder->in[2], 0xff);
    Value mask = mask_of(builder, first, APPLY_WITH(builder, OP_AND, builder->in[3], 0xff));
    return APPLY(builder, OP_SELECT, APPLY(builder, OP_SHIFT_LEFT, builder->in[0], first), builder->in[1], mask);
}

Value cpu_lower_permute(Builder *builder)
{
    // For each mode, the selectors that the low two bits of c stand for.
    static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                     0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
    int mode = instruction_choice(builder->instruction, MOD_F4E, MOD_RC16);
    Value selector = builder->in[2];
    if (mode >= 0) {
        Value place = APPLY_WITH(builder, OP_SHIFT_LEFT, APPLY_WITH(builder, OP_AND, selector, 3), 4);
        selector = APPLY(builder, OP_SHIFT_RIGHT_U64, value_constant(builder, modes[mode]), place);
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
    uint64_t range = type_bits(in->modifiers.type) == 64 ? UINT32_MAX : 0xff, first = in->b & range,
             count = in->c & range;
    if (!type_is_signed(in->modifiers.type)) return first >= 64 ? 0 : in->a >> first & low_ones(count);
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
    return type_bits(in->modifiers.type) - significant_bits(in->a);
}

static uint64_t find_leading_bit(const Arguments *in)
{
    uint64_t length = significant_bits(type_is_signed(in->modifiers.type) && (int64_t)in->a < 0 ? ~in->a : in->a);
    return in->modifiers.choice && length ? type_bits(in->modifiers.type) - length : length - 1;
}

static uint64_t reverse(const Arguments *in)
{
    uint64_t bits = __builtin_bswap64(in->a);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return bits >> (64 - type_bits(in->modifiers.type));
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

Value cpu_lower_insert(Builder *builder)
{
    return builder->type == TYPE_B32 ? insert_32(builder) : builder_call_on_sources(builder, insert_64, 0);
}

Value cpu_lower_extract(Builder *builder)
{
    return builder_call_on_sources(builder, extract, 0);
}

Value cpu_lower_count_ones(Builder *builder)
{
    return builder_call_on_sources(builder, count_ones, 0);
}

Value cpu_lower_count_leading_zeros(Builder *builder)
{
    return builder_call_on_sources(builder, count_leading_zeros, 0);
}

Value cpu_lower_reverse(Builder *builder)
{
    return builder_call_on_sources(builder, reverse, 0);
}

Value cpu_lower_find_nth_set(Builder *builder)
{
    return builder_call_on_sources(builder, find_nth_set, 0);
}

Value cpu_lower_find_leading_bit(Builder *builder)
{
    return builder_call_on_sources(builder, find_leading_bit, builder_has(builder, MOD_SHIFTAMT));
}
