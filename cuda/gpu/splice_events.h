// Pastes in the probes that tell listeners of events. For an empty audience these write nothing.
#pragma once

#include "cuda/gpu/audience.h"
#include "cuda/gpu/writer.h"

// Whether any listener may hear of the instruction. If so, %gl_lanes must be exactly the lanes that run it.
bool splice_is_heard(const Audience *audience, const Instruction *instruction);

// The same for the values of registers there.
bool splice_is_watched(const Audience *audience, uint32_t instruction);

// On either side of the instruction's own PTX.
void splice_events_before(PtxWriter *writer, const Audience *audience, const Instruction *instruction);
void splice_events_after(PtxWriter *writer, const Audience *audience, const Instruction *instruction);

// For all of a block's threads, after the probe "enter".
void splice_block_start(PtxWriter *writer, const Audience *audience);

// For the lanes of %gl_group, before they leave.
void splice_block_end(PtxWriter *writer, const Audience *audience);
