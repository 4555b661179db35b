// The PTX for one instruction, for the lanes that have reached it.
#pragma once

#include "cuda/gpu/writer.h"

// For any but an access. `writer->index` must be its place in the kernel. The caller deals with its guard.
void emit_instruction(PtxWriter *writer, const Instruction *instruction);
