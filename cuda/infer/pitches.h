// A kernel that takes a pitch gets padded rows, so that ignoring it shows.
#pragma once

#include "cuda/infer/draft.h"

// For a number whose purpose is a stride: its buffer's pitch or slice, in the unit that the kernel uses it in.
const Formula *stride_formula(const Draft *draft, uint32_t field);

// Bytes for each unit of a stride.
const Formula *stride_unit(const KernelSketch *sketch, uint32_t field);

// A bit for each buffer whose rows step by a stride that is its own, or another's, pitch.
uint32_t pitched_buffers(const Draft *draft);

// The bytes from row to row that a trial's pitch makes the kernel take through a buffer; 0 where it takes no pitch.
uint64_t trial_row_step(const Draft *draft, const Launch *trial, uint32_t buffer);

// Sets `is_padded`, once the buffers have their shapes.
void pad_buffers(Draft *draft);
