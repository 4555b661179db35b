#include "cuda/cpu/operands.h"

#include "cuda/ir/forms.h"

static uint64_t immediate_bits(const Operand *operand, PtxType type)
{
    if (type == TYPE_PRED) return all_if(operand->bits != 0);
    uint64_t bits = immediate_as(*operand, type);
    return type_bits(type) == 64 ? bits : (uint32_t)bits;
}

Value builder_read_operand(Builder *builder, const Operand *operand, PtxType type)
{
    Value value = zero;
    if (operand->kind == OPERAND_IMMEDIATE) value = value_constant(builder, immediate_bits(operand, type));
    if (operand->kind == OPERAND_REGISTER) {
        Value named = value_of_register(operand->index);
        value.low = builder_read_word(builder, named.low);
        if (type_bits(type) == 64 && type_bits(builder->kernel->registers[operand->index]) == 64)
            value.high = builder_read_word(builder, named.high);
    }
    return operand->negated ? value_invert(builder, value) : value;
}

void builder_write_operand(Builder *builder, const Operand *operand, PtxType type, Value value)
{
    if (operand->kind != OPERAND_REGISTER) return;
    uint32_t bits = type_bits(builder->kernel->registers[operand->index]);
    if (bits > type_bits(type))
        value = bits == 64 ? value_extend_to_64(builder, value, type) : value_extend(builder, value, type);
    builder_write_register(builder, value_of_register(operand->index), value, bits == 64);
}

void builder_read_vector(Builder *builder, const Operand *operand, PtxType type, uint32_t *words)
{
    for (uint32_t i = 0; i < operand_item_count(operand); i++)
        value_pack_item(builder, words, i, type, builder_read_operand(builder, operand_item(operand, i), type));
}

void builder_write_vector(Builder *builder, const Operand *operand, PtxType type, const uint32_t *words)
{
    // Backwards, since the first item of a word is the word itself, which the others still need.
    for (uint32_t i = operand_item_count(operand); i-- > 0;)
        builder_write_operand(builder, operand_item(operand, i), type, value_unpack_item(builder, words, i, type));
}

Value builder_lower_halves(Builder *builder, OpLowering *lower)
{
    PtxType type = builder->type;
    Value in[MAX_SOURCES];
    memcpy(in, builder->in, sizeof in);
    uint32_t word = SLOT_ZERO;
    builder->type = type_of_halves(type);
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t i = 0; i < builder->source_count; i++)
            builder->in[i] = value_unpack_item(builder, &in[i].low, half, TYPE_B16);
        value_pack_item(builder, &word, half, TYPE_B16, lower(builder));
    }
    builder->type = type;
    return (Value){word, SLOT_ZERO};
}

Value builder_call_on_sources(Builder *builder, Scalar *function, int choice)
{
    const char *letters = form_sources(form_of(builder->instruction));
    Value sources[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < builder->source_count; i++)
        sources[i] = value_extend_to_64(builder, builder->in[i], form_letter_type(builder->instruction, letters[i]));
    ScalarModifiers modifiers = {(uint8_t)builder->type, (uint8_t)builder->source_type, (uint8_t)choice, false};
    return builder_call_scalar(builder, function, modifiers, sources);
}
