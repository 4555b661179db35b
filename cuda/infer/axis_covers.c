// A guard such as blockIdx.x * 32 + threadIdx.x < w gives both the extent and the step. With no guard, the step is how
// much further an address moves for the next block than for the next thread.
#include "cuda/infer/axis_covers.h"

#include "cuda/ir/kernel_info.h"

enum { LEAST_CONSTANT_EXTENT = 8, MOST_TILE_SIDE = 256 };

static bool names_grid(const Formula *formula)
{
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (formula_uses(formula, grid_side(axis))) return true;
    return false;
}

// The bound less its margins: w for x < w - 1 and for x - radius < w, but w + pad and w + 2 * radius as they are.
static const Formula *extent_of_bound(const KernelSketch *sketch, const Polynomial *bound)
{
    FieldSet counted = sketch_fields(sketch, PURPOSE_WIDTH, PURPOSE_BINS);
    const GArray *atoms = sketch->forms.atoms;
    Polynomial extent = {0};
    int64_t constant;
    if (polynomial_is_constant(bound, &constant))
        return constant >= LEAST_CONSTANT_EXTENT ? formula_integer(constant) : NULL;
    EACH_TERM (term, bound) {
        FieldSet frames = sketch_having(sketch, PURPOSE_PAD);
        if (term->coefficient > 1) frames |= sketch_having(sketch, PURPOSE_RADIUS);
        if (term->coefficient > 0 && polynomial_makeup(atoms, &(Polynomial){1, {*term}}).fields & (counted | frames))
            extent.terms[extent.count++] = *term;
    }
    const Formula *formula = polynomial_formula(atoms, &extent);
    return polynomial_makeup(atoms, &extent).fields & counted && formula && !names_grid(formula) ? formula : NULL;
}

static void add_cover(AxisCovers *covers, AxisCover cover)
{
    for (uint32_t i = 0; i < covers->count; i++)
        if (covers->items[i].extent == cover.extent && covers->items[i].step == cover.step) return;
    if (covers->count < MOST_COVERS) covers->items[covers->count++] = cover;
}

static const Formula *step_of(const KernelSketch *sketch, const Polynomial *moving, uint32_t atom)
{
    const Polynomial step = polynomial_coefficient(moving, atom);
    return polynomial_formula(sketch->forms.atoms, &step);
}

// As in y * w + x < n, which is no guard for either axis alone.
static bool mixes_axes(const KernelSketch *sketch, const Polynomial *moving, uint32_t axis)
{
    for (uint32_t other = 0; other < AXIS_COUNT; other++) {
        uint32_t atom = atom_of_special(SPECIAL_CTAID_X + other);
        const Formula *step = step_of(sketch, moving, atom);
        if (other != axis && polynomial_has(moving, atom) && !(step && names_grid(step))) return true;
    }
    return false;
}

// A bound on a quotient is one on its dividend, as for a warp to each row.
static void read_limit(const KernelSketch *sketch, const LimitForm *limit, uint32_t axis, AxisCovers *covers)
{
    const GArray *atoms = sketch->forms.atoms;
    const Formula *extent = extent_of_bound(sketch, &limit->bound);
    Polynomial moving = limit->moving;
    uint32_t runner = index_runner(atoms, &moving), block = atom_of_special(SPECIAL_CTAID_X + axis);
    for (; extent && atom_at(atoms, runner)->kind == ATOM_QUOTIENT; runner = index_runner(atoms, &moving)) {
        extent = formula_multiply(formula_divide_up(extent, step_of(sketch, &moving, runner)),
                                  polynomial_formula(atoms, atom_at(atoms, runner)->divisor));
        moving = *atom_at(atoms, runner)->dividend;
    }
    if (!extent || !polynomial_has(&moving, block) ||
        mixes_axes(sketch, &moving, runner == block ? axis : atom_at(atoms, runner)->index))
        return;
    covers->is_folded |= runner != block;
    const Formula *step = step_of(sketch, &moving, block);
    if (runner != block || !step) return;
    int64_t thread_step = 0;
    formula_is_integer(step_of(sketch, &moving, atom_of_special(SPECIAL_TID_X + axis)), &thread_step);
    add_cover(covers,
              (AxisCover){extent, names_grid(step) ? block_side(axis) : step, MAX(thread_step, 1), thread_step > 0});
}

// How many steps of a thread's make one of this atom's.
static const Formula *steps_of_a_thread(const KernelSketch *sketch, const Polynomial *offset, uint32_t atom)
{
    const GArray *atoms = sketch->forms.atoms;
    const Polynomial of_block = polynomial_coefficient(offset, atom);
    const Formula *least = NULL;
    int64_t least_factor = INT64_MAX;
    EACH_TERM (term, offset)
        EACH_ATOM (number, term) {
            uint32_t moves = atom_at(atoms, *number)->makeup.moves;
            const Polynomial of_thread = polynomial_coefficient(offset, *number);
            Polynomial ratio = {.count = 1};
            if (!moves || moves & ~(uint32_t)MOVES_WITH_ANY_THREAD ||
                !monomial_divide(of_block.terms[0], of_thread.terms[0], ratio.terms))
                continue;
            const Formula *step = polynomial_formula(atoms, &ratio);
            bool is_along = !polynomial_makeup(atoms, &of_thread).fields == !polynomial_makeup(atoms, &of_block).fields;
            if (!step || !is_along || names_grid(step) ||
                polynomial_makeup(atoms, &ratio).fields & sketch_extents(sketch) ||
                ratio.terms[0].coefficient >= least_factor)
                continue;
            least = step;
            least_factor = ratio.terms[0].coefficient;
        }
    return least_factor > MOST_TILE_SIDE && kernel_reads(sketch->kernel, SPECIAL_TID_Y) ? NULL : least;
}

// The block's index may have been reordered first, as along diagonals.
static const Formula *step_in_address(const KernelSketch *sketch, const Polynomial *offset, uint32_t axis)
{
    uint32_t block = atom_of_special(SPECIAL_CTAID_X + axis);
    if (polynomial_has(offset, block)) return steps_of_a_thread(sketch, offset, block);
    EACH_TERM (term, offset)
        EACH_ATOM (number, term) {
            uint32_t moves = atom_at(sketch->forms.atoms, *number)->makeup.moves;
            if (moves & (uint32_t)MOVES_WITH_BLOCK << axis && !(moves & MOVES_WITH_ANY_THREAD) &&
                kernel_reads(sketch->kernel, SPECIAL_CTAID_Y))
                return steps_of_a_thread(sketch, offset, *number);
        }
    return NULL;
}

static AxisCover unguarded_cover(const KernelSketch *sketch, uint32_t axis)
{
    bool is_direct = false;
    EACH_ADDRESS (address, &sketch->forms) {
        const Formula *step = step_in_address(sketch, &address->offset, axis);
        if (step) return (AxisCover){NULL, step, 1, true};
        is_direct |= polynomial_has(&address->offset, atom_of_special(SPECIAL_CTAID_X + axis));
    }
    bool by_own_side = false;
    EACH_ADDRESS (address, &sketch->forms) {
        const Polynomial step = polynomial_coefficient(&address->offset, atom_of_special(SPECIAL_CTAID_X + axis));
        by_own_side |= polynomial_has(&step, atom_of_special(SPECIAL_NTID_X + axis));
    }
    return (AxisCover){NULL, is_direct && !by_own_side ? formula_integer(1) : block_side(axis), 1, false};
}

// As a tile's (turn * 16 + threadIdx.y) * n + x < n * n, which says less than x < n.
static bool bounds_a_flat_index(const KernelSketch *sketch, const LimitForm *limit, uint32_t axis)
{
    bool has_product = false;
    EACH_TERM (term, &limit->bound) has_product |= term->atoms[1] != 0;
    return has_product && axis < 2 && kernel_reads(sketch->kernel, SPECIAL_CTAID_Y - axis) &&
           polynomial_has(&limit->moving, atom_of_special(SPECIAL_TID_Y - axis));
}

AxisCovers axis_covers(const KernelSketch *sketch, uint32_t axis)
{
    AxisCovers all = {0}, covers = {0};
    for (int flat = 0; flat < 2; flat++)
        EACH_LIMIT (limit, &sketch->forms)
            if (bounds_a_flat_index(sketch, limit, axis) == flat) read_limit(sketch, limit, axis, &all);
    EACH_FIELD (radius, sketch_having(sketch, PURPOSE_RADIUS)) // a frame's far edge, tested last, goes first
        for (uint32_t i = all.count; i-- > 0;)
            if (formula_uses(all.items[i].extent, formula_field(radius))) add_cover(&covers, all.items[i]);
    for (uint32_t i = 0; i < all.count; i++)
        if (!formula_is_integer(all.items[i].extent, NULL)) add_cover(&covers, all.items[i]);
    if (!covers.count) covers = all;
    covers.is_folded = all.is_folded && !covers.count;
    if (!covers.count) add_cover(&covers, unguarded_cover(sketch, axis));
    return covers;
}

int64_t axis_constant_extent(const AxisCovers *covers)
{
    int64_t largest = 0, extent;
    for (uint32_t i = 0; i < covers->count; i++)
        if (formula_is_integer(covers->items[i].extent, &extent)) largest = MAX(largest, extent);
    return largest;
}
