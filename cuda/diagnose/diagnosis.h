// From a trace to findings: what went wrong, why, and what to change.
#pragma once

#include "cuda/checks/allowances.h"
#include "cuda/checks/finding.h"
#include "cuda/trace/trace.h"

enum { DIAGNOSIS_MAX_FINDINGS = 32, DIAGNOSIS_MAX_INDEXES = 16 };

// factor * variable, or factor * (variable / operand), or likewise with %.
typedef struct {
    int64_t factor;
    const char *variable; // as source code would have it: "x", "threadIdx.y", or a loop's counter
    char operation;       // '/', '%' or 0
    int64_t operand;
} IndexTerm;

// A loop's counter, from 0.
typedef struct {
    const char *variable;
    int64_t limit;
} IndexRange;

enum { INDEX_MAX_RANGES = 4, INDEX_MAX_TERMS = 6 + INDEX_MAX_RANGES };

// How one load's or store's address moves, as in out[288*y + x]. Numbers count the values that the pointer does.
typedef struct {
    uint32_t instruction, buffer;
    const char *name; // the buffer's, interned
    Language language;
    bool affine;      // otherwise the rest is unset
    const char *cast; // the type of those values, where it is not that of the kernel's pointer; or NULL

    IndexTerm terms[INDEX_MAX_TERMS]; // the largest factor first
    uint32_t term_count;
    int64_t constant;
    IndexRange ranges[INDEX_MAX_RANGES];
    uint32_t range_count;
    bool scattered; // a thread touches more than the terms say
    bool partial;   // some threads do not follow them

    bool has_lines, columns; // of the buffer: more than one line, and they are columns
    int64_t line_length, pitch;
} ObservedIndex;

// Where the grid lies over the buffer that it writes, if it does so plainly: the thread at x = blockIdx.x * blockDim.x
// + threadIdx.x, y likewise, is meant for pixel (x, y), or (y, x) when `swapped`.
typedef struct {
    bool known, swapped;
    uint32_t buffer;
} Placement;

typedef struct {
    Finding findings[DIAGNOSIS_MAX_FINDINGS]; // the root cause first, errors before warnings
    uint32_t finding_count;
    ObservedIndex indexes[DIAGNOSIS_MAX_INDEXES]; // stores first
    uint32_t index_count;
    Placement placement;
} Diagnosis;

typedef struct {
    Allowances allowed;
    const atomic_bool *cancel; // may be NULL
} DiagnosisOptions;

// Needs no tracer: it looks closer with details_collect(), so any thread may call it.
bool diagnose(const Launch *launch, const Trace *trace, const DiagnosisOptions *options, Diagnosis *diagnosis,
              Error *error);

bool diagnosis_has_error(const Diagnosis *diagnosis);

// Adds a finding before the others of its severity. In a full list it takes the last one's place.
void diagnosis_insert(Diagnosis *diagnosis, const Finding *finding);

// After severities have changed: errors first again, and otherwise in the same order.
void diagnosis_reorder(Diagnosis *diagnosis);
