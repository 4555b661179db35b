// Findings as a terminal shows them, and as JSON. wording.h gives their words.
#pragma once

#include "app/report/json.h"
#include "app/scene/scene.h"
#include "cuda/base/span.h"

enum { FINDING_INDENT = 9 }; // of its message and its fix

// A line of `source` without its indentation. It has no start if there is no such line, or `source` is NULL.
Span finding_quoted_line(const char *source, uint32_t number);

// As `file:line: error: ...`, with that line of `source`, which is the file's text or NULL. It happened so many
// `times`.
void finding_print(FILE *stream, const Finding *finding, uint64_t times, const char *file, const char *source);

// The same for each finding of a scene's launch.
void findings_print(FILE *stream, const Scene *scene);

json_t *finding_json(const Finding *finding, const char *file); // `file` may be NULL
json_t *findings_json(const Record *record);

// The compiler gives a header's full path. It is shown in the manner of the main file's, which the user typed. To
// g_free().
char *finding_shown_path(const char *path, const char *typed);
