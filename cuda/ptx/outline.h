// What a Module holds: an outline of the PTX. Function bodies are only located; lowering reads those it reaches.
#pragma once

#include "cuda/ir/arena.h"
#include "cuda/ir/debug_info.h"
#include "cuda/ptx/declaration.h"
#include "cuda/ptx/dwarf.h"
#include "cuda/ptx/module.h"
#include "cuda/ptx/name_table.h"

typedef struct {
    Span name;
    PtxToken header; // what follows .entry or .func
    size_t bytes;    // of text, to the end of the body; 0 for a function that is only declared
    uint64_t address;
    bool is_entry;
} Function;

// Distinct, not null, and the same for each kernel of a module.
static inline uint64_t function_address(uint64_t index)
{
    return 8 * (index + 1);
}

typedef struct {
    uint32_t function;
    const char *symbol;
    const char *name;      // "blur<float>"
    const char *signature; // "blur<float>(float*, int)"; the name alone where the symbol is not mangled
    const char *choice;    // the shorter of the two that tells it from the other entries
    bool in_header;
    uint32_t line;              // where it is declared, or 0
    bool is_wanted, is_guessed; // an instance made for Module.wanted; one with arguments that nobody gave
    const DebugFunction *debug; // or NULL
    const char *failure;        // why it did not compile, and so has no function; or NULL
} PtxEntry;

// The scopes of Module.names, and what each name leads to.
enum { FUNCTION_NAMES, VARIABLE_NAMES, FILE_NUMBERS }; // file n is the scope FILE_NUMBERS + n, with no name

#define HEAP_FUNCTIONS "malloc free __nv_aligned_device_malloc"

struct Module {
    Arena *arena;
    const char *path;
    const char *label;  // of the PTX, in messages
    const char *wanted; // the entry that it was compiled for, or NULL
    GPtrArray *notes, *header_folders;
    Blob *ptx, *source;
    uint32_t version, target;
    bool has_heap;            // as in Kernel
    ArchitectureTest untried; // likewise
    GArray *functions;        // of Function
    GArray *variables;        // of Declaration
    GArray *files;            // of const char *: `path` stands for the file that `source` is the text of
    GArray *entries;          // of PtxEntry: the user's first, then those that libraries brought
    size_t own_entry_count;
    GHashTable *names;
    DebugSections debug_sections;
    DebugBuild *debug_build; // or NULL
};

// Fills in the version, target, functions, variables, files, names and sections.
bool outline_parse(Module *module, Error *error);
