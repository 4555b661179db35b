// Small pieces of integer arithmetic that many lowerings share.
#pragma once

#include "cuda/cpu/builder.h"

Value value_extend(Builder *builder, Value value, PtxType type); // to a whole word
Value value_extend_to_64(Builder *builder, Value value, PtxType type);
Value value_bit_field(Builder *builder, Value word, uint32_t first, uint32_t count, bool is_signed);
Value value_choose(Builder *builder, Value predicate, Value if_true, Value if_false);
Value value_invert(Builder *builder, Value word);
Value value_compare(Builder *builder, PtxType type, int relations, Value a,
                    Value b); // floats as float_read() gives them

// Saturates a whole word to a range of fewer bits.
Value value_clamp(Builder *builder, Value value, bool from_signed, uint32_t bits, bool to_signed);

// Up to 256 bits, as the items of a vector lie in memory.
void value_pack_item(Builder *builder, uint32_t *words, uint32_t index, PtxType type, Value item);
Value value_unpack_item(Builder *builder, const uint32_t *words, uint32_t index, PtxType type);
