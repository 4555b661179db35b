// A buffer of `out`'s size that is only stored to is an output too. One that merely got that size by default may be a
// flag, a sum for each block or a smaller picture, so it counts only if a store moves over it as one does over `out`.
#include "app/scene/outputs.h"

#include "cuda/checks/address_sums.h"

static bool steps_like_out(const Launch *launch, const GArray *sums, const AddressSum *store)
{
    for (const AddressSum *other = sums_begin(sums); other < sums_end(sums); other++)
        if (other->role == ROLE_STORE && other->buffer == BUFFER_OUT && other->sum.count &&
            address_sums_step_alike(launch, store, other))
            return true;
    return false;
}

static bool is_output(const Plan *plan, const GArray *sums, uint32_t buffer)
{
    const Launch *launch = plan->launch;
    bool filled = false;
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) {
        if (!(access->buffers >> buffer & 1)) continue;
        if (access->role != ROLE_STORE || access->origins & ORIGIN_DATA) return false; // a list has no fixed length
        if (access->buffers == 1U << buffer)
            filled |= plan->given.buffers[buffer].has_size || steps_like_out(launch, sums, access);
    }
    return filled;
}

void plan_find_outputs(Plan *plan)
{
    Launch *launch = plan->launch;
    const Shape *out = &launch->buffers[BUFFER_OUT].shape;
    if (launch->buffer_count <= BUFFER_OUT + 1 || shape_pixel_count(out) == 1) return;
    g_autoptr(GArray) sums = address_sums_find(launch);
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (i != BUFFER_OUT && shapes_have_one_size(&launch->buffers[i].shape, out))
            launch->buffers[i].must_be_filled = is_output(plan, sums, i);
}
