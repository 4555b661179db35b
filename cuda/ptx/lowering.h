// The state of turning one entry into a Kernel, shared by the files that do it. It takes one pass over the text:
// a call reads its function's body again, in a scope of its own, and so inlines it.
#pragma once

#include "cuda/ir/source_map.h"
#include "cuda/ptx/constant.h"
#include "cuda/ptx/outline.h"

enum { MAX_OPERANDS = 10, UNSET = INT32_MAX };

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_RANGE, // %r<10>: each register gets a symbol of its own at its first use
    SYMBOL_VARIABLE,
    SYMBOL_SLOT,
    SYMBOL_LABEL,
    SYMBOL_TARGETS, // .branchtargets
} SymbolKind;

typedef struct {
    SymbolKind kind;
    PtxType type;
    uint32_t vector;
    uint32_t index;   // of the first register (or UNSET), the slot or the labelled instruction; a range's length
    uint64_t address; // of a variable
    PtxToken targets;
} PtxSymbol;

// A call's parameter or result. One that is only ever read and written whole becomes a register.
typedef struct {
    uint32_t offset, size; // within the call frame
    bool in_memory;
    Operand holder;
} CallSlot;

typedef struct {
    uint32_t instruction, slot;
} SlotAccess;

// An argument or a result, on either side of a call.
typedef struct {
    uint32_t slot; // UNSET for a register or an immediate
    Operand operand;
} CallValue;

typedef struct {
    uint32_t slot; // or UNSET
    Operand base;
    uint64_t offset;
} PtxAddress;

typedef struct {
    uint32_t parent;      // UNSET for a function's outermost
    uint32_t frame_bytes; // of the call frame, in use when the scope opened
} PtxScope;

// A branch whose label may not have been seen yet.
typedef struct {
    uint32_t instruction, scope;
    PtxToken label; // TOKEN_END for the end of the function
} Jump;

// One inlined copy of a function.
typedef struct Activation {
    struct Activation *caller;
    const Function *function;
    uint32_t first_jump;
    uint32_t debug_entry;   // its DwarfEntry, or 0
    SourceLine marked_head; // of a function in Python; line 0 for any other
} Activation;

typedef struct SourceMapper SourceMapper;

typedef struct {
    const Module *module;
    Kernel *kernel;
    Arena *arena; // becomes the kernel's storage
    Lexer lexer;
    Error *error;
    Activation *activation;
    size_t text_read;

    GArray *instructions;  // of Instruction
    GArray *registers;     // of PtxType
    GArray *parameters;    // of Parameter
    GArray *fields;        // of Parameter
    GArray *jumps;         // of Jump
    GHashTable *spellings; // each that has been seen, to its place in `decoded`
    GArray *decoded;       // of Instruction

    GArray *symbols; // of PtxSymbol
    GArray *scopes;  // of PtxScope
    uint32_t scope;
    GHashTable *names; // by scope, to symbols

    GArray *slots;              // of CallSlot
    GArray *slot_accesses;      // of SlotAccess
    uint32_t frame_bytes;       // in use now
    struct OpenCall *open_call; // the innermost; see recursion.h for this and the next four
    bool recursive, found_recursion;
    Operand depth, stack_top;
    uint64_t stack_address;
    bool *addressed; // by function: whether a pointer can name it. NULL until a call needs to know

    GArray *small_variables;                                        // of Variable
    GArray *global_variables;                                       // of Variable
    GHashTable *addresses;                                          // by where in the text a variable is declared
    uint64_t dynamic_address, frame_address;                        // 0 until they are needed
    uint32_t counted_bytes[SPACE_PARAM], placed_bytes[SPACE_PARAM]; // by Space: as CUDA packs them, and as we do
    uint64_t initial_bytes, global_bytes;

    GArray *files;            // of const char *
    GHashTable *file_indices; // by path; UNSET for a library's
    GHashTable *places;       // by a .loc's file, line and column, to the user's line
    SourceLine source;        // of the instruction being read
    bool has_lines;           // without them, lines are the PTX's own
    SourceLine origin;        // of the entry itself
    InstructionPlace place;   // of the next instruction
    SourceMapper *mapper;     // NULL unless a SourceMap is wanted
} Lowering;

// These make and free the arrays and tables.
void lowering_start(Lowering *lowering);
void lowering_clear(Lowering *lowering);

// A copy of the array's items that lasts as long as the kernel.
void *lowering_keep(Lowering *lowering, GArray *array, uint32_t *count);

// An instruction to emit. The spelling is copied, and decoded only the first time.
Instruction lowering_decode(Lowering *lowering, Span spelling);
Instruction lowering_instruction(Lowering *lowering, const char *spelling, Operand guard, uint32_t operand_count);
Instruction lowering_move(Lowering *lowering, Operand guard, PtxType type);

// Here and in the other files, false means that the error is set.
bool lowering_emit(Lowering *lowering, Instruction instruction, const Operand *operands);
bool lowering_emit_move(Lowering *lowering, Operand guard, PtxType type, Operand to, Operand from);
bool lowering_emit_branch(Lowering *lowering, Operand guard, uint32_t target);
void lowering_land_here(Lowering *lowering, uint32_t branch); // makes the next instruction that branch's target
bool lowering_new_register(Lowering *lowering, PtxType type, Operand *operand);
bool lowering_count_text(Lowering *lowering,
                         size_t bytes); // that is read again; it bounds the time that lowering takes

// Emits an instruction that has no guard and no address.
#define LOWERING_PUT(lowering, spelling, ...)                                                                          \
    lowering_emit(lowering,                                                                                            \
                  lowering_instruction(lowering, spelling, (Operand){0}, COUNT_OF(((Operand[]){__VA_ARGS__}))),        \
                  (Operand[]){__VA_ARGS__})

void lowering_refuse(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define REFUSE(lowering, ...) (lowering_refuse(lowering, __VA_ARGS__), false) // valid PTX that cannot be traced

#define REFUSAL_ADVICE                                                                                                 \
    "The file's other kernels can be checked, with `gridlens check FILE.cu --entry NAME`; for this one, NVIDIA's "     \
    "compute-sanitizer finds overruns and races on a GPU"
