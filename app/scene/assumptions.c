// What a scene takes for granted.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/plan.h"
#include "cuda/base/text.h"
#include "cuda/ir/kernel_info.h"
#include "cuda/launch/element.h"

void plan_assume(Plan *plan, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_append(plan->scene->assumptions, sizeof plan->scene->assumptions, "%s\n", line);
}

static bool is_given(const Launch *launch, uint32_t variable)
{
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable == variable) return true;
    return false;
}

static void note_variables(Plan *plan)
{
    const Launch *launch = &plan->scene->record->launch;
    for (uint32_t i = 0; i < launch->kernel->variable_count; i++) {
        const Variable *variable = &launch->kernel->variables[i];
        if (variable->dynamic && !plan->request.shared)
            plan_assume(plan, "extern __shared__ %s has no bytes: --shared BYTES, such as 'bx*by*4', gives it some",
                        variable->name);
        if (variable->space == SPACE_CONST && !variable->initial_size && !is_given(launch, i) &&
            kernel_names(launch->kernel, variable))
            plan_assume(plan, "__constant__ %s is all zeros: --constant %s=A,B,... fills it", variable->name,
                        variable->name);
    }
}

static void note_channels(Plan *plan)
{
    const Shape *in = &plan->base, *out = &plan->scene->record->launch.buffers[BUFFER_OUT].shape;
    const char *other = out->channels > 1 ? "" : "x3";
    plan_assume(plan,
                "%u channel%s, which a plain pointer does not tell: --fit finds them, --format %s%s sets them for "
                "every buffer, and "
                "--buffer out:%s%s for one",
                out->channels, plural(out->channels), element_names[in->type], other, element_names[out->type], other);
}

// The defaults hold whatever the kernel looks like, since scripts rely on them. So say where they cannot suit it.
static void note_ill_suited_defaults(Plan *plan)
{
    const Request *request = &plan->request;
    const Traits *traits = &plan->traits;
    size_t before = strlen(plan->scene->assumptions);
    const Launch *launch = &plan->scene->record->launch;
    if (traits->is_linear && !request->grid && launch->grid.y * launch->block.y > 1)
        plan_assume(plan,
                    "the launch is 2D, though the kernel never reads threadIdx.y or blockIdx.y: --fit, or --block "
                    "and --grid, make it 1D");
    if (traits->is_square && plan->base.width != plan->base.height)
        plan_assume(plan,
                    "the buffers are not square, and the kernel's sizes do not say which is which: --fit or --size "
                    "makes them square");
    if (traits->has_fixed_size && !request->width)
        plan_assume(plan, "the size is the image's, though the kernel takes none and may have one built in: --fit or "
                          "--size sets it");
    plan->scene->record->alone.ill_suited = strlen(plan->scene->assumptions) > before;
}

void note_assumptions(Plan *plan)
{
    Scene *scene = plan->scene;
    const Kernel *kernel = scene->record->launch.kernel;
    bool guessed = plan->request.arguments == plan->guessed_arguments;
    scene->partly_assumed =
        guessed || scene->assumed_channels || (!plan->request.shared && kernel_has_dynamic_shared(kernel));
    if (guessed && !plan_fits(plan)) note_ill_suited_defaults(plan);
    scene->record->alone.assumed_channels = scene->assumed_channels && !plan_fits(plan);
    if (scene->record->alone.assumed_channels) note_channels(plan);
    if (!plan->request.block.x && !plan->traits.is_linear && kernel_has_own_block(kernel))
        plan_assume(plan, "blocks are 16x16, though the kernel %s and may need a shape of its own: --block sets it",
                    kernel->shared_bytes ? "has shared tiles" : "never reads blockDim");
    note_variables(plan);
}
