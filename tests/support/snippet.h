// Kernels written in a few lines of PTX, with two buffers of 32-bit words.
#pragma once

#include "tests/support/support.h"

enum { SNIPPET_IN, SNIPPET_OUT };

// The body finds the buffers' addresses in %in and %out, its thread's number in %id, threadIdx.x in %t, its lane in
// %lane, and the address of out[%id] in %mine. It may use %p0-9, %h0-9, %r0-9 and %d0-9, of 1, 16, 32 and 64 bits.
typedef struct {
    const char *declarations; // outside the kernel; may be NULL
    const char *body;
    uint32_t blocks, threads; // 1 and 32 when left out
    uint32_t words;           // of each buffer; one for each thread when left out
    uint32_t pitch, padding;  // of `out`, in words; it is one line when they are left out
    Blob *in;                 // may be NULL
    uint32_t target;          // 75 when left out
    uint64_t step_limit, shared_bytes;
    uint32_t shared_limit;
} Snippet;

typedef struct {
    Launch launch;
    Trace trace;
    uint32_t *out;
} Outcome;

Blob *snippet_ptx(const Snippet *snippet);
bool snippet_launch(const Snippet *snippet, Launch *launch, Error *error);

// On the back end under test. What these return lasts until the next call; the first is NULL on failure.
const Outcome *snippet_try(const Snippet *snippet, Error *error);
const Outcome *snippet_run(const Snippet *snippet);
#define RUN(...) snippet_run(&(Snippet){__VA_ARGS__})

// Asserts that out[id] is `expression` for each thread `id` of the outcome.
#define assert_each_word(outcome, expression)                                                                          \
    for (uint32_t id = 0; id < launch_threads(&(outcome)->launch); id++)                                               \
    assert_int_equal((outcome)->out[id], (uint32_t)(expression))

// Asserts how many threads did something, the lowest of them, and the opcode of the instruction at which it did.
void assert_offence(const Outcome *outcome, Offence offence, uint64_t threads, uint32_t first, const char *word);
