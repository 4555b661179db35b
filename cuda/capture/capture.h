// Builds a whole program against a stand-in CUDA runtime, runs it, and traces each launch as the program makes it.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/base/list.h"
#include "cuda/checks/tracer.h"
#include "cuda/ptx/module.h"

// Lets the caller put a shape right before it is used, and set *corrected. `size` is the allocation's.
typedef bool ShapeCorrector(void *context, Buffer *buffer, uint64_t size, bool *corrected, Error *error);

typedef struct {
    const char *const *paths, *const *library_folders, *const *libraries;
    size_t path_count, library_folder_count, library_count;
    CompileOptions compile; // once its `cancel` is set, the program is ended, and what it did so far is the result
    char *const *arguments; // the program's own, ending with NULL
    bool output_to_stderr;

    Tracer *tracer;
    uint64_t step_limit;           // as in a Launch
    uint32_t allowed;              // a bit for each FindingKind that is only a note
    bool for_viewing;              // keep what the buffers held, so that launches can be run again
    uint64_t wanted_launch;        // one to keep whatever the limits, from 1; or 0
    ShapeCorrector *correct_shape; // may be NULL
    void *corrector_context;
} CaptureOptions;

// Fails when the program cannot be built or a launch cannot be traced. Its own mistakes and crashes are findings.
Recording *capture_run(const CaptureOptions *options, Error *error);
