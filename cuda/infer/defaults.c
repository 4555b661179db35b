#include "cuda/infer/defaults.h"

#include "cuda/infer/tile_side.h"
#include "cuda/ir/kernel_info.h"

static bool lacks_shared_memory(const GivenLaunch *given, const InferredLaunch *inferred)
{
    return !given->has_shared && !inferred->has_shared && kernel_has_dynamic_shared(given->kernel);
}

static bool is_filled(const Launch *launch, uint32_t variable)
{
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable == variable) return true;
    return false;
}

static void note_variables(const GivenLaunch *given, const InferredLaunch *inferred, const Launch *launch)
{
    for (uint32_t i = 0; i < launch->kernel->variable_count; i++) {
        const Variable *variable = &launch->kernel->variables[i];
        if (variable->dynamic && lacks_shared_memory(given, inferred))
            assumptions_add(inferred->assumptions, (Assumption){ASSUMED_NO_SHARED_MEMORY, .variable = i});
        if (variable->space == SPACE_CONST && !variable->initial_size && !is_filled(launch, i) &&
            kernel_names(launch->kernel, variable))
            assumptions_add(inferred->assumptions, (Assumption){ASSUMED_ZERO_CONSTANT, .variable = i});
    }
}

static bool note_if(const InferredLaunch *inferred, AssumptionKind kind, bool holds)
{
    if (holds) assumptions_add(inferred->assumptions, (Assumption){.kind = kind});
    return holds;
}

// Without fitting, the defaults hold whatever the kernel looks like. Gives whether one of them cannot suit it.
static bool note_ill_suited(const GivenLaunch *given, const InferredLaunch *inferred, const Launch *launch,
                            const Shape *base)
{
    const KernelTraits *traits = &inferred->traits;
    bool is_planar = !given->has_grid && launch->grid.y * launch->block.y > 1;
    bool any = note_if(inferred, ASSUMED_2D_LAUNCH, traits->is_linear && is_planar);
    any |= note_if(inferred, ASSUMED_NOT_SQUARE, traits->is_square && base->width != base->height);
    any |= note_if(inferred, ASSUMED_IMAGE_SIZE, traits->has_fixed_size && !given->width);
    return any;
}

void defaults_note(const GivenLaunch *given, const InferredLaunch *inferred, const Launch *launch, const Shape *base,
                   KernelPremises *premises)
{
    if (given->fit.stage == FIT_OFF) {
        premises->ill_suited = !given->has_arguments && note_ill_suited(given, inferred, launch, base);
        premises->assumed_channels = note_if(inferred, ASSUMED_CHANNELS, inferred->assumed_channels);
        if (note_if(inferred, ASSUMED_BLOCK,
                    !given->has_block && !inferred->traits.is_linear && kernel_has_own_block(given->kernel))) {
            uint32_t side = tile_side(given->kernel, false);
            premises->ill_suited |= side && side != launch->block.y;
        }
    }
    note_variables(given, inferred, launch);
}

bool defaults_leave_room(const GivenLaunch *given, const InferredLaunch *inferred)
{
    return !given->has_arguments || inferred->assumed_channels || lacks_shared_memory(given, inferred);
}
