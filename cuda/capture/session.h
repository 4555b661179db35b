// One run of a program: the state of its imaginary device, and what the handlers of its calls share.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/capture/journal.h"
#include "cuda/capture/memory.h"
#include "cuda/capture/registry.h"
#include "cuda/capture/shapes.h"

typedef enum { HANDLE_UNUSED, HANDLE_STREAM, HANDLE_EVENT, HANDLE_UNTIMED_EVENT } HandleKind;

typedef struct {
    HandleKind kind;
    uint32_t generation; // tells a destroyed handle from its successor
    double recorded;     // seconds; 0 for an event that has not been
} Handle;

struct Session {
    const CaptureOptions *options;
    Executable *program;
    Recording *recording;
    Error *error;
    bool failed; // gridlens cannot go on, and `error` says why

    Child child;
    Call call; // the one being served; its last_error goes back to the program
    const char *call_name;

    Memory memory;
    Registry registry;
    Journal journal;
    ShapeCache shapes;
    LIST(Handle) handles;
    uint64_t limits[3]; // by cudaLimit; 0 for the default

    // As on a GPU, a kernel's failure and output come to light only when the program next waits for the device.
    cudaError_t failure;
    bool failure_known;
    LIST(char) printed;

    bool settled; // the latest launch changed nothing, and nor has the host since
    bool crash_reported;
};

// A handler gets the call's arguments and gives its result.
#define DECLARE_HANDLER(name, handler, stream, traits) cudaError_t handler(Session *session, const uint64_t *words);
PLAIN_CALLS(DECLARE_HANDLER) // NOLINT(readability-redundant-declaration): calls share handlers
OTHER_CALLS(DECLARE_HANDLER)

// For a handler that has filled session->error.
static inline cudaError_t session_fail(Session *session)
{
    session->failed = true;
    return cudaErrorUnknown;
}

static inline cudaError_t session_out_of_memory(Session *session)
{
    (void)FAIL_NO_MEMORY(session->error);
    return session_fail(session);
}

// Writes a result through one of the program's pointers.
static inline cudaError_t session_give(Session *session, uint64_t address, const void *value, size_t size)
{
    return child_write(&session->child, address, value, size) ? cudaSuccess : cudaErrorInvalidValue;
}

#define GIVE(session, address, Type, value) session_give(session, address, &(Type){value}, sizeof(Type))

bool session_has_stream(const Session *session, uint64_t stream);
void session_flush_printed(Session *session);

// Judges what kernels left unwritten in bytes that come back to the host. `copy` is NULL for managed memory.
void session_judge(Session *session, Allocation *allocation, Rectangle area, const Site *copy);

// Managed memory is never copied back, so it is judged once the host has had its last look. Other kinds are let be.
void session_judge_managed(Session *session, Allocation *allocation, const Piece *piece);
void session_free(Session *session, Place place);
