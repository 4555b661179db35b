// Every way to cut a buffer into pixels, rows and slices that some hint suggests is scored by all the hints, and the
// best one wins.
#include "cuda/infer/shape_guess.h"

#include "cuda/infer/pointee.h"
#include "cuda/infer/shape_rows.h"
#include "cuda/infer/shape_slices.h"

// clang-format off
enum {
    POINTS_SURE_STRIDE = 24,    // in a launch with no fault, threads step by rows as wide as an argument or the grid
    POINTS_STRIDE = 7,          // otherwise threads step by such rows, which may itself be the mistake
    POINTS_LOOP_STRIDE = 3,     // loops or blocks do
    POINTS_GRID_AXIS = 2,       // a 2D grid just covers a side
    POINTS_GRID_ALONE = 8,      // at least, where it just covers both
    POINTS_PIXEL_STRIDE = 2,    // neighbouring threads step by a pixel of several channels
    POINTS_EXTRA_CHANNELS = -1, // more than the pointer's type or an argument says
    POINTS_SPLIT_ARGUMENT = -8, // and the undivided row is an argument
    POINTS_COUNTED_LINE = 13,   // one line, as long as an argument
    POINTS_LINE = 6,            // one line, for want of anything better
};
// clang-format on

typedef struct {
    const ShapeClues *clues;
    Shape line; // the buffer as one line, with the type and channels that are sure
    Shape best;
    int points;
} ShapeGuess;

static Shape make_shape(ElementType type, uint32_t channels, uint64_t width, uint64_t height)
{
    return shape_packed(type, LAYOUT_ROWS, (uint32_t)width, (uint32_t)height, channels);
}

// Elements must be no wider than what threads store, or two that each store a part would seem to contest it.
static bool access_retypes(PtxType declared, PtxType seen, bool stored)
{
    uint32_t declared_size = ptx_types[declared].size;
    bool bytes_of_floats = declared_size == 1 && (seen == TYPE_F32 || seen == TYPE_F64);
    return seen != TYPE_NONE &&
           (declared == TYPE_NONE || bytes_of_floats || (stored && ptx_types[seen].size < declared_size));
}

static Shape sure_line(const Outline *outline, const AccessStrides *strides)
{
    bool retyped = access_retypes(outline->scalar, strides->scalar, strides->stored);
    PtxType scalar = retyped ? strides->scalar : outline->scalar;
    if (scalar == TYPE_F16X2) scalar = TYPE_B32; // atomics treat a pair of halves as one word
    Pointee pointee = pointee_of(scalar, retyped ? 1 : outline->count);
    ElementType type = pointee.type;
    uint32_t channels = MAX(pointee.elements, 1);
    uint64_t whole = outline->rows.pitch ? outline->rows.width : outline->size;
    if (channels > 4 || whole % ((uint64_t)channels * element_size(type))) channels = 1;
    if (whole < element_size(type) || outline->rows.pitch % element_size(type)) type = ELEMENT_U8;

    // A line that is too long for a shape is folded, losing no byte.
    uint64_t width = whole / element_size(type) / channels,
             height = outline->rows.pitch ? outline->size / outline->rows.pitch : 1;
    if (width > LIMIT_SIDE) {
        for (height = divide_up(width, LIMIT_SIDE); width % height;) height++;
        width /= height;
    }
    return make_shape(type, channels, width, height);
}

static bool is_planar(const Launch *launch)
{
    return launch->grid.y > 1 || launch->block.y > 1;
}

static int grid_points(const Launch *launch, const Shape *shape)
{
    if (!is_planar(launch)) return 0;
    bool across = divide_up(shape->width, launch->block.x) == launch->grid.x;
    bool down = divide_up(shape->height, launch->block.y) == launch->grid.y;
    return POINTS_GRID_AXIS * (across + down) + (across && down);
}

// Rows of pixels that no type or argument speaks of may be several rows each, as a kernel that shrinks steps by; or a
// region's own width may divide its picture's.
static bool channels_are_doubtful(const ShapeGuess *guess, const Shape *shape)
{
    const ShapeClues *clues = guess->clues;
    if (shape->layout == LAYOUT_PLANES || shape->channels == guess->line.channels ||
        shape_hints_call(clues->hints, shape->channels, MEANS_CHANNELS))
        return false;
    if (shape->depth > 1 && shape_hints_named(clues->hints, MEANS_CHANNELS)) return true;
    return clues->outline->offset ? !access_strides_have(clues->strides, shape->strides.x, 1U << STRIDE_ALONG_X)
                                  : shape_hints_named(clues->hints, MEANS_HEIGHT) &&
                                        !shape_hints_call(clues->hints, shape->height, MEANS_HEIGHT);
}

// A kernel that is pointed into a picture may be given its pitch in bytes, and not its width.
static bool row_is_given(const ShapeClues *clues, const Shape *shape)
{
    return shape_hints_count(clues->hints, shape->width) ||
           (clues->outline->offset && shape_hints_count(clues->hints, shape_pitch(shape)));
}

static int stride_points(const ShapeGuess *guess, const Shape *shape)
{
    const AccessStrides *strides = guess->clues->strides;
    bool is_argument = row_is_given(guess->clues, shape);
    bool covered = guess->clues->launch->block.y > 1 && grid_points(guess->clues->launch, shape) > 2 * POINTS_GRID_AXIS;
    bool believed = strides->trusted && !channels_are_doubtful(guess, shape);
    int points = 0;
    for (size_t i = 0; i < strides->count; i++) {
        StrideKind kind = strides->items[i].kind;
        bool across_threads = kind == STRIDE_ALONG_Y || kind == STRIDE_ALONG_Z;
        bool within_pixel = shape_pitch(shape) <= (uint64_t)WIDEST_PIXEL * element_size(shape->type) && !is_argument;
        if (strides->items[i].bytes != shape_pitch(shape) || (!across_threads && within_pixel)) continue;
        bool sure = is_argument ? across_threads || shape->width > 4 : covered && kind == STRIDE_ALONG_Y;
        if (kind == STRIDE_IN_LOOP_OR_GRID)
            points = MAX(points, is_argument ? POINTS_LOOP_STRIDE : 0);
        else
            points = MAX(points, believed && sure ? POINTS_SURE_STRIDE : POINTS_STRIDE);
    }
    return points;
}

static int channel_points(const ShapeClues *clues, const Shape *shape)
{
    int points = access_strides_have(clues->strides, shape->strides.x, 1U << STRIDE_ALONG_X) ? POINTS_PIXEL_STRIDE : 0;
    if (shape_hints_call(clues->hints, shape->channels, MEANS_CHANNELS)) return points + POINTS_NAMED_CHANNELS;
    bool splits = !shape_hints_call(clues->hints, shape->width, MEANS_WIDTH) &&
                  shape_hints_count(clues->hints, (uint64_t)shape->width * shape->channels);
    return splits ? POINTS_SPLIT_ARGUMENT : points + POINTS_EXTRA_CHANNELS;
}

// More than a colour's channels are believed only between sides that are named, and those of a stack only where an
// argument or a step speaks for them.
static bool channels_are_credible(const ShapeClues *clues, const Shape *shape)
{
    if (shape->depth > 1 && !shape_hints_call(clues->hints, shape->channels, MEANS_CHANNELS) &&
        !access_strides_have(clues->strides, shape->strides.x, 1U << STRIDE_ALONG_X))
        return false;
    return shape->channels <= 4 || (shape_hints_call(clues->hints, shape->width, MEANS_WIDTH) &&
                                    shape_hints_call(clues->hints, shape->height, MEANS_HEIGHT));
}

static void consider(ShapeGuess *guess, uint64_t width, uint32_t channels)
{
    const ShapeClues *clues = guess->clues;
    uint64_t elements = shape_elements(&guess->line);
    if (width < 2 || width > LIMIT_SIDE || elements % (width * channels)) return;
    uint64_t lines = elements / width / channels;
    if (lines < 2 || lines > LIMIT_SIDE) return;
    Shape shape = make_shape(guess->line.type, channels, width, lines);
    int points = channels != guess->line.channels ? channel_points(clues, &shape) : 0;
    int sliced = shape_slices_cut(clues, &shape);
    if (channels != guess->line.channels && !channels_are_credible(clues, &shape)) return;
    bool square = width == shape.height; // then one argument serves for both, whatever its name
    int fit = grid_points(clues->launch, &shape);
    points += fit + stride_points(guess, &shape) +
              shape_clues_side(clues, width, MEANS_WIDTH, square ? MEANS_NOTHING : MEANS_HEIGHT) +
              (sliced ? sliced : shape_clues_side(clues, lines, MEANS_HEIGHT, square ? MEANS_NOTHING : MEANS_WIDTH));
    if (fit > 2 * POINTS_GRID_AXIS) points = MAX(points, POINTS_GRID_ALONE);
    if (points <= guess->points) return;
    guess->best = shape;
    guess->points = points;
}

static void consider_widths(ShapeGuess *guess, uint32_t channels)
{
    uint64_t pixels = shape_elements(&guess->line) / channels;
    for (size_t i = 0; i < guess->clues->hints->count; i++) {
        consider(guess, guess->clues->hints->items[i].value, channels);
        consider(guess, pixels / guess->clues->hints->items[i].value, channels);
    }
    for (size_t i = 0; i < guess->clues->strides->count; i++)
        consider(guess, guess->clues->strides->items[i].bytes / element_size(guess->line.type) / channels, channels);
    const Launch *launch = guess->clues->launch;
    for (uint32_t spare = 0; is_planar(launch) && spare < launch->block.x; spare++)
        consider(guess, (uint64_t)launch->grid.x * launch->block.x - spare, channels);
}

// Their number is an argument, or the step between threads.
static void consider_deep_pixels(ShapeGuess *guess)
{
    const AccessStrides *strides = guess->clues->strides;
    uint64_t named = shape_hints_named(guess->clues->hints, MEANS_CHANNELS);
    uint64_t width = shape_hints_named(guess->clues->hints, MEANS_WIDTH);
    if (named > 4 && named <= LIMIT_SIDE) consider(guess, width, (uint32_t)named);
    for (size_t i = 0; i < strides->count; i++) {
        uint64_t channels = strides->items[i].bytes / element_size(guess->line.type);
        if (strides->items[i].kind == STRIDE_ALONG_X && channels > 4 && channels <= LIMIT_SIDE && strides->trusted)
            consider(guess, width, (uint32_t)channels);
    }
}

// Threads that stand in one line have no step to the next row. A stencil's loads have: to the row below, or from the
// one above to the one below, give or take a few pixels.
static bool loads_step_by_rows(const AccessStrides *strides, const Shape *shape)
{
    uint64_t pitch = shape_pitch(shape), slack = MIN(4 * shape->strides.x, pitch / 4);
    for (size_t i = 0; i < strides->count; i++) {
        uint64_t bytes = strides->items[i].bytes + slack;
        if (bytes >= pitch && bytes <= 2 * (pitch + slack) && bytes % pitch <= 2 * slack) return true;
    }
    return false;
}

// The shape is no guess where the allocation, the launch's numbers and the kernel's steps all say the same.
static bool is_confirmed(const ShapeClues *clues, const Shape *line, const Shape *shape)
{
    const AccessStrides *strides = clues->strides;
    if (!strides->in_bounds || shape->height == 1 || shape_pitch(shape) != shape_line_bytes(shape)) return false;
    if (shape->channels != line->channels && !shape_hints_call(clues->hints, shape->channels, MEANS_CHANNELS) &&
        !access_strides_have(strides, shape->strides.x, 1U << STRIDE_ALONG_X))
        return false;
    int width = shape_clues_side(clues, shape->width, MEANS_WIDTH, MEANS_NOTHING);
    int height = shape_clues_side(clues, shape->height, MEANS_HEIGHT, MEANS_NOTHING);
    bool named = width == POINTS_NAMED && (height == POINTS_NAMED || shape->width == shape->height);
    if (!is_planar(clues->launch)) return named && loads_step_by_rows(strides, shape);
    bool covered = width && height && grid_points(clues->launch, shape) > 2 * POINTS_GRID_AXIS;
    return (named || covered) && access_strides_have(strides, shape_pitch(shape), THREAD_STRIDES);
}

Shape shape_guess(const ShapeClues *clues, bool *assumed)
{
    *assumed = false;
    if (clues->outline->shape.width) return clues->outline->shape;
    Shape line = sure_line(clues->outline, clues->strides);
    ShapeGuess guess = {clues, line, line,
                        shape_hints_count(clues->hints, line.width) ? POINTS_COUNTED_LINE : POINTS_LINE};
    bool pool = clues->outline->pool;
    if (!pool && !shape_of_known_rows(clues, &line, &guess.best)) {
        for (uint32_t channels = line.channels; channels <= (line.channels == 1 ? 4 : line.channels); channels++)
            consider_widths(&guess, channels);
        if (line.channels == 1) consider_deep_pixels(&guess);
    }
    *assumed = !clues->outline->rows.allocated && (pool || !is_confirmed(clues, &line, &guess.best));
    return guess.best;
}

bool shape_guess_needs_strides(const Kernel *kernel, const Outline *outline)
{
    if (outline->shape.width) return false;
    Shape line = sure_line(outline, &(AccessStrides){0});
    if (!outline->pool && shape_elements(&line) >= 4) return true; // two rows of two
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        bool to_buffer = instruction_is_access(at) && (at->space == SPACE_GENERIC || at->space == SPACE_GLOBAL);
        if (to_buffer && access_retypes(outline->scalar, at->type, at->role != ROLE_LOAD)) return true;
    }
    return false;
}
