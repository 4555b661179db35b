// The shapes of a program's buffers, when all that the program says of each is how many bytes it has.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/checks/tracer.h"
#include "cuda/infer/outline.h"

typedef struct {
    Tracer *tracer;
    const atomic_bool *cancel; // may be NULL

    // May be NULL. Changes a guessed shape to what the user has said of the buffer, and then sets *corrected. Its
    // answer depends only on the buffer's name and shape and on `bytes`.
    bool (*correct)(void *context, Buffer *buffer, uint64_t bytes, bool *corrected, Error *error);
    void *context;
} ShapeInferenceOptions;

// Sets each buffer's shape and the record's program.assumed, and traces the record. It is traced twice if what its
// threads do shows the first guess to be wrong in a way that matters. `outlines` has one for each buffer.
bool infer_shapes(Record *record, const Outline *outlines, const ShapeInferenceOptions *options, Error *error);

// Everything that infer_shapes() reads from a launch, for g_bytes_equal() and g_bytes_hash(): launches with equal keys
// can share their shapes. An argument that cannot be a side, as a loop's counter mostly cannot, is left out of both the
// guess and the key. The caller frees it with g_bytes_unref().
GBytes *infer_shapes_key(const Launch *launch, const Outline *outlines);
