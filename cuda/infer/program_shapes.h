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

// Everything that infer_shapes() reads from a launch, for g_bytes_equal() and g_bytes_hash(). Launches with equal keys
// have the same shapes if their threads also make the same accesses. An argument that cannot be an extent, as a loop's
// counter mostly cannot, is left out of both the guess and the key. Free it with g_bytes_unref().
GBytes *infer_shapes_key(const Launch *launch, const Outline *outlines);

// False where no access that the kernel can make would change a shape, so that equal keys are enough.
bool infer_shapes_needs_accesses(const Launch *launch, const Outline *outlines);
