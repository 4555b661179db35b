// A launch for a kernel that came with no --args, from its parameters' names and types and what it does with them. The
// guess is written as options, so it takes the same road as what a person types, and can be pasted back.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/binder.h"
#include "cuda/base/text.h"
#include "cuda/compile/scanner.h"
#include "cuda/ir/kernel_info.h"

static bool is_integer(const Parameter *parameter)
{
    return !parameter->pointer && parameter->count == 1 && parameter->scalar >= TYPE_B16 &&
           parameter->scalar <= TYPE_S64 && ptx_types[parameter->scalar].size > 1;
}

// canvasWidth may be anything's width, but with canvasHeight beside it and no other size it is the picture's.
static void take_only_pair(Binder *binder)
{
    static const char *const words[] = {"width w cols", "height h rows"};
    uint32_t counts[2] = {0}, pair[2] = {0};
    const Parameter *parameters = binder->kernel->parameters;
    for (uint32_t i = 0; i < binder->kernel->parameter_count; i++)
        for (size_t axis = 0; axis < 2; axis++)
            if (is_integer(&parameters[i]) && !binder->meanings[i] && name_has(parameters[i].name, words[axis]) &&
                !name_has(parameters[i].name, "tile block window box patch cell pad border half"))
                counts[axis]++, pair[axis] = i;
    if (counts[0] != 1 || counts[1] != 1 || pair[0] == pair[1]) return;
    binder->meanings[pair[0]] = MEANS_WIDTH, binder->meanings[pair[1]] = MEANS_HEIGHT;
    binder->found |= 1 << MEANS_WIDTH | 1 << MEANS_HEIGHT;
    if (binder->plan->request.arguments) return;
    plan_assume(binder->plan, "%s and %s are the image's size: --args sets them", parameters[pair[0]].name,
                parameters[pair[1]].name);
}

static bool some_name_has(const Kernel *kernel, bool of_pointer, const char *words)
{
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].pointer == of_pointer && name_has(kernel->parameters[i].name, words)) return true;
    return false;
}

static void read_names(Binder *binder)
{
    bool pools = some_name_has(binder->kernel, false, "pool padding dilation"); // where a stride is no pitch
    for (uint32_t i = 0; i < binder->kernel->parameter_count; i++) {
        const Parameter *parameter = &binder->kernel->parameters[i];
        if (is_integer(parameter) && !(pools && name_has(parameter->name, "stride")))
            binder->meanings[i] = name_meaning(parameter->name);
        binder->found |= 1U << binder->meanings[i];
    }
    if (!has(binder, MEANS_WIDTH) && !has(binder, MEANS_HEIGHT)) take_only_pair(binder);
}

// Given arguments may pass it to a parameter whose name says nothing.
static bool passes_size(const char *arguments)
{
    for (Lexeme at = scan_first(arguments ? arguments : ""); at.text.length; at = scan_next(at))
        if (lexeme_among(at, "w h width height cols rows pitch")) return true;
    return false;
}

// People order M, N and K in every way, and a square is right under them all.
static void judge_kind(Binder *binder)
{
    const Kernel *kernel = binder->kernel;
    Traits *traits = &binder->plan->traits;
    bool named_for_matrices = name_has(kernel->name, "mat matrix matmul gemm sgemm");
    bool has_width = has(binder, MEANS_WIDTH), has_height = has(binder, MEANS_HEIGHT);
    traits->is_linear = !kernel_reads(kernel, SPECIAL_TID_Y) && !kernel_reads(kernel, SPECIAL_CTAID_Y);
    if (!has_width && !has_height)
        traits->is_square = some_name_has(kernel, false, "n size") && has(binder, MEANS_COUNT) &&
                            (!traits->is_linear || named_for_matrices || has(binder, MEANS_MATRIX_SIDE));
    else
        traits->is_square = !has_height && named_for_matrices;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) // numARows, wB
        traits->is_square |= (binder->meanings[i] == MEANS_WIDTH || binder->meanings[i] == MEANS_HEIGHT) &&
                             name_has(kernel->parameters[i].name, "a b");
    traits->of_numbers = traits->is_square || named_for_matrices;
    // With a pitch, too few channels overrun only the last row, which no trial can tell from a mistake.
    bool in_colour = name_has(kernel->name, COLOUR_WORDS) || some_name_has(kernel, false, COLOUR_WORDS);
    traits->follows_image = has(binder, MEANS_CHANNELS) || (has(binder, MEANS_PITCH) && in_colour);
    traits->has_fixed_size = !has_width && !has_height && !has(binder, MEANS_COUNT) &&
                             !has(binder, MEANS_MATRIX_SIDE) && !passes_size(binder->plan->request.arguments);
}

// Unbound parameters stand as their names in capitals.
static bool write_arguments(Binder *binder, char *unbound, size_t capacity)
{
    char *text = binder->plan->guessed_arguments;
    for (uint32_t i = 0; i < binder->kernel->parameter_count; i++) {
        const Parameter *parameter = &binder->kernel->parameters[i];
        char *value = binder->values[i];
        if (!*value) {
            if (*parameter->name)
                snprintf(value, NAME_CAPACITY, "%s", parameter->name);
            else
                snprintf(value, NAME_CAPACITY, "argument%u", i + 1);
            text_append(unbound, capacity, "%s%s", *unbound ? ", " : "", value);
            for (char *letter = value; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
            if (!parameter->pointer && parameter->count != 1) {
                char name[NAME_CAPACITY];
                memcpy(name, value, sizeof name);
                snprintf(value, sizeof binder->values[i], "{%s,...}", name);
            }
        }
        text_append(text, sizeof binder->plan->guessed_arguments, "%s%s", i ? "," : "", value);
    }
    binder->plan->request.arguments = text;
    return !*unbound;
}

static bool refuse(Binder *binder, const char *unbound, Error *error)
{
    char line[4096] = "";
    text_append(line, sizeof line, "--fit%s%s --args", *binder->added ? " " : "", binder->added);
    text_append_quoted(line, sizeof line, binder->plan->request.arguments);

    error_set(error, "cannot tell what to pass for %s in\n    ", unbound);
    append_signature(error, binder->kernel);
    if (*binder->plan->scene->own_launch)
        error_append(error, "\nThe file launches it as\n    %s", binder->plan->scene->own_launch);
    error_append(error, "\nPut values for the capitals, and add this to the command:\n    %s", line);
    return false;
}

bool guess_binding(Plan *plan, Error *error)
{
    Binder binder = {.plan = plan, .kernel = plan->scene->record->launch.kernel, .filter = NONE};
    if (binder.kernel->parameter_count > MOST_PARAMETERS)
        return plan->request.arguments ||
               FAIL(error, "%s has too many parameters to guess: give --args", binder.kernel->name);
    read_names(&binder);
    judge_kind(&binder);
    if (plan->request.arguments) return true;
    if (!bind_pointers(&binder, error)) return false;
    bind_numbers(&binder);
    char unbound[1024] = "";
    return write_arguments(&binder, unbound, sizeof unbound) || refuse(&binder, unbound, error);
}
