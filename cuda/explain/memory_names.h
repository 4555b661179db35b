// Addresses in the source's terms: `in[1234].x`, `tile[3][0]`, `in + 1234`.
#pragma once

#include "cuda/explain/outline.h"
#include "cuda/launch/launch.h"

typedef struct MemoryNames MemoryNames;

// `launch` is of the outline's kernel, and `launched` is the optimised one, whose parameters have names and uses.
MemoryNames *memory_names_new(const KernelOutline *outline, const Launch *launch, const Kernel *launched);
void memory_names_free(MemoryNames *names); // NULL is fine

// So many values of a type.
typedef struct {
    const DebugType *type;
    uint32_t count;
} TypedRun;

const DebugType *scalar_debug_type(PtxType type);
const DebugType *element_debug_type(ElementType element);

// Appends what an access of `size` bytes reaches, and tells how to read them. Where they do not fit the declared type,
// the name has a cast to `type`, the instruction's. Of several pointers to one buffer, one with the same role is used.
TypedRun memory_name_element(const MemoryNames *names, uint64_t address, uint32_t size, PtxType type, Role role,
                             GString *name);

void memory_name_pointer(const MemoryNames *names, uint64_t address, const DebugType *pointee, GString *text);

const char *memory_name_handle(const MemoryNames *names, uint64_t handle); // of a texture or a surface

// The variable of the user's that the address is in or near: an index into the SourceMap's, or NO_VARIABLE.
enum { NO_VARIABLE = INT32_MAX };
uint32_t memory_variable_at(const MemoryNames *names, uint64_t address);
