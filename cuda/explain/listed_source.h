// A Listing with what it takes to put values beside it: its tokens, and its lines grouped into statements. Everything
// is told from the text as the user wrote it, with no preprocessing.
#pragma once

#include "cuda/base/span.h"
#include "cuda/explain/constants.h"
#include "cuda/explain/listing.h"
#include "cuda/ir/arena.h"

typedef struct {
    Span text;
    uint32_t line, column; // an index into the listing, and bytes into that line
} SourceToken;

// Whole lines: one, or several where a statement or a function's head runs on. Several statements on a line are one.
typedef struct {
    uint32_t first_line, line_count;
    const SourceToken *tokens;
    uint32_t token_count;
    uint32_t suite_length; // in Python: the statements after it that are indented under it
    Language language;
} ListedStatement;

typedef struct {
    Listing listing;
    const ListedStatement *statements;
    uint32_t statement_count;
    const uint32_t *line_statements; // by line of the listing
    GHashTable *line_indexes;        // by a line as the followed kernel numbers its files
    SourceConstants *constants;
    Arena *arena;
} ListedSource;

// Lists the functions that `followed` has lines in. That is `launched`, or the same from a -G compile. `source` is the
// text of launched->files[0], and may be NULL.
ListedSource *listed_source_new(const Kernel *launched, const Kernel *followed, const Blob *source);
ListedSource *listed_source_retain(ListedSource *source);
void listed_source_release(ListedSource *source); // NULL is fine

uint32_t listed_line_of(const ListedSource *source, SourceLine followed);      // or NOT_LISTED
uint32_t listed_statement_of(const ListedSource *source, SourceLine followed); // likewise
