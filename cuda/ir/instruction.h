// One instruction. Its text is decoded once, and all later code asks the opcode, the modifiers and the types.
#pragma once

#include "cuda/ir/operand.h"
#include "cuda/ir/texel.h"

typedef enum {
    OPCODE_UNKNOWN,
#define INSTRUCTION(opcode, ...) OPCODE_##opcode,
#include "cuda/ir/instruction_set.h"
    OPCODE_COUNT
} Opcode;

// The words after the name that some code asks about, less types, spaces and vector lengths. Choices that exclude each
// other stand together, for instruction_choice().
// clang-format off
#define MODIFIERS(X) \
    X(RN, "rn") X(RZ, "rz") X(RM, "rm") X(RP, "rp") \
    X(RNI, "rni") X(RZI, "rzi") X(RMI, "rmi") X(RPI, "rpi") \
    X(FTZ, "ftz") X(SAT, "sat") X(SATFINITE, "satfinite") X(RELU, "relu") X(KEEP_NAN, "NaN") X(ABS, "abs") \
    X(XORSIGN, "xorsign") X(APPROX, "approx") X(NOFTZ, "noftz") \
    X(LT, "lt") X(EQ, "eq") X(LE, "le") X(GT, "gt") X(NE, "ne") X(GE, "ge") X(NUM, "num") X(NAN, "nan") \
    X(LTU, "ltu") X(EQU, "equ") X(LEU, "leu") X(GTU, "gtu") X(NEU, "neu") X(GEU, "geu") \
    X(LO, "lo") X(LS, "ls") X(HI, "hi") X(HS, "hs") \
    X(WIDE, "wide") X(CC, "cc") X(CLAMP, "clamp") X(LEFT, "l") X(SHIFTAMT, "shiftamt") \
    X(F4E, "f4e") X(B4E, "b4e") X(RC8, "rc8") X(ECL, "ecl") X(ECR, "ecr") X(RC16, "rc16") \
    X(FINITE, "finite") X(INFINITE, "infinite") X(NUMBER, "number") X(NOTANUMBER, "notanumber") \
    X(NORMAL, "normal") X(SUBNORMAL, "subnormal") \
    X(U2, "u2") X(S2, "s2") X(U4, "u4") X(S4, "s4") \
    X(VOLATILE, "volatile") X(RELAXED, "relaxed") X(ACQUIRE, "acquire") X(RELEASE, "release") \
    X(ACQ_REL, "acq_rel") X(CTA, "cta") X(GPU, "gpu") X(SYS, "sys") \
    X(ADD, "add") X(MIN, "min") X(MAX, "max") X(AND, "and") X(OR, "or") X(XOR, "xor") X(INC, "inc") X(DEC, "dec") \
    X(EXCH, "exch") X(CAS, "cas") \
    X(CV, "cv") X(CG, "cg") X(CLUSTER, "cluster") X(ASYNC, "async") X(BULK, "bulk") X(B128, "b128") \
    X(SHARED_CLUSTER, "shared::cluster") X(CACHE_HINT, "L2::cache_hint") \
    X(SYNC, "sync") X(ARRIVE, "arrive") X(RED, "red") X(POPC, "popc") X(WARP, "warp") X(ALL, "all") X(ANY, "any") \
    X(UNI, "uni") X(BALLOT, "ballot") \
    X(UP, "up") X(DOWN, "down") X(BFLY, "bfly") X(IDX, "idx")
// clang-format on

#define MODIFIER_CONSTANT(name, word) MOD_##name,
typedef enum { MODIFIERS(MODIFIER_CONSTANT) MODIFIER_COUNT } Modifier;

extern const char *const modifier_names[MODIFIER_COUNT]; // "acq_rel"

typedef struct {
    uint64_t bits[(MODIFIER_COUNT + 63) / 64];
} Modifiers;

// Operands are in PTX's order, less the address of an access.
typedef enum {
    ROLE_COMPUTE, // registers in, registers out; also fences, `nanosleep`, `activemask` and `isspacep`
    ROLE_LOAD,    // ld, ldu: destination; tex: that, and three coordinates
    ROLE_STORE,   // st: source
    ROLE_ATOMIC,  // atom: destination, sources; red: the same with OPERAND_NONE for a destination
    ROLE_BRANCH,
    ROLE_EXIT,    // a kernel's last instruction is always an unguarded one
    ROLE_ASSERT,  // a failed assert: the thread stops
    ROLE_TRAP,    // the thread stops: OPCODE_TRAP (brkpt too), or OPCODE_CALL through a pointer to no function
    ROLE_PRINT,   // printf: the format's address, the arguments' address; 64-bit registers or immediates
    ROLE_BARRIER, // bar and barrier, but for bar.warp.sync
    ROLE_WARP,    // shfl, vote, match, redux and bar.warp, all .sync: the last operand is the member mask
} Role;

typedef struct {
    uint32_t file, line; // index into the kernel's files; in the user's own code where a library call was inlined
} SourceLine;

static inline bool source_lines_match(SourceLine a, SourceLine b)
{
    return a.file == b.file && a.line == b.line;
}

typedef struct {
    // What instruction_decode() reads from the spelling.
    const char *spelling; // "mad.lo.s32": only for messages, and for writing PTX
    Opcode opcode;
    Role role;
    Modifiers modifiers;
    PtxType type, source_type, third_type; // in the order written; an access's `type` is that of one vector item
    uint32_t vector;                       // 2 for .v2; 1 where there is none
    Space space;                           // also of `isspacep`, and of the `mov` or `cvt` that a `cvta` has become
    uint64_t spelled_forms;                // a bit for each of the opcode's forms whose pattern fits

    uint32_t form; // the first of those that the operands fit too; it means nothing in a kernel that is refused
    Operand guard; // @p, or OPERAND_NONE
    const Operand *operands;
    uint32_t operand_count;
    SourceLine source;

    // Accesses. A call's parameters have become SPACE_LOCAL, so SPACE_PARAM is the kernel's own.
    uint32_t size;        // bytes in all: a power of two up to 32
    bool ordered;         // ld and st with .relaxed, .acquire or .release, which count as atomic
    Operand base;         // a register of 32 or 64 bits, or OPERAND_NONE for a fixed address
    uint64_t offset;      // added to the base; shared and local addresses wrap at 32 bits when the base has 32
    TexelAccess texel;    // of `texel`, and of the access that follows it
    PtxType texel_scalar; // with `texel_count`, the T of tex2D<T>() as in a Parameter; TYPE_NONE where it is not known
    uint32_t texel_count;

    // Branches.
    uint32_t target;
    uint32_t steps; // what taking it costs against the step limit: 0 forwards, about the loop's length backwards
    bool polls;     // it closes a loop that may be waiting for another thread, which must then get to run
} Instruction;

// Which sources can be a pointer that the result still points along. A product or a shifted value is an index.
typedef enum { CARRIES_NONE = 0, CARRIES_FIRST = 1, CARRIES_THIRD = 4, CARRIES_ANY = 15 } Carried;

// The columns of cuda/ir/instruction_set.h.
typedef struct {
    const char *pattern, *operands;
} InstructionForm;

typedef struct {
    const char *name;
    Role role;
    Carried carried;
    const InstructionForm *forms; // they end with a NULL pattern
} OpcodeInfo;

extern const OpcodeInfo opcodes[OPCODE_COUNT];

static inline bool instruction_has_modifier(const Instruction *instruction, Modifier modifier)
{
    return instruction->modifiers.bits[modifier / 64] >> modifier % 64 & 1;
}

// Which of the modifiers from `first` to `last` it has, counted from 0; -1 for none.
int instruction_choice(const Instruction *instruction, Modifier first, Modifier last);

// Whether two do the same thing, whatever their operands.
bool instructions_alike(const Instruction *a, const Instruction *b);

// The first operand, where the instruction writes it; else NULL.
const Operand *instruction_result(const Instruction *instruction);

static inline bool instruction_is_write(const Instruction *instruction)
{
    return instruction->role == ROLE_STORE || instruction->role == ROLE_ATOMIC;
}

static inline bool instruction_is_access(const Instruction *instruction)
{
    return instruction->role == ROLE_LOAD || instruction->role == ROLE_STORE || instruction->role == ROLE_ATOMIC;
}
