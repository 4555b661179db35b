// Preprocessed code cut into pieces, so that the declarations of a library that nothing uses can be left out.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Each piece is a form feed, the names that call for it, a newline, and its code with a line marker. One with no names
// is always needed. `text` may have its macros in it (-dD).
typedef struct {
    const char *own_path; // the file that is never a library, as the markers have it; NULL where all is library
    bool has_own_macros;  // defined before the text starts
    bool is_sound;        // its macros are known to break no library
} PieceOrigin;
void pieces_cut(const char *text, PieceOrigin origin, GString *pieces);

// The code of the pieces that are always needed, and of all that those lead to, in their order. `pieces` is
// overwritten. Unless the user's code `sees_namespaces`, a bare name outside them leads to nothing within them.
// `dropped` gets the code of the others, which lies in `pieces`.
GString *pieces_join_needed(char *pieces, bool sees_namespaces, GPtrArray *dropped);
