#include "cuda/infer/traits.h"

#include "cuda/ir/kernel_info.h"

static bool can_be_size(const Parameter *parameter)
{
    return !parameter->pointer && parameter->count == 1 && parameter->scalar >= TYPE_B16 &&
           parameter->scalar <= TYPE_S64 && ptx_types[parameter->scalar].size > 1;
}

static bool some_number_has(const Kernel *kernel, const char *words)
{
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (!kernel->parameters[i].pointer && name_has(kernel->parameters[i].name, words)) return true;
    return false;
}

static void set_meaning(KernelTraits *traits, uint32_t parameter, Meaning meaning)
{
    traits->meanings[parameter] = meaning;
    traits->meanings_found |= 1U << meaning;
}

static void read_names(const Kernel *kernel, KernelTraits *traits)
{
    bool pools = some_number_has(kernel, "pool padding dilation"); // where a stride is no pitch
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (can_be_size(parameter) && !(pools && name_has(parameter->name, "stride")))
            set_meaning(traits, i, name_meaning(parameter->name));
    }
}

// Whether just one of the integers that have no meaning yet has one of `words` in its name.
static bool find_only_side(const Kernel *kernel, const KernelTraits *traits, const char *words, uint32_t *found)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (!can_be_size(parameter) || traits->meanings[i] || !name_has(parameter->name, words) ||
            name_has(parameter->name, "tile block window box patch cell pad border half"))
            continue;
        *found = i;
        count++;
    }
    return count == 1;
}

// canvasWidth may be anything's width, but with canvasHeight beside it and no other size it is the picture's.
static void take_only_pair(const GivenLaunch *given, InferredLaunch *inferred)
{
    KernelTraits *traits = &inferred->traits;
    uint32_t width = 0, height = 0;
    if (!find_only_side(given->kernel, traits, "width w cols", &width) ||
        !find_only_side(given->kernel, traits, "height h rows", &height) || width == height)
        return;
    set_meaning(traits, width, MEANS_WIDTH);
    set_meaning(traits, height, MEANS_HEIGHT);
    if (!given->has_arguments)
        assumptions_add(inferred->assumptions, (Assumption){ASSUMED_SIZE_PARAMETERS, .parameters = {width, height}});
}

// People order M, N and K in every way, and a square is right under them all.
static bool wants_squares(const Kernel *kernel, const KernelTraits *traits, bool named_for_matrices)
{
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        bool is_side = traits->meanings[i] == MEANS_WIDTH || traits->meanings[i] == MEANS_HEIGHT;
        if (is_side && name_has(kernel->parameters[i].name, "a b")) return true; // numARows, wB
    }
    if (traits_have(traits, MEANS_HEIGHT)) return false;
    if (traits_have(traits, MEANS_WIDTH)) return named_for_matrices;
    return some_number_has(kernel, "n size") && traits_have(traits, MEANS_COUNT) &&
           (!traits->is_linear || named_for_matrices || traits_have(traits, MEANS_MATRIX_SIDE));
}

void infer_traits(const GivenLaunch *given, InferredLaunch *inferred)
{
    const Kernel *kernel = given->kernel;
    KernelTraits *traits = &inferred->traits;
    g_assert(kernel->parameter_count <= MOST_INFERRED_PARAMETERS);
    read_names(kernel, traits);
    if (!traits_have(traits, MEANS_WIDTH) && !traits_have(traits, MEANS_HEIGHT)) take_only_pair(given, inferred);

    bool named_for_matrices = name_has(kernel->name, "mat matrix matmul gemm sgemm");
    traits->is_linear = !kernel_reads(kernel, SPECIAL_TID_Y) && !kernel_reads(kernel, SPECIAL_CTAID_Y);
    traits->is_square = wants_squares(kernel, traits, named_for_matrices);
    traits->of_numbers = traits->is_square || named_for_matrices;

    // With a pitch, too few channels overrun only the last row, which no trial can tell from a mistake.
    bool in_colour = name_has(kernel->name, COLOUR_WORDS) || some_number_has(kernel, COLOUR_WORDS);
    traits->follows_image = traits_have(traits, MEANS_CHANNELS) || (traits_have(traits, MEANS_PITCH) && in_colour);

    const uint32_t sizes = 1 << MEANS_WIDTH | 1 << MEANS_HEIGHT | 1 << MEANS_COUNT | 1 << MEANS_MATRIX_SIDE;
    traits->has_fixed_size = !(traits->meanings_found & sizes) && !given->arguments_pass_size;
}
