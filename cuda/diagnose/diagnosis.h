// From a trace to findings: what went wrong, why, and what to change.
#pragma once

#include "cuda/checks/finding.h"
#include "cuda/trace/trace.h"

enum { DIAGNOSIS_MAX_FINDINGS = 32, DIAGNOSIS_MAX_INDEXES = 16 };

// How one load's or store's address moves.
typedef struct {
    uint32_t instruction, buffer;
    char text[192]; // "out[288*y + x]  (rows are 257 long)"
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
    uint32_t allowed;          // a bit for each FindingKind that is only a note
    const atomic_bool *cancel; // may be NULL
} DiagnosisOptions;

// Needs no tracer: it looks closer with details_collect(), so any thread may call it.
bool diagnose(const Launch *launch, const Trace *trace, const DiagnosisOptions *options, Diagnosis *diagnosis,
              Error *error);

bool diagnosis_has_error(const Diagnosis *diagnosis);
