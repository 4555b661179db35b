// Most kernels that read part of an input mean to: they crop, subsample, warp, look up a table or walk a triangle. The
// mistakes are those whose index follows the store's along a line, and falls behind it from line to line or from block
// to block. So an input is suspect only if all its addresses are sums over what the store's address is a sum over.
#include "cuda/checks/unread_plan.h"

#include <math.h>

#include "cuda/base/span.h"
#include "cuda/checks/narrow_index.h"

#define LEAST_LINE_SHARE 0.125 // a shorter step from line to line is a table's, such as weights[x + y]

static bool has_other_unknowns(const AddressSum *load, const AddressSum *store)
{
    for (uint32_t i = 0; i < load->sum.count; i++)
        if (!address_sum_step(store, load->sum.terms[i].unknown)) return true;
    return false;
}

static bool falls_behind(const Launch *launch, const AddressSum *load, const AddressSum *store, uint32_t *lacking)
{
    const Shape *input = &launch->buffers[load->buffer].shape, *output = &launch->buffers[store->buffer].shape;
    bool along = false, across = false, behind = false;
    *lacking = SPECIAL_COUNT;
    for (const AddressTerm *term = store->sum.terms; term < store->sum.terms + store->sum.count; term++) {
        double stored = fabs((double)term->step), loaded = fabs((double)address_sum_step(load, term->unknown));
        bool within = stored < (double)shape_pitch(output);
        double share = within ? loaded * (double)shape_pixel_step(output) / (stored * (double)shape_pixel_step(input))
                              : loaded * (double)shape_pitch(output) / (stored * (double)shape_pitch(input));
        if (share > 1 || (share > 0 && share < (within ? 1 : LEAST_LINE_SHARE))) return false;
        if (share == 0 && term->unknown <= SPECIAL_TID_Y) return false; // one sample for each block
        if (share == 0 && term->unknown < SPECIAL_COUNT) *lacking = term->unknown;
        along |= within && share > 0;
        across |= !within && share > 0;
        behind |= share < 1;
    }
    return along && across && behind;
}

static bool is_cramped(const Launch *launch, const GArray *sums, uint32_t buffer, const AddressSum *store,
                       UnreadPlan *plan)
{
    bool cramped = false;
    for (const AddressSum *load = sums_begin(sums); load < sums_end(sums); load++) {
        if (!(load->buffers >> buffer & 1)) continue;
        if (load->role == ROLE_LOAD && narrow_index_wraps(narrow_index_of(launch, load))) {
            plan->inputs[buffer].load = load->instruction;
            plan->inputs[buffer].lacking = SPECIAL_COUNT;
            return true;
        }
        if (load->role != ROLE_LOAD || load->buffer != buffer || has_other_unknowns(load, store) ||
            address_sums_step_alike(launch, load, store))
            return false;
        if (cramped || !falls_behind(launch, load, store, &plan->inputs[buffer].lacking)) continue;
        cramped = true;
        plan->inputs[buffer].load = load->instruction;
    }
    return cramped;
}

// A pointer with no name is unused on purpose, and one that is not const may be meant for a result.
static bool is_ignored_input(const Launch *launch, uint32_t buffer)
{
    const Kernel *kernel = launch->kernel;
    bool input = false;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (!(parameter_buffers(launch, parameter) >> buffer & 1)) continue;
        if (!parameter->pointer || parameter->loaded || parameter->stored || origins_reach_of_parameter(kernel, i))
            return false;
        input |= *parameter->name && (starts_with(parameter->type_name, "const ") ||
                                      g_str_equal(buffer_key(&launch->buffers[buffer]), "in"));
    }
    return input;
}

static const AddressSum *store_of_size(const Launch *launch, const GArray *sums, uint32_t input, uint32_t *output)
{
    for (const AddressSum *store = sums_begin(sums); store < sums_end(sums); store++)
        for (*output = 0; store->role == ROLE_STORE && *output < launch->buffer_count; ++*output)
            if (store->buffers == 1U << *output &&
                shapes_have_one_size(&launch->buffers[*output].shape, &launch->buffers[input].shape))
                return store;
    return NULL;
}

bool unread_plan_make(const Launch *launch, UnreadPlan *plan)
{
    *plan = (UnreadPlan){0};
    if (launch->buffer_count < 2) return false;
    g_autoptr(GArray) sums = address_sums_find(launch);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const AddressSum *store = store_of_size(launch, sums, i, &plan->inputs[i].output);
        if (!store || launch->buffers[i].parts || launch->buffers[i].entered_midway ||
            shape_pixel_count(&launch->buffers[i].shape) == 1)
            continue;
        if (is_ignored_input(launch, i))
            plan->ignored |= 1U << i;
        else if (store->buffer != NO_BUFFER && is_cramped(launch, sums, i, store, plan))
            plan->cramped |= 1U << i;
    }
    return plan->ignored || plan->cramped;
}
