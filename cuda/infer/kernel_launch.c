// Each step reads what is given and what the steps before it have found: what the names and instructions say of the
// kernel, a buffer for each pointer, a formula for each number, the launch candidate, and the buffers' formats. No step
// runs the kernel. Where one has several choices it takes the candidate's, and fit_search.c tries the others.
#include "cuda/infer/kernel_launch.h"

#include "cuda/infer/formats.h"
#include "cuda/infer/launch_candidates.h"
#include "cuda/infer/number_arguments.h"
#include "cuda/infer/pointer_arguments.h"
#include "cuda/infer/traits.h"

static void take_given_buffers(const GivenLaunch *given, InferredLaunch *inferred)
{
    g_assert(given->buffer_count > BUFFER_OUT);
    inferred->buffer_count = given->buffer_count;
    for (uint32_t i = 0; i < given->buffer_count; i++) {
        InferredBuffer *buffer = &inferred->buffers[i];
        buffer->name = given->buffers[i].name;
        buffer->pointer = given->buffers[i].pointer;
        buffer->format = given->buffers[i].format;
    }
}

static bool infer_arguments(const GivenLaunch *given, InferredLaunch *inferred, Error *error)
{
    PointerRoles pointers;
    if (!infer_pointer_arguments(given, inferred, &pointers, error)) return false;
    infer_number_arguments(given, &pointers, inferred);
    for (uint32_t i = 0; i < given->kernel->parameter_count; i++)
        inferred->unknown_arguments += inferred->arguments[i].role == PASS_UNKNOWN;
    return true;
}

bool infer_launch(const GivenLaunch *given, GArray *assumptions, InferredLaunch *inferred, Error *error)
{
    *inferred = (InferredLaunch){.candidate = given->fit.candidate, .assumptions = assumptions};
    take_given_buffers(given, inferred);
    if (given->kernel->parameter_count <= MOST_INFERRED_PARAMETERS)
        infer_traits(given, inferred);
    else if (!given->has_arguments)
        return FAIL(error, "%s has too many parameters to guess: give --args", given->kernel->name);
    if (!given->has_arguments && !infer_arguments(given, inferred, error)) return false;
    if (inferred->unknown_arguments) return true;
    if (given->fit.stage != FIT_OFF) infer_launch_candidate(given, inferred);
    if (!given->format.channels) infer_formats(given, inferred);
    return true;
}
