// A private folder in which nvcc can be run safely. nvcc hands its arguments to a shell, so it is given only names that
// are made here; the user's paths and -D values reach the host compiler in files, which no shell reads.
// The folder and whatever runs in it go away however this process ends.
#pragma once

#include "cuda/base/blob.h"
#include "cuda/compile/options.h"

typedef struct Workspace Workspace;

// Takes the -I folders, the -D values and the cancel flag. Fails, saying what to install, where there is no nvcc.
Workspace *workspace_create(const CompileOptions *options, Error *error);
void workspace_destroy(Workspace *workspace); // NULL is fine

const char *workspace_folder(const Workspace *workspace); // absolute, and safe in a shell

// Names are relative to the folder.
bool workspace_write(Workspace *workspace, const char *name, const void *bytes, size_t size, Error *error);
Blob *workspace_read(const Workspace *workspace, const char *name, Error *error); // up to LIMIT_SOURCE_BYTES

// Adds the text of the user's file `path`, as the language that `extension` stands for ("cu", "cpp", "c"). Its
// includes, messages and line information behave as if it stood at `path`. Gives the copy's name, which ends in
// "/gridlens-N.EXTENSION" for the N-th source from 0, and lasts as long as the workspace.
const char *workspace_add_source(Workspace *workspace, const char *path, const Blob *text, const char *extension,
                                 Error *error);

void workspace_search_libraries_in(Workspace *workspace, const char *folder); // -L

// Runs nvcc in the folder with `words`, which end with NULL, and then on `source`: a name from workspace_add_source(),
// or NULL, as for linking. A word with a character that means something to a shell is refused, so "-lNAME" may hold
// the user's NAME. On failure the error is the compiler's messages, with the user's own paths in them.
bool workspace_nvcc(Workspace *workspace, const char *source, const char *const *words, Error *error);

// The same for several lists of words, one after another. The list of lists ends with NULL too.
bool workspace_nvcc_lists(Workspace *workspace, const char *source, const char *const *const *lists, Error *error);

// The same for preprocessing alone, or compiling alone, which may then go without nvcc itself (recipes.h).
bool workspace_nvcc_step(Workspace *workspace, const char *source, const char *const *const *lists, Error *error);

// In messages, the file `name` is to count as `source`.
void workspace_note_stand_in(Workspace *workspace, const char *name, const char *source);

// The compiler's messages from the latest workspace_nvcc(), valid until the next. Empty where that succeeded, or failed
// without a word from the compiler, as when it was cancelled.
const char *workspace_log(const Workspace *workspace);

const CompileTarget *workspace_target(const Workspace *workspace);
const char *workspace_source_path(const Workspace *workspace, const char *name); // of a copy, as the user typed it

// The files that the last run has listed in one named "headers", as with -MMD; and whether one is the user's.
GPtrArray *workspace_files_read(const Workspace *workspace);
bool workspace_is_own_header(const Workspace *workspace, const char *path);
