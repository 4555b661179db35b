// Between an instruction's operands and the builder's values.
#pragma once

#include "cuda/cpu/values.h"

Value builder_read_operand(Builder *builder, const Operand *operand, PtxType type);
// A register larger than `type` gets the value extended. A dropped result is ignored.
void builder_write_operand(Builder *builder, const Operand *operand, PtxType type, Value value);

// `words` are the items as they lie in memory.
void builder_read_vector(Builder *builder, const Operand *operand, PtxType type, uint32_t *words);
void builder_write_vector(Builder *builder, const Operand *operand, PtxType type, const uint32_t *words);

// Lowers an instruction on packed pairs as one for each half.
Value builder_lower_halves(Builder *builder, OpLowering *lower);

// Has `function` called for each lane, with the instruction's sources extended to 64 bits.
Value builder_call_on_sources(Builder *builder, Scalar *function, int choice);
