// The SIMD video instructions, which work on the two halves or four bytes of a word, with their default selectors.
#include "cuda/cpu/lowerings.h"

static Value average(Builder *builder, Value a, Value b)
{
    Value sum = APPLY(builder, OP_ADD, a, b); // a half rounds away from zero
    Value rounded = APPLY(builder, OP_SUBTRACT, sum, value_compare(builder, TYPE_S32, MORE, sum, zero));
    return APPLY_WITH(builder, OP_SHIFT_RIGHT_S, rounded, 1);
}

static Value combine_parts(Builder *builder, Opcode two_way, Value a, Value b)
{
    switch (two_way) {
    case OPCODE_VADD2: return APPLY(builder, OP_ADD, a, b);
    case OPCODE_VSUB2: return APPLY(builder, OP_SUBTRACT, a, b);
    case OPCODE_VMIN2: return APPLY(builder, OP_MIN_S, a, b);
    case OPCODE_VMAX2: return APPLY(builder, OP_MAX_S, a, b);
    case OPCODE_VAVRG2: return average(builder, a, b);
    case OPCODE_VABSDIFF2:
        return APPLY(builder, OP_SUBTRACT, APPLY(builder, OP_MAX_S, a, b), APPLY(builder, OP_MIN_S, a, b));
    default: return APPLY_WITH(builder, OP_AND, value_compare(builder, TYPE_S32, builder_relations(builder), a, b), 1);
    }
}

Value cpu_lower_video(Builder *builder)
{
    Opcode opcode = builder->instruction->opcode; // the four-way ones follow the two-way ones, in the same order
    Opcode two_way = opcode < OPCODE_VADD4 ? opcode : opcode - OPCODE_VADD4 + OPCODE_VADD2;
    uint32_t parts = opcode == two_way ? 2 : 4, bits = 32 / parts, packed = SLOT_ZERO;
    bool compares = two_way == OPCODE_VSET2; // these name no type for their result
    bool a_signed = type_is_signed(compares ? builder->type : builder->source_type);
    bool b_signed = type_is_signed(compares ? builder->source_type : builder->third_type);
    Value sum = builder->in[2];
    for (uint32_t i = 0; i < parts; i++) {
        Value a = value_bit_field(builder, builder->in[0], i * bits, bits, a_signed);
        Value part =
            combine_parts(builder, two_way, a, value_bit_field(builder, builder->in[1], i * bits, bits, b_signed));
        if (builder_has(builder, MOD_SAT)) part = value_clamp(builder, part, true, bits, type_is_signed(builder->type));
        sum = APPLY(builder, OP_ADD, sum, part);
        value_pack_item(builder, &packed, i, parts == 2 ? TYPE_B16 : TYPE_B8, part);
    }
    return builder_has(builder, MOD_ADD) ? sum : (Value){packed, SLOT_ZERO};
}
