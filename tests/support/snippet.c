#include "tests/support/snippet.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/ptx/module.h"

Blob *snippet_ptx(const Snippet *snippet)
{
    char *text = g_strdup_printf(
        ".version 8.1\n.target sm_%u\n.address_size 64\n%s\n"
        ".visible .entry snippet(.param .u64 in, .param .u64 out) {\n"
        ".reg .pred %%p<10>; .reg .b16 %%h<10>; .reg .b32 %%r<10>, %%id, %%t, %%lane;\n"
        ".reg .b64 %%d<10>, %%in, %%out, %%mine;\n"
        "ld.param.u64 %%in, [in]; ld.param.u64 %%out, [out];\n"
        "mov.u32 %%t, %%tid.x; mov.u32 %%lane, %%laneid;\n"
        "{ .reg .b32 a, b; mov.u32 a, %%ctaid.x; mov.u32 b, %%ntid.x; mad.lo.u32 %%id, a, b, %%t; }\n"
        "mad.wide.u32 %%mine, %%id, 4, %%out;\n%s\nret;\n}\n",
        snippet->target ? snippet->target : 75, snippet->declarations ? snippet->declarations : "", snippet->body);
    g_auto(Error) error = {0};
    Blob *ptx = blob_copy_of(text, strlen(text), &error);
    g_free(text);
    assert_succeeds(ptx, &error);
    return ptx;
}

bool snippet_launch(const Snippet *snippet, Launch *launch, Error *error)
{
    Blob *ptx = snippet_ptx(snippet);
    Module *module = module_parse("snippet.ptx", ptx, NULL, error);
    *launch = (Launch){
        .kernel = module ? module_kernel(module, NULL, error) : NULL,
        .grid = {snippet->blocks ? snippet->blocks : 1, 1, 1},
        .block = {snippet->threads ? snippet->threads : WARP_SIZE, 1, 1},
        .shared_bytes = snippet->shared_bytes,
        .shared_limit = snippet->shared_limit,
        .step_limit = snippet->step_limit,
        .buffer_count = 2,
        .buffers = {{.name = "in", .contents = blob_retain(snippet->in)}, {.name = "out"}},
    };
    if (module) module_free(module);
    blob_release(ptx);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Buffer *buffer = &launch->buffers[i];
        uint32_t words = snippet->words ? snippet->words : (uint32_t)launch_threads(launch);
        if (buffer->contents) words = (uint32_t)(buffer->contents->size / 4);
        bool padded = i == SNIPPET_OUT && snippet->pitch;
        uint32_t pitch = padded ? snippet->pitch : words, width = padded ? pitch - snippet->padding : words;
        buffer->shape = shape_pitched(ELEMENT_U32, LAYOUT_ROWS, width, words / pitch, 1, 4ULL * pitch);
        buffer->window = FIRST_BUFFER_WINDOW + i;
        uint64_t address = window_address(buffer->window);
        memcpy(launch->arguments + i * sizeof address, &address, sizeof address);
    }
    return launch->kernel;
}

static Outcome outcome;

__attribute__((destructor)) static void forget_outcome(void)
{
    launch_release(&outcome.launch);
    trace_release(&outcome.trace);
    free(outcome.out);
    memset(&outcome, 0, sizeof outcome);
}

const Outcome *snippet_try(const Snippet *snippet, Error *error)
{
    forget_outcome();
    if (!snippet_launch(snippet, &outcome.launch, error)) return NULL;
    outcome.out = malloc(shape_bytes(&outcome.launch.buffers[SNIPPET_OUT].shape));
    assert_non_null(outcome.out);
    bool ran = tracer_run(test_backend(), &outcome.launch, &(TraceOptions){0}, &outcome.trace, error) &&
               tracer_read_buffer(test_backend(), SNIPPET_OUT, outcome.out, error);
    return ran ? &outcome : NULL;
}

const Outcome *snippet_run(const Snippet *snippet)
{
    g_auto(Error) error = {0};
    assert_succeeds(snippet_try(snippet, &error), &error);
    return &outcome;
}

void assert_offence(const Outcome *outcome, Offence offence, uint64_t threads, uint32_t first, const char *word)
{
    assert_int_equal(offence.threads, threads);
    assert_int_equal(culprit_thread(offence.first), first);
    Opcode opcode = outcome->launch.kernel->instructions[culprit_instruction(offence.first)].opcode;
    assert_string_equal(opcodes[opcode].name, word);
}
