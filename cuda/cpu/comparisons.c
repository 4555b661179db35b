// Comparing and selecting.
#include "cuda/cpu/floats.h"
#include "cuda/cpu/lowerings.h"

// The instruction's comparison of its first two sources, or of one half of each.
static Value test(Builder *builder, PtxType type, uint32_t half)
{
    Value sides[2] = {builder->in[0], builder->in[1]};
    PtxType each = type_of_halves(type) ? type_of_halves(type) : type;
    for (uint32_t i = 0; i < 2; i++) {
        if (half) sides[i] = value_unpack_item(builder, &builder->in[i].low, half, TYPE_B16);
        if (type_is_float(each)) sides[i] = float_read(builder, sides[i], each);
    }
    return value_compare(builder, each, builder_relations(builder), sides[0], sides[1]);
}

static Value join_with_third(Builder *builder, Value predicate)
{
    int logic = instruction_choice(builder->instruction, MOD_AND, MOD_XOR);
    return logic < 0 ? predicate : APPLY(builder, (OpCode)(OP_AND + logic), predicate, builder->in[2]);
}

Value cpu_lower_set_predicate(Builder *builder)
{
    Value first = test(builder, builder->type, 0);
    if (builder->instruction->operands[0].kind != OPERAND_PAIR) return join_with_third(builder, first);
    Value second = type_of_halves(builder->type) ? test(builder, builder->type, 1) : value_invert(builder, first);
    first = join_with_third(builder, first);
    return from_words(first, join_with_third(builder, second));
}

Value cpu_lower_set(Builder *builder)
{
    static const uint32_t ones[TYPE_COUNT] = {[TYPE_F16] = 0x3c00,
                                              [TYPE_F16X2] = 0x3c003c00,
                                              [TYPE_BF16] = 0x3f80,
                                              [TYPE_BF16X2] = 0x3f803f80,
                                              [TYPE_F32] = F32_ONE};
    Value result = join_with_third(builder, test(builder, builder->source_type, 0));
    if (type_of_halves(builder->source_type))
        value_pack_item(builder, &result.low, 1, TYPE_B16,
                        join_with_third(builder, test(builder, builder->source_type, 1)));
    return ones[builder->type] ? APPLY_WITH(builder, OP_AND, result, ones[builder->type]) : result;
}

Value cpu_lower_select(Builder *builder)
{
    return value_choose(builder, builder->in[2], builder->in[0], builder->in[1]);
}

Value cpu_lower_select_by_sign(Builder *builder)
{
    PtxType type = builder->source_type;
    Value third = type == TYPE_F32 ? float_read(builder, builder->in[2], type) : builder->in[2];
    return value_choose(builder, value_compare(builder, type, MORE | EQUAL, third, zero), builder->in[0],
                        builder->in[1]);
}

static uint64_t is_of_class(const Arguments *in)
{
    int class = in->modifiers.type == TYPE_F32 ? fpclassify(as_f32((uint32_t)in->a)) : fpclassify(as_f64(in->a));
    bool answers[] = {class != FP_INFINITE && class != FP_NAN, class == FP_INFINITE, class != FP_NAN, class == FP_NAN,
                      class == FP_NORMAL || class == FP_ZERO,  class == FP_SUBNORMAL};
    return all_if(answers[in->modifiers.choice]);
}

Value cpu_lower_class_test(Builder *builder)
{
    int class = instruction_choice(builder->instruction, MOD_FINITE, MOD_SUBNORMAL);
    return builder_call_on_sources(builder, is_of_class, class);
}
