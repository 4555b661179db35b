// What a proposer is written against. cuda/mend/propose_NAME.c defines propose_NAME(), which is asked about each
// finding and adds any number of proposals, the likeliest first:
//
//     Proposal *proposal = proposal_add(proposals, CAUSE_MISSING_BARRIER);
//     edit_add_before(proposal, statement, "__syncthreads();");
//     finding_set(&proposal->words, PART_FIX, "add-barrier", fact_number("line", line));
//
// A proposal is a guess, and need not even compile: the trial (cuda/mend/mend.h) keeps only one that works. It need
// mend only one mistake, as the proposers are asked again about what it leaves. But a trial also cannot tell a right
// output from a wrong one that has no fault, so propose only what the author can have meant.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/mend/code.h"

// One finding, and all that is known of it.
typedef struct {
    const Code *code;
    const Record *record; // traced and diagnosed, with the lines of `code`
    const Finding *finding;
    uint32_t guessed; // by the edits that `code` has had already (see Proposal)
} Defect;

typedef struct {
    const CodeFile *file;
    Span old;         // within the file's text; empty for an insertion
    const char *text; // interned. Its "\n" becomes the file's own line end
} TextEdit;

typedef struct {
    Cause cause;          // that the finding gets if this mends it; CAUSE_UNKNOWN leaves it as it is
    uint32_t more_causes; // a bit for each other that it mends too. A finding with one of those keeps it
    // PART_FIX says what the edits do. PART_MESSAGE, if set, replaces the finding's message where the cause changes.
    // The rows are in app/report/wording_fixes.c or wording_causes.c.
    Finding words;
    GArray *edits;       // of TextEdit, in any order; they may not overlap. Insertions at one place keep their order
    bool changes_launch; // it edits host code or a `// gridlens:` line
    bool changes_both;   // and also what the device runs
    bool is_long_shot;   // tried only once all the others have failed
    // A bit for each Cause for which it changes what the kernel computes, and for CAUSE_UNKNOWN if the diagnosis does
    // not name that. One patch may hold few such guesses.
    uint32_t guessed;
    uint32_t cleared_buffers; // a bit for each that its host code sets to zeros; a replay then starts from those
} Proposal;

typedef GPtrArray Proposals;

static inline bool proposal_needs_compile(const Proposal *proposal)
{
    return !proposal->changes_launch || proposal->changes_both;
}

#define ITEM(lower, upper, dashed) void propose_##lower(const Defect *defect, Proposals *proposals);
#include "proposers.inc"
#undef ITEM

Proposals *proposals_new(void);
Proposal *proposal_add(Proposals *proposals, Cause cause); // one that gets no edit, or repeats another, is dropped

// Each copies `text`.
void edit_span(Proposal *proposal, const CodeFile *file, Span old, const char *text);
void edit_replace(Proposal *proposal, CodeRange range, const char *text); // an empty range inserts before its token
void edit_token(Proposal *proposal, const CodeToken *token, const char *text);
void edit_append(Proposal *proposal, const CodeToken *token, const char *text); // right after it

// These lay statements out as the file does. `text` has no indentation, but for a "\t" for each level in a line after
// its first. Where the statement is the bare body of an `if` or a loop, it gets braces.
void edit_add_before(Proposal *proposal, const CodeStatement *statement, const char *text);
void edit_add_after(Proposal *proposal, const CodeStatement *statement, const char *text);
void edit_surround(Proposal *proposal, const CodeStatement *statement, const char *before,
                   const char *after);                                // or NULL
void edit_remove(Proposal *proposal, const CodeStatement *statement); // with its line, if it has that to itself

// Starts a new line after a token, indented as `like` is.
void edit_add_lines_after(Proposal *proposal, const CodeToken *token, const CodeStatement *like, const char *text);

// Gives an `if` that has none an `else`, braced if its body is, or `text` has several statements.
void edit_add_else(Proposal *proposal, const CodeStatement *branch, const char *text);

// Puts the statements from `first` to `last`, of one block, under a head such as "if (x < w)".
void edit_wrap(Proposal *proposal, const CodeStatement *first, const CodeStatement *last, const char *head);
