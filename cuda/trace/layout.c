#include "cuda/trace/layout.h"

#include "cuda/trace/tally.h"

enum { ALIGNMENT = 512 };

// The largest cells that divide each of the sizes, which are or-ed together, and that no line's end cuts.
static uint32_t cell_shift_within(uint64_t sizes, const Shape *shape)
{
    sizes |= SECTOR_BYTES | shape_pitch(shape) | shape_line_bytes(shape);
    return (uint32_t)MAX(__builtin_ctzll(sizes), __builtin_ctz(element_size(shape->type)));
}

uint32_t pixel_cell_shift(const Shape *shape)
{
    return cell_shift_within(shape->layout == LAYOUT_ROWS ? shape->strides.x : 1, shape);
}

// The largest cells that every store covers whole.
static uint32_t cell_shift_of(const Kernel *kernel, const Shape *shape)
{
    uint64_t sizes = 0;
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *instruction = &kernel->instructions[i];
        if ((instruction->role == ROLE_STORE || instruction->role == ROLE_ATOMIC) && instruction->space <= SPACE_GLOBAL)
            sizes |= instruction->size;
    }
    return cell_shift_within(sizes, shape);
}

uint64_t owner_cell_count(const Launch *launch, uint32_t buffer)
{
    const Shape *shape = &launch->buffers[buffer].shape;
    return shape_bytes(shape) >> cell_shift_of(launch->kernel, shape);
}

TraceBufferLayout trace_buffer_layout(const Launch *launch, uint32_t shown)
{
    const Shape *shape = &launch->buffers[shown].shape;
    uint64_t warps = dim3_volume(launch->grid) * launch_warps_per_block(launch);
    TraceBufferLayout layout = {.cell_shift = cell_shift_of(launch->kernel, shape)};
    layout.owners = round_up(shape_bytes(shape), ALIGNMENT);
    layout.pyramid = layout.owners + round_up((shape_bytes(shape) >> layout.cell_shift) * sizeof(uint32_t), ALIGNMENT);
    layout.warps = layout.pyramid + round_up(pyramid_start(shape, shape->depth), ALIGNMENT);
    layout.size = layout.warps + round_up(warps * sizeof(WarpTally), ALIGNMENT);
    return layout;
}
