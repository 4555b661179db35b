// Every way to cut a buffer into rows that some hint suggests is scored by all the hints, and the best one wins.
#include "cuda/infer/shape_guess.h"

#include "cuda/infer/pointee.h"

// clang-format off
enum {
    POINTS_NAMED = 10,          // a side is an argument whose name says so
    POINTS_ARGUMENT = 6,        // or any other argument
    POINTS_CONSTANT = 2,        // or a constant in the code, or an argument that is named for the other side
    POINTS_SURE_STRIDE = 24,    // in a launch with no fault, threads step by rows as wide as an argument
    POINTS_STRIDE = 7,          // otherwise threads step by such rows, which may itself be the mistake
    POINTS_LOOP_STRIDE = 3,     // loops or blocks do
    POINTS_GRID_AXIS = 2,       // a 2D grid just covers a side
    POINTS_GRID_ALONE = 8,      // at least, where it just covers both
    POINTS_NAMED_CHANNELS = 6,
    POINTS_EXTRA_CHANNELS = -1, // more than the pointer's type or an argument says
    POINTS_SPLIT_ARGUMENT = -8, // and the undivided row is an argument
    POINTS_COUNTED_LINE = 13,   // one line, as long as an argument
    POINTS_LINE = 6,            // one line, for want of anything better
};
// clang-format on

typedef struct {
    const Launch *launch;
    const ShapeHints *hints;
    const AccessStrides *strides;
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

static int side_points(const ShapeGuess *guess, uint64_t side, Meaning named, Meaning other)
{
    int points = 0;
    for (size_t i = 0; i < guess->hints->count; i++) {
        ShapeHint hint = guess->hints->items[i];
        if (hint.value != side || hint.meaning == MEANS_CHANNELS) continue;
        bool weak = !hint.argument || hint.meaning == other;
        points = MAX(points, hint.meaning == named ? POINTS_NAMED : weak ? POINTS_CONSTANT : POINTS_ARGUMENT);
    }
    return points;
}

static bool has_argument(const ShapeHints *hints, uint64_t value, bool channels)
{
    for (size_t i = 0; i < hints->count; i++)
        if (hints->items[i].argument && hints->items[i].value == value &&
            (hints->items[i].meaning == MEANS_CHANNELS) == channels)
            return true;
    return false;
}

static int stride_points(const ShapeGuess *guess, const Shape *shape)
{
    const AccessStrides *strides = guess->strides;
    bool is_argument = has_argument(guess->hints, shape->width, false);
    int points = 0;
    for (size_t i = 0; i < strides->count; i++) {
        StrideKind kind = strides->items[i].kind;
        bool within_pixel = shape_pitch(shape) <= (uint64_t)WIDEST_PIXEL * element_size(shape->type) && !is_argument;
        if (strides->items[i].bytes != shape_pitch(shape) || (kind != STRIDE_ALONG_Y && within_pixel)) continue;
        bool sure = strides->trusted && is_argument && (kind == STRIDE_ALONG_Y || shape->width > 4); // not just a pixel
        if (kind == STRIDE_IN_LOOP_OR_GRID)
            points = MAX(points, is_argument ? POINTS_LOOP_STRIDE : 0);
        else
            points = MAX(points, sure ? POINTS_SURE_STRIDE : POINTS_STRIDE);
    }
    return points;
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

static int channel_points(const ShapeGuess *guess, uint64_t width, uint32_t channels)
{
    if (has_argument(guess->hints, channels, true)) return POINTS_NAMED_CHANNELS;
    bool is_width = side_points(guess, width, MEANS_WIDTH, MEANS_HEIGHT) == POINTS_NAMED;
    return !is_width && has_argument(guess->hints, width * channels, false) ? POINTS_SPLIT_ARGUMENT
                                                                            : POINTS_EXTRA_CHANNELS;
}

static void consider(ShapeGuess *guess, uint64_t width, uint32_t channels)
{
    uint64_t elements = shape_elements(&guess->line);
    if (width < 2 || width > LIMIT_SIDE || elements % (width * channels)) return;
    uint64_t height = elements / width / channels;
    if (height < 2 || height > LIMIT_SIDE) return;
    Shape shape = make_shape(guess->line.type, channels, width, height);
    bool square = width == height; // then one argument serves for both, whatever its name
    int fit = grid_points(guess->launch, &shape);
    int points = side_points(guess, width, MEANS_WIDTH, square ? MEANS_CHANNELS : MEANS_HEIGHT) +
                 side_points(guess, height, MEANS_HEIGHT, square ? MEANS_CHANNELS : MEANS_WIDTH) +
                 stride_points(guess, &shape) + fit;
    if (fit > 2 * POINTS_GRID_AXIS) points = MAX(points, POINTS_GRID_ALONE);
    if (channels != guess->line.channels) points += channel_points(guess, width, channels);
    if (points <= guess->points) return;
    guess->best = shape;
    guess->points = points;
}

static void consider_widths(ShapeGuess *guess, uint32_t channels)
{
    uint64_t pixels = shape_elements(&guess->line) / channels;
    for (size_t i = 0; i < guess->hints->count; i++) {
        consider(guess, guess->hints->items[i].value, channels);
        consider(guess, pixels / guess->hints->items[i].value, channels);
    }
    for (size_t i = 0; i < guess->strides->count; i++)
        consider(guess, guess->strides->items[i].bytes / element_size(guess->line.type) / channels, channels);
    const Launch *launch = guess->launch;
    for (uint32_t spare = 0; is_planar(launch) && spare < launch->block.x; spare++)
        consider(guess, (uint64_t)launch->grid.x * launch->block.x - spare, channels);
}

// Whether an argument that is named for a row stride gives `pitch`, in bytes, elements or pixels.
static bool has_row_stride(const ShapeHints *hints, const Shape *shape, uint64_t pitch)
{
    uint64_t element = element_size(shape->type), pixel = element * shape->channels;
    for (const ShapeHint *hint = hints->items; hint < hints->items + hints->count; hint++)
        if (hint->meaning == MEANS_PITCH &&
            (hint->value == pitch || hint->value * element == pitch || hint->value * pixel == pitch))
            return true;
    return false;
}

// Rows that the program has padded itself: arguments name a width, a height, and a pitch that makes up the size.
static bool find_padding(ShapeGuess *guess, uint64_t size)
{
    uint64_t width = shape_hints_named(guess->hints, MEANS_WIDTH),
             height = shape_hints_named(guess->hints, MEANS_HEIGHT);
    uint64_t channels = guess->line.channels, extra = shape_hints_named(guess->hints, MEANS_CHANNELS);
    if (channels == 1 && extra && extra <= 4) channels = extra;
    if (!width || !height || width > LIMIT_SIDE || height > LIMIT_SIDE || size % height) return false;
    Shape shape = make_shape(guess->line.type, (uint32_t)channels, width, height);
    uint64_t pitch = size / height, element = element_size(shape.type);
    if (pitch <= shape_pitch(&shape) || pitch % element ||
        (extra == 0 && pitch % shape_pitch(&shape) == 0 && pitch / shape_pitch(&shape) <= 4))
        return false;
    if (!has_row_stride(guess->hints, &shape, pitch)) return false;
    guess->best = shape;
    shape_lay_out(&guess->best, pitch);
    return true;
}

// The rows are known, but a pointer to bytes or floats does not say how many make a pixel.
static Shape divide_rows(const ShapeGuess *guess, Rows rows)
{
    Shape shape = guess->line;
    for (uint32_t channels = 2; channels <= 4 && shape.channels == 1; channels++) {
        if (shape.width % channels || has_argument(guess->hints, shape.width, false) ||
            side_points(guess, shape.width / channels, MEANS_WIDTH, MEANS_HEIGHT) != POINTS_NAMED)
            continue;
        shape.width /= channels;
        shape.channels = channels;
    }
    shape_lay_out(&shape, rows.pitch);
    return shape;
}

Shape shape_guess(const Launch *launch, const Outline *outline, const ShapeHints *hints, const AccessStrides *strides,
                  bool *assumed)
{
    Shape line = sure_line(outline, strides);
    bool counted = has_argument(hints, line.width, false);
    ShapeGuess guess = {launch, hints, strides, line, line, counted ? POINTS_COUNTED_LINE : POINTS_LINE};
    *assumed = !outline->rows.allocated;
    if (outline->rows.pitch) return divide_rows(&guess, outline->rows);
    if (outline->pool || find_padding(&guess, outline->size)) return guess.best;
    for (uint32_t channels = line.channels; channels <= (line.channels == 1 ? 4 : line.channels); channels++)
        consider_widths(&guess, channels);
    return guess.best;
}

bool shape_guess_needs_strides(const Kernel *kernel, const Outline *outline)
{
    Shape line = sure_line(outline, &(AccessStrides){0});
    if (!outline->rows.pitch && !outline->pool && shape_elements(&line) >= 4) return true; // two rows of two
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        bool to_buffer = instruction_is_access(at) && (at->space == SPACE_GENERIC || at->space == SPACE_GLOBAL);
        if (to_buffer && access_retypes(outline->scalar, at->type, at->role != ROLE_LOAD)) return true;
    }
    return false;
}
