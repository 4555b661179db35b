// What --buffer NAME[:SPEC]... says about one buffer.
#pragma once

#include "app/options/request.h"
#include "cuda/launch/expression.h"

// Zeroed parts are unsaid.
typedef struct {
    char name[NAME_CAPACITY];
    ElementType type;
    uint32_t channels; // set along with the type
    bool has_layout;
    Layout layout;
    uint64_t pitch; // as in a Request
    char size[256]; // two expressions
    char fill[4096];
} BufferSpec;

// Sets the name and whichever parts `text` gives, and leaves the rest alone.
bool buffer_spec_parse(const char *text, BufferSpec *spec, Error *error);

// Changes `shape` by the parts that are said, and validates it. `pitch` serves where the spec has none; `scope`, which
// may be NULL, is for its size.
bool buffer_spec_apply(const BufferSpec *spec, uint64_t pitch, const Scope *scope, Shape *shape, Error *error);
