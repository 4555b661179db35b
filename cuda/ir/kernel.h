// One __global__ function in the form that both back ends start from: a flat list of instructions, with calls inlined,
// registers numbered, and every symbol replaced by its address (cuda/ir/address.h). It never changes once made.
#pragma once

#include <stdatomic.h>

#include "cuda/base/blob.h"
#include "cuda/ir/element_type.h"

// clang-format off
typedef enum {
    TYPE_NONE, TYPE_PRED,
    TYPE_B8, TYPE_B16, TYPE_B32, TYPE_B64,
    TYPE_U8, TYPE_U16, TYPE_U32, TYPE_U64,
    TYPE_S8, TYPE_S16, TYPE_S32, TYPE_S64,
    TYPE_F16, TYPE_F16X2, TYPE_BF16, TYPE_BF16X2, TYPE_F32, TYPE_F64,
    TYPE_U16X2, TYPE_S16X2,
    TYPE_COUNT
} PtxType;

// %warpid reads as the warp's place in its block. Registers that tell of the hardware or the time (%smid, %clock,
// %globaltimer) are SPECIAL_CLOCK if they advance, and otherwise become constants.
typedef enum {
    SPECIAL_TID_X, SPECIAL_TID_Y, SPECIAL_TID_Z, SPECIAL_NTID_X, SPECIAL_NTID_Y, SPECIAL_NTID_Z,
    SPECIAL_CTAID_X, SPECIAL_CTAID_Y, SPECIAL_CTAID_Z, SPECIAL_NCTAID_X, SPECIAL_NCTAID_Y, SPECIAL_NCTAID_Z,
    SPECIAL_LANEID, SPECIAL_WARPID,
    SPECIAL_LANEMASK_EQ, SPECIAL_LANEMASK_LT, SPECIAL_LANEMASK_LE, SPECIAL_LANEMASK_GT, SPECIAL_LANEMASK_GE,
    SPECIAL_DYNAMIC_SMEM_SIZE,
    SPECIAL_CLOCK, // reads as the steps that the thread has spent in loops, so that runs repeat
    SPECIAL_COUNT
} Special;
// clang-format on

typedef struct {
    const char *name; // "u32"
    uint32_t size;    // bytes; 0 for TYPE_NONE and TYPE_PRED
} PtxTypeInfo;

extern const PtxTypeInfo ptx_types[TYPE_COUNT];
extern const char *const special_names[SPECIAL_COUNT]; // "%tid.x"

// False for a type that no buffer's elements can have.
bool element_type_of(PtxType type, ElementType *element);

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST, SPACE_PARAM } Space;

typedef enum {
    OPERAND_NONE, // absent, or the sink `_`
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_SPECIAL, // only as the source of a `mov`
    OPERAND_VECTOR,  // {a, b}
    OPERAND_PAIR,    // a|b
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    PtxType type;   // a register's as declared; an immediate's as written: TYPE_S64, TYPE_F32 or TYPE_F64
    bool negated;   // !p
    uint32_t index; // of the register; the Special; or how many items
    uint64_t bits;  // of an immediate
    const struct Operand *items;
} Operand;

// Operands are in PTX's order, less the address of an access.
typedef enum {
    ROLE_COMPUTE, // registers in, registers out; also fences, `nanosleep`, `activemask` and `isspacep`
    ROLE_LOAD,    // ld, ldu: destination
    ROLE_STORE,   // st: source
    ROLE_ATOMIC,  // atom: destination, sources; red: the same with OPERAND_NONE for a destination
    ROLE_BRANCH,
    ROLE_EXIT,    // a kernel's last instruction is always an unguarded one
    ROLE_ASSERT,  // a failed assert: the thread stops
    ROLE_TRAP,    // the thread stops: "trap" (brkpt too), or "call" through a pointer to no function
    ROLE_PRINT,   // printf: the format's address, the arguments' address; 64-bit registers or immediates
    ROLE_BARRIER, // bar and barrier, but for bar.warp.sync
    ROLE_WARP,    // shfl, vote, match, redux and bar.warp, all .sync: the last operand is the member mask
} Role;

typedef struct {
    uint32_t file, line; // index into the kernel's files; in the user's own code where a library call was inlined
} SourceLine;

typedef struct {
    Role role;
    const char *spelling; // "mad.lo.s32"; `cvta` has become a `mov` or `cvt`
    Operand guard;        // @p, or OPERAND_NONE
    const Operand *operands;
    uint32_t operand_count;
    SourceLine source;

    // Accesses. A call's parameters have become SPACE_LOCAL, so SPACE_PARAM is the kernel's own.
    Space space;
    PtxType type;    // of one vector item
    uint32_t size;   // bytes in all: a power of two up to 32
    bool ordered;    // ld and st with .relaxed, .acquire or .release, which count as atomic
    Operand base;    // a register of 32 or 64 bits, or OPERAND_NONE for a fixed address
    uint64_t offset; // added to the base; shared and local addresses wrap at 32 bits when the base has 32

    // Branches.
    uint32_t target;
    uint32_t steps; // what taking it costs against the step limit: 0 forwards, about the loop's length backwards
    bool polls;     // it closes a loop that may be waiting for another thread, which must then get to run
} Instruction;

// Every variable's place is a multiple of this, whatever it declares. An access that is aligned within its variable is
// then aligned in a GPU's memory too, where it would otherwise fault.
enum { PLACE_ALIGNMENT = 16 };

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
} Variable;

typedef struct {
    const char *name;      // from the source; "" where there is none
    const char *type_name; // "const uchar4*"; the PTX type where nothing better is known
    uint32_t offset, size; // within the launch's arguments
    bool pointer;
    bool loaded, stored; // through this pointer, as far as data flow can tell; atomics count as stored
    // What it is, or points to: `count` values of `scalar` (uchar4 is 4 of TYPE_U8). TYPE_NONE for void or a struct.
    PtxType scalar;
    uint32_t count;
} Parameter;

typedef struct Kernel {
    atomic_uint references;
    uint64_t id;
    const char *name;             // "blur<float>"
    const char *symbol;           // mangled
    Blob *ptx;                    // the whole module, for running without probes
    uint32_t ptx_version, target; // 90 for .version 9.0; 75 for sm_75

    const Instruction *instructions;
    uint32_t instruction_count;
    const PtxType *registers;
    uint32_t register_count;
    const Parameter *parameters;
    uint32_t parameter_count;
    const char *const *files; // files[0] is the user's own; for PTX with no line information, the PTX itself
    uint32_t file_count;

    // Variables with small windows come first: variables[i] has small window i + 1, and variables[0] is the
    // parameters. The __device__ and __constant__ variables are all of the module's, in the same windows for each of
    // its kernels; the shared and local ones are those that this kernel reaches.
    const Variable *variables;
    uint32_t variable_count, small_variable_count;
    uint32_t parameter_bytes, shared_bytes, local_bytes, constant_bytes; // shared: static only, as CUDA counts it

    uint32_t max_threads;       // .maxntid, or 0
    uint32_t required_block[3]; // .reqntid, or zeros
    void *storage;              // owns everything above
} Kernel;

Kernel *kernel_retain(Kernel *kernel); // NULL is fine for both
void kernel_release(Kernel *kernel);

// Whether `word` is one of the dot-separated parts of the spelling: "mad", "lo" or "s32".
bool instruction_has(const Instruction *instruction, const char *word);

static inline bool instruction_is_access(const Instruction *instruction)
{
    return instruction->role == ROLE_LOAD || instruction->role == ROLE_STORE || instruction->role == ROLE_ATOMIC;
}
