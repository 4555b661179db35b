// The listing as the source pane lays it out: long lines wrapped, and room for values beneath each row that may have
// some. It depends on the text alone, so it is the same for every thread.
#pragma once

#include "app/view/model/syntax.h"
#include "cuda/explain/listing.h"

typedef struct {
    uint32_t line;       // among the listing's
    uint32_t first, end; // among the tokens
    int shift;           // from a token's column to its place in the row
    bool starts_line, ends_line;
    bool has_values;
    bool has_outcomes; // a further row, for loads and stores that would not fit beside the code
    bool heads_kernel; // its parameters are the launch's, which has them already
} SourceRow;

typedef struct {
    GArray *tokens; // of SyntaxToken; they point into the listing
    GArray *rows;   // of SourceRow. A run of blank lines is one row with no tokens
} SourceRows;

// Only a token that is itself wider than the room reaches past `columns`. No row `has_outcomes` unless `is_roomy`.
SourceRows source_rows(const Listing *listing, int columns, bool is_roomy);
void source_rows_clear(SourceRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourceRows, source_rows_clear)

// The rows of the latest listing and width, since each frame asks for them several times. It starts zeroed.
typedef struct KeptRows {
    uint64_t listing;
    int columns;
    SourceRows rows[2]; // by whether they are roomy
} KeptRows;

const SourceRows *kept_rows_get(KeptRows *kept, const Listing *listing, int columns, bool is_roomy);
void kept_rows_clear(KeptRows *kept);

static inline const SyntaxToken *source_token(const SourceRows *rows, uint32_t index)
{
    return &g_array_index(rows->tokens, SyntaxToken, index);
}
