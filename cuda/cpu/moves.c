// mov: copies, packing and special registers.
#include "cuda/cpu/lowerings.h"

static PtxType item_type(const Builder *builder, const Operand *vector)
{
    return builder->type - vector->index / 2;
}

Value cpu_lower_pack(Builder *builder)
{
    uint32_t words[2] = {SLOT_ZERO, SLOT_ZERO};
    const Operand *vector = &builder->instruction->operands[1];
    builder_read_vector(builder, vector, item_type(builder, vector), words);
    return (Value){words[0], words[1]};
}

Value cpu_lower_unpack(Builder *builder)
{
    const Operand *vector = &builder->instruction->operands[0];
    builder_write_vector(builder, vector, item_type(builder, vector),
                         (uint32_t[]){builder->in[0].low, builder->in[0].high});
    return zero;
}

static Value lane_mask(Builder *builder, Special special)
{
    static const uint32_t in_lane_zero[] = {1, UINT32_MAX, ~1U, ~1U, UINT32_MAX};
    Value bits = value_constant(builder, in_lane_zero[special - SPECIAL_LANEMASK_EQ]);
    Value mask = APPLY(builder, OP_SHIFT_LEFT, bits, {SLOT_LANE, SLOT_ZERO});
    return special == SPECIAL_LANEMASK_LT || special == SPECIAL_LANEMASK_LE ? value_invert(builder, mask) : mask;
}

static Value read_special(Builder *builder, Special special)
{
    const Launch *launch = builder->pass->launch;
    if (special < SPECIAL_LANEID) {
        bool of_grid = special >= SPECIAL_CTAID_X, is_extent = special / 3 % 2;
        Dim3 size = of_grid ? launch->grid : launch->block;
        uint32_t axis = special % 3, extent = (uint32_t[]){size.x, size.y, size.z}[axis];
        if (is_extent) return value_constant(builder, extent);
        return extent == 1 ? zero : (Value){(of_grid ? SLOT_BLOCK_X : SLOT_THREAD_X) + axis, SLOT_ZERO};
    }
    switch (special) {
    case SPECIAL_LANEID: return (Value){SLOT_LANE, SLOT_ZERO};
    case SPECIAL_WARPID: return (Value){SLOT_WARP, SLOT_ZERO};
    case SPECIAL_DYNAMIC_SMEM_SIZE: return value_constant(builder, launch->shared_bytes);
    case SPECIAL_CLOCK: {
        Op op = builder_emit_op(builder, (Op){.code = OP_CLOCK, .results = 2}, NULL);
        return (Value){op.slots[0], op.slots[1]};
    }
    default: return lane_mask(builder, special);
    }
}

Value cpu_lower_move(Builder *builder)
{
    const Operand *source = &builder->instruction->operands[1];
    return source->kind == OPERAND_SPECIAL ? read_special(builder, source->index) : builder->in[0];
}
