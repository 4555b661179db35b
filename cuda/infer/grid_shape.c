#include "cuda/infer/grid_shape.h"

#include "cuda/infer/number_arguments.h"
#include "cuda/ir/kernel_info.h"

enum { MOST_GRID_SIDES = 16 };

typedef struct {
    const Formula *items[MOST_GRID_SIDES];
    size_t count;
} GridSides;

static void offer(const Draft *draft, GridSides *sides, const Formula *extent, const Formula *step)
{
    const Formula *blocks = formula_divide_up(extent, step);
    for (size_t i = 0; i < sides->count && blocks; i++)
        if (draft_bind(draft, sides->items[i]) == draft_bind(draft, blocks)) return;
    if (blocks && sides->count < MOST_GRID_SIDES) sides->items[sides->count++] = blocks;
}

// blockIdx.x + threadIdx.x is a mistake, and no reason for a block to each pixel; so is blockIdx.x * w + threadIdx.x.
static const Formula *sound_step(const AxisCover *cover, uint32_t axis)
{
    int64_t step;
    bool is_wrong = (formula_is_integer(cover->step, &step) && step == 1) || cover->step == cover->extent;
    return is_wrong && cover->has_thread ? block_side(axis) : cover->step;
}

static void offer_by_purpose(const Draft *draft, uint32_t axis, const Formula *step, GridSides *sides)
{
    static const Purpose flat[] = {PURPOSE_COUNT,      PURPOSE_HEIGHT, PURPOSE_WIDTH,
                                   PURPOSE_THIRD_SIDE, PURPOSE_DEPTH,  PURPOSE_FEW},
                         spread[AXIS_COUNT][6] = {
                             {PURPOSE_OUT_WIDTH, PURPOSE_WIDTH, PURPOSE_HEIGHT, PURPOSE_THIRD_SIDE},
                             {PURPOSE_OUT_HEIGHT, PURPOSE_HEIGHT, PURPOSE_WIDTH, PURPOSE_DEPTH, PURPOSE_CHANNELS,
                              PURPOSE_FEW},
                             {PURPOSE_DEPTH, PURPOSE_CHANNELS, PURPOSE_FEW},
                         };
    const Kernel *kernel = draft->given->kernel;
    bool is_flat = !axis && !kernel_reads(kernel, SPECIAL_CTAID_Y);
    const Purpose *along = draft->sketch->axes;
    bool shares_count = axis < 2 && along[0] == PURPOSE_COUNT && along[1] == PURPOSE_COUNT; // neither covers it all
    if (!sketch_is_sizeless(draft->sketch) && !shares_count)
        offer(draft, sides, purpose_formula(draft, along[axis]), step);
    for (size_t i = 0; i < COUNT_OF(flat); i++)
        offer(draft, sides, purpose_formula(draft, is_flat ? flat[i] : spread[axis][i]), step);
    const Formula *planes =
        formula_multiply(purpose_formula(draft, PURPOSE_DEPTH), purpose_formula(draft, PURPOSE_CHANNELS));
    if (axis || is_flat)
        offer(draft, sides,
              axis ? planes
                   : formula_multiply(purpose_formula(draft, PURPOSE_COUNT), purpose_formula(draft, PURPOSE_CHANNELS)),
              step);
    if (axis == 2) offer(draft, sides, formula_integer(3), step);
}

// As in i += BLOCKS * THREADS: a grid-stride loop that has the grid's size compiled in. A shorter step may be a
// block's.
static const Formula *compiled_grid_stride(const KernelSketch *sketch, uint32_t axis)
{
    EACH_LIMIT (limit, &sketch->forms)
        EACH_TERM (term, &limit->moving)
            if (term->coefficient > 1024 && term->atoms[0] && !term->atoms[1] &&
                atom_at(sketch->forms.atoms, term->atoms[0])->makeup.moves == MOVES_WITH_TURN &&
                polynomial_has(&limit->moving, atom_of_special(SPECIAL_CTAID_X + axis)))
                return formula_integer(term->coefficient);
    return NULL;
}

// Where guard and index disagree, the usual grid shows best which of them is wrong.
static bool is_in_doubt(const KernelSketch *sketch)
{
    return sketch->misstrided && !sketch->is_product && !sketch->has_two_sizes &&
           kernel_reads(sketch->kernel, SPECIAL_CTAID_Y);
}

static const Formula *choose_side(Draft *draft, uint32_t axis)
{
    const AxisCovers *covers = &draft->covers[axis];
    if (!kernel_reads(draft->given->kernel, SPECIAL_CTAID_X + axis) || covers->is_folded) return formula_integer(1);
    GridSides sides = {0};
    const Formula *step = sound_step(covers->items, axis);
    if (step == block_side(axis)) offer(draft, &sides, compiled_grid_stride(draft->sketch, axis), step);
    if (axis < 2 && is_in_doubt(draft->sketch)) offer(draft, &sides, draft->measures.sides[axis], step);
    for (const AxisCover *cover = covers->items; cover < covers->items + covers->count; cover++)
        if (!formula_is_integer(cover->extent, NULL)) offer(draft, &sides, cover->extent, sound_step(cover, axis));
    int64_t constant = axis_constant_extent(covers);
    if (constant && (axis == 2 || !sketch_is_sizeless(draft->sketch)))
        offer(draft, &sides, formula_integer(constant), step);
    if (!sides.count || !covers->items[0].extent) offer_by_purpose(draft, axis, step, &sides);
    return sides.count ? sides.items[draft_choose(draft, VARY_GRID + axis, sides.count)] : formula_integer(1);
}

void infer_grid(Draft *draft)
{
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) draft->launch.grid[axis] = choose_side(draft, axis);
}
