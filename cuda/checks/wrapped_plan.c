#include "cuda/checks/wrapped_plan.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/checks/address_sums.h"

enum { FARTHEST_NEIGHBOUR = 32, SHORTEST_LINE = 8 }; // pixels

#define ORIGINS_OF_BLOCK (1ULL << SPECIAL_CTAID_X | 1ULL << SPECIAL_CTAID_Y)

// 0 for a buffer that has no lines to speak of.
static uint32_t reach_in(const Shape *shape)
{
    uint64_t pixel = shape_pixel_step(shape), length = shape_line_bytes(shape) / pixel;
    if (shape_lines(shape) < 2 || length < SHORTEST_LINE) return 0;
    return (uint32_t)(MIN(length / 4, FARTHEST_NEIGHBOUR) * pixel);
}

static bool threads_share_values(const Kernel *kernel)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at->role == ROLE_BARRIER || at->role == ROLE_WARP) return true;
    return false;
}

static bool holds_line_length(const Launch *launch, const Parameter *parameter, const Shape *shape)
{
    uint64_t pitch = shape_pitch(shape);
    for (uint32_t at = 0; !parameter->pointer && at + sizeof(uint32_t) <= parameter->size; at += sizeof(uint32_t)) {
        uint32_t value;
        memcpy(&value, launch->arguments + parameter->offset + at, sizeof value);
        if (value == pitch || value == pitch / element_size(shape->type) || value == pitch / shape_pixel_step(shape))
            return true;
    }
    return false;
}

// To a filter over a flat array, the lines that gridlens draws it in mean nothing.
static bool kernel_knows_lines(const Launch *launch, const GArray *sums, const Shape *shape)
{
    uint64_t origins = 0;
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) origins |= access->origins;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++)
        if (origins & ORIGIN_PARAMETER(i) && holds_line_length(launch, &launch->kernel->parameters[i], shape))
            return true;
    if (origins >> SPECIAL_NCTAID_X & 1) return false; // a grid's rows may be laid end to end
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) {
        int64_t down = address_sum_step(access, launch->block.y > 1 ? SPECIAL_TID_Y : SPECIAL_CTAID_Y);
        if ((access->origins & ORIGINS_OF_BLOCK) == ORIGINS_OF_BLOCK && llabs(down) == (int64_t)shape_pitch(shape))
            return true;
    }
    return false;
}

static uint32_t buffers_that_can_wrap(const Launch *launch, const GArray *sums, const WrappedPlan *plan)
{
    uint32_t buffers = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Shape *shape = &launch->buffers[i].shape;
        bool packed = shape_pitch(shape) == shape_line_bytes(shape); // else such a load lands in the padding
        if (plan->reach[i] && packed && kernel_knows_lines(launch, sums, shape)) buffers |= 1U << i;
    }
    return buffers;
}

bool wrapped_plan_make(const Launch *launch, WrappedPlan *plan, uint8_t *suspects)
{
    *plan = (WrappedPlan){.shares = threads_share_values(launch->kernel)};
    uint32_t pictures = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        plan->reach[i] = launch->buffers[i].parts ? 0 : reach_in(&launch->buffers[i].shape);
        if (plan->reach[i]) pictures |= 1U << i;
    }
    if (!pictures) return false;
    g_autoptr(GArray) sums = address_sums_find(launch);
    uint64_t moves_with = ORIGINS_OF_BLOCK;
    for (const AddressSum *store = sums_begin(sums); store < sums_end(sums); store++) {
        if (store->role != ROLE_STORE || !(store->buffers & pictures)) continue;
        plan->written |= store->buffers & pictures;
        moves_with &= store->origins;
    }
    uint32_t packed = plan->written ? buffers_that_can_wrap(launch, sums, plan) : 0;
    for (const AddressSum *load = sums_begin(sums); load < sums_end(sums); load++) {
        if (load->role != ROLE_LOAD || !(load->buffers & packed) || load->origins & ORIGIN_DATA) continue;
        // In a matrix product, blocks that write different places read the same ones.
        if ((load->origins & moves_with) != moves_with) continue;
        if (!plan->shares && address_sum_follows_a_store(launch, sums, load)) continue;
        plan->read |= load->buffers & packed;
        if (suspects) suspects[load->instruction] = 1;
    }
    return plan->read != 0;
}
