// Steps that the lowerings of floating-point instructions share. Halves are worked on as f32.
#pragma once

#include "cuda/cpu/builder.h"

Value float_widen(Builder *builder, Value value, PtxType type);
Value float_narrow(Builder *builder, Value value, PtxType type);
Value float_read(Builder *builder, Value value, PtxType type);       // widens, under .ftz
Value float_clamp(Builder *builder, Value value, PtxType type);      // under .sat and .relu
Value float_flush(Builder *builder, Value value, PtxType type);      // a widened value, under .ftz
Value float_round(Builder *builder, OpCode code, const Value in[3]); // applies an op under the rounding and .ftz
