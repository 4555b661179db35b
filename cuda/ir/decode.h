// From the words of PTX to what they stand for.
#pragma once

#include "cuda/base/span.h"
#include "cuda/ir/instruction.h"

PtxType type_named(Span name);             // "u32"; TYPE_NONE for any other word
bool space_named(Span name, Space *space); // "shared" or "shared::cta"; false for any other word

// An instruction with no operands yet. Any text can be decoded. It is not copied.
Instruction instruction_decode(const char *spelling);
