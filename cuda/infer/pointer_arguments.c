// A pointer that is named after a given buffer gets that one. Of the rest, the one most like a result gets `out`, the
// one most like a picture gets `in`, and each of the others a new buffer of its own name.
#include "cuda/infer/pointer_arguments.h"

#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/base/text.h"
#include "cuda/infer/pointee.h"

enum { LONGEST_BUFFER_NAME = 63 }; // so that a list of arguments stays within its limit

static bool can_be_buffer(const Parameter *parameter)
{
    return parameter->pointer && !strstr(parameter->type_name, "**") && !strstr(parameter->type_name, "curand");
}

static bool is_written(const Parameter *pointer)
{
    return pointer->stored || (!pointer->loaded && name_has(pointer->name, OUTPUT_WORDS));
}

// A mask is a second picture unless its size is passed too.
static bool is_filter(const KernelTraits *traits, const Parameter *pointer)
{
    return !pointer->stored && name_has(pointer->name, FILTER_WORDS) &&
           (traits_have(traits, MEANS_FILTER_SIDE) || !name_has(pointer->name, "mask weights"));
}

static uint32_t buffer_named(const InferredLaunch *inferred, const char *name)
{
    for (uint32_t i = 0; i < inferred->buffer_count; i++)
        if (strcmp(inferred->buffers[i].name, name) == 0) return i;
    return NO_BUFFER;
}

static void pass_buffer(const Kernel *kernel, const Parameter *pointer, uint32_t index, InferredLaunch *inferred)
{
    InferredBuffer *buffer = &inferred->buffers[index];
    inferred->arguments[pointer - kernel->parameters] = (InferredArgument){PASS_BUFFER, .buffer = index};
    if (!buffer->pointer || pointer < buffer->pointer) buffer->pointer = pointer;
}

// The pointer without a buffer that is most like the main picture among those written, or among the rest; or NULL.
static const Parameter *best_pointer(const Kernel *kernel, const InferredLaunch *inferred, bool written)
{
    const Parameter *best = NULL;
    int best_score = -1;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *pointer = &kernel->parameters[i];
        if (!can_be_buffer(pointer) || inferred->arguments[i].role || is_written(pointer) != written) continue;
        int score = 4 * !is_filter(&inferred->traits, pointer) +
                    2 * name_has(pointer->name, written ? OUTPUT_WORDS : INPUT_WORDS) + (pointer->loaded != written);
        if (score <= best_score) continue;
        best = pointer;
        best_score = score;
    }
    return best;
}

static bool can_name_buffer(const InferredLaunch *inferred, const char *name)
{
    size_t length = strspn(name, IDENTIFIER_LETTERS);
    return length && length <= LONGEST_BUFFER_NAME && !name[length] && buffer_named(inferred, name) == NO_BUFFER;
}

// Gives NO_BUFFER where there is no room for another.
static uint32_t buffer_for(const Kernel *kernel, uint32_t parameter, InferredLaunch *inferred)
{
    const char *own = kernel->parameters[parameter].name;
    const char *name = can_name_buffer(inferred, own) ? intern_text(own) : intern_printf("buffer%u", parameter + 1);
    uint32_t index = buffer_named(inferred, name);
    if (index != NO_BUFFER || inferred->buffer_count == LIMIT_BUFFERS) return index;
    index = inferred->buffer_count++;
    inferred->buffers[index].name = name;
    return index;
}

static void make_box_filter(const Parameter *pointer, InferredBuffer *buffer, InferredLaunch *inferred)
{
    size_t sides = traits_have(&inferred->traits, MEANS_FILTER_SIDE) ? 1 : 4; // one that is told its side takes any
    uint32_t side = 3 + 2 * (uint32_t)candidate_choose(&inferred->candidate, VARY_FILTER, sides);
    Pointee pointee = parameter_pointee(pointer);
    if (!buffer->format.channels) buffer->format = (ElementFormat){pointee.exact ? pointee.type : ELEMENT_F32, 1};
    buffer->width = buffer->height = formula_of(FACTOR_CONSTANT, side);
    buffer->filter_side = side;
    buffer->fill = pointer->scalar >= TYPE_F16 ? INFERRED_AVERAGE : INFERRED_ONES;
}

static bool suppose_buffer(const Kernel *kernel, uint32_t parameter, InferredLaunch *inferred, Error *error)
{
    const Parameter *pointer = &kernel->parameters[parameter];
    uint32_t index = buffer_for(kernel, parameter, inferred);
    if (index == NO_BUFFER) return FAIL(error, "the buffers are past the limit of %d", LIMIT_BUFFERS);
    pass_buffer(kernel, pointer, index, inferred);
    InferredBuffer *buffer = &inferred->buffers[index];
    buffer->supposed = true;
    if (is_filter(&inferred->traits, pointer)) {
        make_box_filter(pointer, buffer, inferred);
        assumptions_add(inferred->assumptions, (Assumption){ASSUMED_BOX_FILTER, .buffer = index,
                                                            .to = {buffer->filter_side, buffer->filter_side}});
    } else if (!is_written(pointer)) {
        buffer->fill = INFERRED_IMAGE;
        assumptions_add(inferred->assumptions, (Assumption){ASSUMED_COPY_OF_IMAGE, .buffer = index});
    }
    return true;
}

static void choose_pictures(const Kernel *kernel, InferredLaunch *inferred, PointerRoles *roles)
{
    roles->output = best_pointer(kernel, inferred, true);
    if (roles->output) pass_buffer(kernel, roles->output, BUFFER_OUT, inferred);
    roles->input = best_pointer(kernel, inferred, false);
    bool reads_output = roles->output && roles->output->loaded;
    if (reads_output && (!roles->input || is_filter(&inferred->traits, roles->input))) { // it works in place
        roles->input = NULL;
        inferred->buffers[BUFFER_OUT].fill = INFERRED_IMAGE;
        inferred->buffers[BUFFER_OUT].supposed = true;
    }
    if (roles->input) pass_buffer(kernel, roles->input, BUFFER_IN, inferred);
}

bool infer_pointer_arguments(const GivenLaunch *given, InferredLaunch *inferred, PointerRoles *roles, Error *error)
{
    const Kernel *kernel = given->kernel;
    *roles = (PointerRoles){0};
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *pointer = &kernel->parameters[i];
        uint32_t namesake = buffer_named(inferred, pointer->name);
        if (pointer->pointer && namesake != NO_BUFFER && namesake > BUFFER_OUT)
            pass_buffer(kernel, pointer, namesake, inferred);
    }
    choose_pictures(kernel, inferred, roles);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *pointer = &kernel->parameters[i];
        if (!can_be_buffer(pointer)) continue;
        if (!inferred->arguments[i].role && !suppose_buffer(kernel, i, inferred, error)) return false;
        if (pointer != roles->input && is_filter(&inferred->traits, pointer)) roles->filter = pointer;
    }
    return true;
}
