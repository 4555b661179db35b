// One __global__ function in the form that both back ends start from: a flat list of instructions, with calls inlined,
// registers numbered, and every symbol replaced by its address (cuda/ir/address.h). It never changes once made.
#pragma once

#include <stdatomic.h>

#include "cuda/base/architecture.h"
#include "cuda/base/blob.h"
#include "cuda/base/error.h"
#include "cuda/ir/address.h"
#include "cuda/ir/instruction.h"

// Every variable's place is a multiple of this, whatever it declares. An access that is aligned within its variable is
// then aligned in a GPU's memory too, where it would otherwise fault.
enum { PLACE_ALIGNMENT = 16 };

#define UNNAMED_LOCALS "local arrays" // the name of each that only debug information could name

typedef struct {
    const char *name; // as in the source where that can be told
    Space space;
    uint64_t address;
    uint64_t size;
    uint32_t place;         // offset within the block's shared, the thread's local, or the kernel's constant bytes
    bool dynamic;           // extern __shared__, all as one variable, placed last: the launch gives its size
    const uint8_t *initial; // zeros follow; addresses within are resolved
    uint64_t initial_size;
    const char *symbol;       // as in the PTX
    ElementType element_type; // where `typed`
    bool typed;
    // From its declaration in the source; cuda/launch/cells.h makes sense of them.
    const char *extents; // "8,32+2*(R)" for tile[8][32 + 2 * HALO], macros expanded; "" for no array; NULL if not found
    uint32_t value_bytes; // of one cell; 0 where its type is not known
} Variable;

// A kernel's parameter, or one field of it.
typedef struct {
    const char *name;      // from the source; "" where there is none. A field's is "src.cols", "size.x" or "m.v[3]"
    const char *type_name; // "const uchar4*"; the PTX type where nothing better is known
    uint32_t offset, size; // within the launch's arguments
    bool pointer;
    bool loaded, stored; // through this pointer, as far as data flow can tell; atomics count as stored
    // What it is, or points to: `count` values of `scalar` (uchar4 is 4 of TYPE_U8). TYPE_NONE for void or a struct.
    PtxType scalar;
    uint32_t count;
    uint32_t pointee_bytes; // of what a pointer points to, even a struct; 0 where that is not known
    uint32_t parameter;     // the index of the parameter that it is, or is part of
    // For the handle of a texture or a surface, which counts as a pointer to its texels: the first use of it.
    TexelAccess texel;
} Parameter;

// What a kernel is written in. CUDA C++ may stand in a string of a Python file.
typedef enum { LANGUAGE_CUDA, LANGUAGE_PYTHON } Language;

typedef struct Kernel {
    atomic_uint references;
    uint64_t id;
    const char *name;             // "blur<float>"
    const char *symbol;           // mangled
    Blob *ptx;                    // the whole module, for running without probes
    uint32_t ptx_version, target; // 90 for .version 9.0; 75 for sm_75

    const Instruction *instructions;
    const PtxType *registers;
    uint32_t instruction_count, register_count;
    const Parameter *parameters;
    // Every scalar or pointer among the arguments, in order of offset. A struct whose members are not known is one
    // field of TYPE_NONE.
    const Parameter *fields;
    uint32_t parameter_count, field_count;
    const char *const *files; // files[0] is the user's own; for PTX with no line information, the PTX itself
    uint32_t file_count;
    SourceLine head; // where it is declared
    Language language;

    // Variables with small windows come first: variables[i] has small window i + 1, and variables[0] is the
    // parameters. The __device__ and __constant__ variables are all of the module's, in the same windows for each of
    // its kernels; the shared and local ones are those that this kernel reaches.
    const Variable *variables;
    uint32_t variable_count, small_variable_count;
    uint32_t parameter_bytes, shared_bytes, local_bytes, constant_bytes; // shared: static only, as CUDA counts it

    bool has_heap;            // its first __device__ variable stands for the device heap (cuda/trace/device_heap.h)
    bool pools_local_arrays;  // some share one variable, so an overrun from one into the next is not seen
    bool calls_heap;          // it allocates or frees
    bool of_library;          // a Python library has made it for an operation of its own
    ArchitectureTest untried; // a place where its file has code for other GPUs

    uint32_t max_threads;            // .maxntid, or 0
    uint32_t required_block[3];      // .reqntid, or zeros
    const struct RegisterFlow *flow; // by register (cuda/ir/dataflow.h)
    const char *refusal;             // why no back end can run it, or NULL

    struct DebugBuild *debug_build;       // its module compiled with -G (cuda/ir/debug_build.h), or NULL
    atomic_bool is_screened;              // these two belong to cuda/analyse/unoptimised.h
    _Atomic(struct Kernel *) unoptimised; // NULL unless it has a mistake that this compile hides
    const struct SourceMap *source_map;   // only in a kernel from kernel_with_debug_info() (cuda/ir/source_map.h)
    void *storage;                        // owns everything above
} Kernel;

// The variable in whose small window an address lies, or NULL.
static inline const Variable *small_variable_at(const Kernel *kernel, uint64_t address)
{
    uint64_t index = (address >> SMALL_WINDOW_BITS) - 1;
    return index < kernel->small_variable_count ? &kernel->variables[index] : NULL;
}

Kernel *kernel_retain(Kernel *kernel); // NULL is fine for both
void kernel_release(Kernel *kernel);

// False, naming the instruction and its source line, for a kernel that has one outside cuda/ir/instruction_set.h.
// Only kernels that pass may be given to a back end.
bool kernel_runnable(const Kernel *kernel, Error *error);
