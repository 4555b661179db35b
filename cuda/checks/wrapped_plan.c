#include "cuda/checks/wrapped_plan.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/checks/address_sums.h"
#include "cuda/trace/pass.h"

enum { FARTHEST_NEIGHBOUR = 32, SHORTEST_LINE = 8 }; // pixels

#define ORIGINS_OF_BLOCK (1ULL << SPECIAL_CTAID_X | 1ULL << SPECIAL_CTAID_Y)

// 0 for a buffer that has no lines to speak of.
static uint32_t reach_in(const Shape *shape)
{
    uint64_t pixel = shape_pixel_step(shape), length = shape_line_bytes(shape) / pixel;
    if (shape_lines(shape) < 2 || length < SHORTEST_LINE) return 0;
    return (uint32_t)(MIN(length / 4, FARTHEST_NEIGHBOUR) * pixel);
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

// Where threads share values, a read is judged beside that of another block which starts in the same line. There is
// none if every store moves by whole lines from block to block.
static bool blocks_take_whole_lines(const Launch *launch, const GArray *sums, uint32_t written)
{
    const uint64_t of_block = ORIGINS_OF_BLOCK | 1ULL << SPECIAL_CTAID_Z | ORIGIN_DATA;
    uint64_t *origins = NULL;
    bool whole = true;
    for (const AddressSum *store = sums_begin(sums); whole && store < sums_end(sums); store++) {
        if (store->role != ROLE_STORE || !(store->buffers & written)) continue;
        whole = store->buffer != NO_BUFFER;
        for (const AddressTerm *term = store->sum.terms; whole && term < store->sum.terms + store->sum.count; term++) {
            if (term->step % (int64_t)shape_pitch(&launch->buffers[store->buffer].shape) == 0) continue;
            bool is_special = term->unknown < SPECIAL_COUNT;
            if (!is_special && !origins) origins = origins_find(launch->kernel);
            whole = !((is_special ? 1ULL << term->unknown : origins[term->unknown - SPECIAL_COUNT]) & of_block);
        }
    }
    g_free(origins);
    return whole || dim3_volume(launch->grid) == 1;
}

// The shortest move along a line that ends in the same column.
static int64_t move_along(int64_t bytes, int64_t pitch)
{
    int64_t along = (bytes % pitch + pitch) % pitch;
    return along > pitch / 2 ? along - pitch : along;
}

// In 2^64ths of a line, so that sums of these wrap as columns do.
static uint64_t share_of_line(int64_t bytes, int64_t pitch)
{
    return (uint64_t)(((__uint128_t)((bytes % pitch + pitch) % pitch) << 64) / (uint64_t)pitch);
}

// Widens `span` to the columns that a block's threads store to, from that of `first` in its first thread. False unless
// the store's address is a sum over indexes, and moves from block to block as that of `first` does.
static bool add_columns(const Launch *launch, const AddressSum *store, const AddressSum *first, int64_t span[2])
{
    if (store->buffer == NO_BUFFER) return false;
    const Shape *shape = &launch->buffers[store->buffer].shape, *of_first = &launch->buffers[first->buffer].shape;
    int64_t pitch = (int64_t)shape_pitch(shape), low = move_along(store->sum.start - first->sum.start, pitch),
            high = low;
    if (shape_pitch(shape) != shape_pitch(of_first) || shape_line_bytes(shape) != shape_line_bytes(of_first))
        return false;
    for (uint32_t i = 0; i < store->sum.count; i++)
        if (store->sum.terms[i].unknown > SPECIAL_CTAID_Z) return false;
    const uint32_t threads[] = {launch->block.x, launch->block.y, launch->block.z};
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (address_sum_step(store, SPECIAL_CTAID_X + axis) != address_sum_step(first, SPECIAL_CTAID_X + axis))
            return false;
        int64_t farthest = move_along(address_sum_step(store, SPECIAL_TID_X + axis), pitch) * (threads[axis] - 1);
        *(farthest < 0 ? &low : &high) += farthest;
    }
    span[0] = MIN(span[0], low);
    span[1] = MAX(span[1], high);
    return true;
}

static BlockBand find_inland(const Launch *launch, const GArray *sums, const WrappedPlan *plan)
{
    enum { SLACK = 16 }; // a sum may be that much too high, where it takes an `or` for an addition
    const AddressSum *first = NULL;
    int64_t span[2] = {0, 0}, reach = 0;
    for (const AddressSum *store = sums_begin(sums); store < sums_end(sums); store++) {
        if (store->role == ROLE_LOAD || !(store->buffers & plan->written)) continue;
        if (!first) first = store;
        if (!add_columns(launch, store, first, span)) return (BlockBand){0};
        reach = MAX(reach, plan->reach[store->buffer] + SLACK);
    }
    if (!first) return (BlockBand){0};
    const Shape *shape = &launch->buffers[first->buffer].shape;
    int64_t pitch = (int64_t)shape_pitch(shape),
            room = (int64_t)shape_line_bytes(shape) - 2 * reach - (span[1] - span[0]);
    if (room <= 0) return (BlockBand){0};
    BlockBand band = {.start = share_of_line(first->sum.start + span[0] - reach, pitch),
                      .below = share_of_line(room, pitch)};
    for (uint32_t axis = 0; axis < 3; axis++)
        band.steps[axis] = share_of_line(address_sum_step(first, SPECIAL_CTAID_X + axis), pitch);
    return band;
}

bool wrapped_plan_make(const Launch *launch, WrappedPlan *plan, uint8_t *suspects)
{
    *plan = (WrappedPlan){.shares = kernel_has_role(launch->kernel, ROLE_BARRIER) ||
                                    kernel_has_role(launch->kernel, ROLE_WARP)};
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
    if (plan->shares && blocks_take_whole_lines(launch, sums, plan->written)) return false;
    uint32_t packed = plan->written ? buffers_that_can_wrap(launch, sums, plan) : 0;
    for (const AddressSum *load = sums_begin(sums); load < sums_end(sums); load++) {
        if (load->role != ROLE_LOAD || !(load->buffers & packed) || load->origins & ORIGIN_DATA) continue;
        if (launch->kernel->instructions[load->instruction].texel.kind) continue; // it has coordinates, and no index
        // In a matrix product, blocks that write different places read the same ones.
        if ((load->origins & moves_with) != moves_with) continue;
        if (!plan->shares && address_sum_follows_a_store(launch, sums, load)) continue;
        plan->read |= load->buffers & packed;
        if (suspects) suspects[load->instruction] = 1;
    }
    plan->inland = find_inland(launch, sums, plan);
    return plan->read != 0;
}
