// Builds a kernel's SourceMap while it is lowered. Each call does nothing unless Lowering.mapper is set.
#pragma once

#include "cuda/ptx/lowering.h"

SourceMapper *mapper_new(const Module *module, Arena **arena); // the types go to the arena
void mapper_free(SourceMapper *mapper);                        // NULL is fine

void mapper_note_instruction(Lowering *lowering); // just before it is added
bool mapper_note_label(Lowering *lowering, Span name);

// The last instruction has given the present function's variable of that name the value in `reg`. One that has NO_CALL
// keeps that. This one needs the mapper.
void mapper_bind_marked(Lowering *lowering, SourceVariable variable, uint32_t reg);

// Of DepotPart: the variables that lie in a depot. This one needs the mapper.
GArray *mapper_depot_parts(Lowering *lowering, Span depot);

// Once the body of the present activation has been lowered, from instruction `first` on. `scope` is that of its braces.
bool mapper_note_function(Lowering *lowering, uint32_t first, uint32_t scope);

void mapper_finish(Lowering *lowering); // gives the kernel its map
