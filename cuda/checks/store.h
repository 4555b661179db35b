// A back end's memory for one launch after another. It is kept between them, so a frame allocates and uploads nothing.
#pragma once

#include "cuda/checks/backend_memory.h"
#include "cuda/checks/tracer.h"
#include "cuda/trace/windows.h"

typedef struct {
    BackendMemory trace_buffer, contents, expected;
    TraceBufferLayout layout; // where the buffer is writable
    uint8_t *data;
    uint32_t *owners; // NULL where it is read-only, or none are kept
    const uint8_t *start, *expectation;
    uint64_t bytes;

    // In a series: the window that it last served, and how many runs ago; and how `trace_buffer` was then laid out.
    uint32_t window, idle;
    uint64_t used_bytes;
    uint32_t used_shift;
} BufferStore;

// How the writable buffers start. All but the first are for a pass that is guessed to fill them (filling_guess.h).
typedef enum {
    START_CLEARED,
    START_AS_THEY_ARE,
    START_BY_PIXELS, // likewise, and each pixel is guessed to be stored in one piece, so its channels share an owner
    START_WITHOUT_OWNERS
} StoreStart;

typedef struct {
    Backend *backend;
    StoreStart start; // set it before store_prepare()
    BufferStore buffers[LIMIT_BUFFERS];
    BackendMemory variables; // all the __device__ ones
    BackendMemory heap;
    WindowTable table;
    // Where these are noted, a trace buffer has no owners outside its span, and there equals the blob that it `holds`.
    bool notes_stores;
    ByteSpan stored[LIMIT_BUFFERS];
} Store;

// The buffers that will surely or probably need owners: a bit each.
uint32_t store_guess_writable(const Launch *launch, const TraceOptions *options);

// Gives each window its memory and starting contents, and clears the owners.
bool store_prepare(Store *store, const Launch *launch, const TraceOptions *options, uint32_t writable, Error *error);

// Puts back the starting contents but keeps the owners.
bool store_restart(Store *store, const Launch *launch, Error *error);

// Where a __device__ variable lies.
uint8_t *store_variable(const Store *store, const Kernel *kernel, uint32_t variable);

void store_release(Store *store);
