#include "cuda/capture/capture.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "cuda/capture/findings.h"

#define CALL_ROW(name, handler, stream, traits) {#name, handler, stream, traits},

static const struct {
    const char *name;
    cudaError_t (*handler)(Session *session, const uint64_t *words);
    int stream, traits;
} calls[CALL_COUNT] = {PLAIN_CALLS(CALL_ROW) OTHER_CALLS(CALL_ROW)};

void session_flush_printed(Session *session)
{
    child_print(&session->child, session->printed.items, session->printed.count);
    session->printed.count = 0;
}

static cudaError_t dispatch(Session *session)
{
    const Call *call = &session->call;
    int stream = calls[call->id].stream, traits = calls[call->id].traits;
    session->call_name = calls[call->id].name;
    if (traits & CALL_WAITS) {
        session_flush_printed(session);
        session->failure_known = session->failure != cudaSuccess;
    }
    if (session->failure_known && !(traits & CALL_IMMUNE)) return session->failure;
    if (stream && !session_has_stream(session, call->words[stream - 1])) return cudaErrorInvalidResourceHandle;
    return calls[call->id].handler(session, call->words);
}

static bool is_cancelled(const Session *session)
{
    return session->options->compile.cancel && atomic_load(session->options->compile.cancel);
}

static void serve(Session *session)
{
    while (child_next_call(&session->child, &session->call)) {
        cudaError_t status = dispatch(session);
        if (session->child.off_limits) {
            error_set(session->error, "this system does not let gridlens read the memory of a program that it starts "
                                      "(process_vm_readv). Is kernel.yama.ptrace_scope above 1?");
            session_fail(session);
        }
        if (session->failed) return;
        bool sets_last_error = status != cudaSuccess && session->call.id != CALL_cudaGetLastError;
        child_return(&session->child, (int)status, sets_last_error ? (int)status : session->call.last_error);
    }
}

static void note_ending(Session *session, int status)
{
    Recording *recording = session->recording;
    recording->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    recording->ending = !WIFSIGNALED(status)    ? ENDING_EXITED
                        : is_cancelled(session) ? ENDING_INTERRUPTED
                                                : ENDING_CRASHED;
    if (recording->ending == ENDING_CRASHED) report_death(session, recording->status);
    if (recording->ending != ENDING_EXITED) return;
    for (size_t i = 0; i < session->memory.live.count; i++) {
        Allocation *allocation = session->memory.live.items[i];
        for (size_t k = 0; k < allocation->pieces.count; k++)
            session_judge_managed(session, allocation, &allocation->pieces.items[k]);
    }
}

static bool run(Session *session)
{
    if (!child_start(&session->child, session->program, session->options, session->error)) return false;
    serve(session);
    int status = child_finish(&session->child, session->failed);
    if (is_cancelled(session)) session->failed = false; // a launch that was cut short is simply not recorded
    if (!session->failed) note_ending(session, status);
    return !session->failed && journal_close(&session->journal, session->error);
}

Recording *capture_run(const CaptureOptions *options, Error *error)
{
    Executable *program = executable_build(options, error);
    if (!program) return NULL;
    Recording *recording = recording_create();
    Session *session = g_new0(Session, 1);
    session->program = program;
    session->options = session->journal.options = options;
    session->recording = session->journal.recording = recording;
    session->error = error;
    bool ran = run(session);
    journal_let_go(session->journal.latest);
    memory_release(&session->memory);
    registry_release(&session->registry);
    free(session->handles.items);
    free(session->printed.items);
    g_free(session);
    for (size_t i = 0; i < program->files.count; i++)
        g_ptr_array_add(recording->sources, blob_retain(program->files.items[i].source));
    executable_free(program);
    if (!ran) g_clear_pointer(&recording, recording_free);
    return recording;
}
