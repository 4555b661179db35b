// A slice's height is an argument, or the rows that some step passes over. Many steps pass over rows, as a tile's and a
// grid's do, so one counts only if the launch has three dimensions or the arguments account for the result.
#include "cuda/infer/shape_slices.h"

#include "cuda/ir/kernel_info.h"

// clang-format off
enum {
    POINTS_THREAD_SLICES = 5, // the threads of a 3D launch step by slices
    POINTS_STEPPED_SLICES = 3, // a loop, a neighbour or the blocks do
    POINTS_COUNTED_SLICES = 1, // only the arguments speak for them
};
// clang-format on

// Whether arguments other than the sides give the number of slices: one, or one beside the number of planes.
static bool count_is_given(const ShapeHints *hints, uint64_t width, uint64_t height, uint64_t count)
{
    uint64_t planes = shape_hints_named(hints, MEANS_CHANNELS);
    if (planes && count % planes == 0) count /= planes;
    size_t as_sides = (size_t)(count == width) + (count == height);
    return count == 1 || shape_hints_count(hints, count) > as_sides;
}

// Its threads stand over one slice and loop through the others. A grid that strides over one image looks the same.
static bool grid_marches(const ShapeClues *clues, const Shape *tall, uint64_t height)
{
    const Launch *launch = clues->launch;
    return access_strides_have(clues->strides, shape_pitch(tall), 1U << STRIDE_ALONG_Y) &&
           access_strides_have(clues->strides, height * shape_pitch(tall), 1U << STRIDE_IN_LOOP_OR_GRID) &&
           divide_up(tall->width, launch->block.x) == launch->grid.x &&
           divide_up(height, launch->block.y) == launch->grid.y && !kernel_reads(launch->kernel, SPECIAL_NCTAID_Y);
}

// A step of up to four elements may be a pixel's.
static bool steps_by_rows(const ShapeClues *clues, const Shape *tall)
{
    return tall->width * tall->channels > 4 && access_strides_have(clues->strides, shape_pitch(tall), ANY_STRIDE);
}

// The launch is told of one image, and given one of several.
static bool takes_one_image(const ShapeClues *clues, const Shape *tall, uint64_t height)
{
    return clues->strides->trusted && steps_by_rows(clues, tall) &&
           clues->outline->offset % (height * shape_pitch(tall)) == 0 && !shape_hints_named(clues->hints, MEANS_PITCH);
}

// In a launch with a fault, the step between slices may be the mistake. It is still far longer than a filter's, and
// is not the step to the next block.
static bool leaps_amiss(const ShapeClues *clues, const Shape *tall)
{
    enum { NEAREST_ROWS = 8 };
    const AccessStrides *strides = clues->strides;
    uint64_t pitch = shape_pitch(tall);
    if (strides->trusted || !access_strides_have(strides, pitch, 1U << STRIDE_ALONG_Y)) return false;
    for (size_t i = 0; i < strides->count; i++)
        if (strides->items[i].bytes > MAX(clues->launch->block.y, NEAREST_ROWS) * pitch) return true;
    return false;
}

static int evidence_points(const ShapeClues *clues, const Shape *tall, uint64_t height)
{
    const ShapeHints *hints = clues->hints;
    const Launch *launch = clues->launch;
    uint64_t count = tall->height / height, bytes = height * shape_pitch(tall);
    uint64_t layers = (uint64_t)launch->grid.z * launch->block.z;
    bool given = shape_hints_count(hints, height) > 0, named = shape_hints_call(hints, height, MEANS_HEIGHT);
    bool width_named = shape_hints_call(hints, tall->width, MEANS_WIDTH);
    bool counted = given && count_is_given(hints, tall->width, height, count);
    bool by_threads = layers > 1 && access_strides_have(clues->strides, bytes, THREAD_STRIDES);
    if (shape_hints_count(hints, tall->height) && !(named && counted) && !(by_threads && given)) return 0;
    if (by_threads) return POINTS_THREAD_SLICES;
    if (access_strides_have(clues->strides, bytes, ANY_STRIDE) &&
        (counted || (named && width_named) || grid_marches(clues, tall, height)))
        return POINTS_STEPPED_SLICES;
    if (named && width_named && leaps_amiss(clues, tall)) return POINTS_STEPPED_SLICES;
    bool sides_given = shape_hints_count(hints, tall->width) > (size_t)(tall->width == height);
    if (counted && sides_given && (named || width_named || layers > 1 || steps_by_rows(clues, tall)))
        return POINTS_COUNTED_SLICES;
    bool layered = layers > 1 && divide_up(count, launch->block.z) == launch->grid.z;
    return named && width_named && (layered || takes_one_image(clues, tall, height)) ? POINTS_COUNTED_SLICES : 0;
}

// How many of the slices in a row are one image's channels.
static uint32_t planes_among(const ShapeClues *clues, const Shape *shape, int evidence)
{
    if (shape->channels > 1) return 1;
    uint64_t named = shape_hints_named(clues->hints, MEANS_CHANNELS);
    if (named) return shape->depth % named ? 1 : (uint32_t)named;
    bool colours = shape->depth == 3 || shape->depth == 4;
    bool looped =
        evidence == POINTS_STEPPED_SLICES && !access_strides_have(clues->strides, shape->strides.z, THREAD_STRIDES);
    return colours && looped && !shape_hints_count(clues->hints, shape->depth) ? shape->depth : 1;
}

// Sizes are passed in the order of their axes, one way round or the other.
static bool are_neighbours(const ShapeHints *hints, uint64_t width, uint64_t height)
{
    for (const ShapeHint *hint = hints->items + 1; hint < hints->items + hints->count && hint->argument; hint++)
        if ((hint->value == width && hint[-1].value == height) || (hint->value == height && hint[-1].value == width))
            return true;
    return false;
}

typedef struct {
    Shape shape;
    int points;
} SliceCut;

static void try_height(const ShapeClues *clues, const Shape *tall, uint64_t height, SliceCut *best)
{
    if (height < 2 || height >= tall->height || tall->height % height) return;
    int evidence = evidence_points(clues, tall, height);
    if (!evidence) return;
    Shape shape = *tall;
    shape.height = (uint32_t)height;
    shape.depth = tall->height / shape.height;
    shape_lay_out(&shape, shape_pitch(tall));
    int points = evidence + shape_clues_side(clues, height, MEANS_HEIGHT, MEANS_NOTHING);
    uint32_t planes = planes_among(clues, &shape, evidence);
    if (planes > 1) {
        shape.layout = LAYOUT_PLANES;
        shape.channels = planes;
        shape.depth /= planes;
        shape_lay_out(&shape, shape_pitch(tall));
        if (evidence > POINTS_COUNTED_SLICES && shape_hints_named(clues->hints, MEANS_CHANNELS))
            points += POINTS_NAMED_CHANNELS;
    }
    if (points > best->points || (points == best->points && are_neighbours(clues->hints, shape.width, height)))
        *best = (SliceCut){shape, points};
}

int shape_slices_cut(const ShapeClues *clues, Shape *shape)
{
    SliceCut best = {*shape, 0};
    for (const ShapeHint *hint = clues->hints->items; hint < clues->hints->items + clues->hints->count; hint++)
        if (hint->argument) try_height(clues, shape, hint->value, &best);
    for (size_t i = 0; i < clues->strides->count; i++)
        if (clues->strides->items[i].bytes % shape_pitch(shape) == 0)
            try_height(clues, shape, clues->strides->items[i].bytes / shape_pitch(shape), &best);
    *shape = best.shape;
    return best.points;
}
