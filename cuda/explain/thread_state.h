// A thread's variables as they are at some step: those in registers, and its local memory.
#pragma once

#include "cuda/explain/value_text.h"

typedef struct {
    const KernelOutline *outline;
    const Launch *launch;
    ThreadPlace place;
    uint64_t *bits;          // by variable, for those in registers
    const DebugType **types; // likewise; NULL until it is bound
    uint8_t *local, *local_known;
} ThreadState;

ThreadState thread_state_start(const KernelOutline *outline, const Launch *launch, uint32_t thread);
void thread_state_clear(ThreadState *state);

void thread_state_store(ThreadState *state, uint64_t address, const uint8_t *bytes, uint32_t size); // to local memory

// These give no type where the value cannot be told. The bytes are valid until the state changes. A reference gives
// what it refers to, where that is the thread's own.
TypedBytes thread_state_variable(const ThreadState *state, uint32_t variable);
TypedBytes thread_state_member(const ThreadState *state, TypedBytes whole, Span name); // through a pointer too

// Whether code at this instruction, of the function that `call` is a copy of, can name it.
bool variable_is_in_scope(const SourceVariable *variable, uint32_t call, uint32_t instruction);

// What a name means there: a variable, a built-in index, or a member of `this`, such as a lambda's capture. `variable`
// gets the first, or NO_VARIABLE. Variables that are declared after `last_line` do not count.
TypedBytes thread_state_name(const ThreadState *state, Span name, uint32_t instruction, uint32_t last_line,
                             uint32_t *variable);
