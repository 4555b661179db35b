// What a traced launch did, as text for a person and as JSON.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "app/scene/fit.h"
#include "cuda/checks/detail.h"
#include "cuda/checks/tracer.h"

// Who wrote one pixel of the scene's output: an entry for each thread, channel and source line.
typedef struct {
    uint32_t thread, channel, line;
} Writer;

typedef struct {
    uint32_t x, y;
    LIST(Writer) writers;
    bool truncated; // at LIMIT_WRITERS
} Probe;

bool probe_collect(const Record *record, uint32_t x, uint32_t y, Probe *probe, Error *error);
void probe_release(Probe *probe);

typedef struct {
    const Scene *scene;
    const Tracer *tracer;    // for the back end's name
    const Probe *probe;      // may be NULL
    const FitAdvice *advice; // likewise
} Report;

typedef struct {
    char text[40];
} DimText;

DimText dim3_text(Dim3 size); // "256" or "(16,16)", as between <<< and >>>

static inline const char *access_word(const Instruction *access)
{
    return access->role == ROLE_LOAD ? "load" : "store";
}

// The verdict, the findings, the launch and the counts.
void report_print(FILE *stream, const Report *report);

// One finding as `file:line: error: ...`, with that line of `source`, which is the file's text or NULL.
void finding_print(FILE *stream, const Finding *finding, const char *file, const char *source);

// The same for each finding of a launch.
void diagnosis_print(FILE *stream, const Scene *scene, const Diagnosis *diagnosis);

// These give NULL when out of memory, which json_pack("o"), json_array_append_new() and json_print() pass on.
json_t *report_json(const Report *report);
json_t *finding_json(const Finding *finding, const char *file);
json_t *json_text(const char *text); // bytes that are not UTF-8 become U+FFFD
json_t *json_dim3(Dim3 size);
json_t *memory_json(const Traffic *loads, const Traffic *stores);

// Appends `item` and gives `array`, or frees both and gives NULL.
json_t *json_appended(json_t *array, json_t *item);
json_t *json_with(json_t *object, const char *key, json_t *value); // likewise

// Writes to standard output, and frees the value.
bool json_print(json_t *value, Error *error);
