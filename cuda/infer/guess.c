// Every way to cut a buffer into rows that some clue suggests is scored by all the clues, and the best one wins.
#include "cuda/infer/shape_hints.h"

// clang-format off
enum {
    POINTS_NAMED = 10,         // a side is an argument whose name says so
    POINTS_ARGUMENT = 6,       // or any other argument
    POINTS_CONSTANT = 2,       // or a constant in the code, or an argument that is named for the other side
    POINTS_SURE_STEP = 24,     // in a launch with no fault, threads step by rows as wide as an argument
    POINTS_STEP = 7,           // otherwise threads step by such rows, which may itself be the mistake
    POINTS_LOOP_STEP = 3,      // loops or blocks do
    POINTS_GRID_AXIS = 2,      // a 2D grid just covers a side
    POINTS_GRID_ALONE = 8,     // at least, where it just covers both
    POINTS_NAMED_CHANNELS = 6,
    POINTS_EXTRA_CHANNELS = -1, // more than the pointer's type or an argument says
    POINTS_SPLIT_ARGUMENT = -8, // and the undivided row is an argument
    POINTS_COUNTED_LINE = 13,  // one line, as long as an argument
    POINTS_LINE = 6,           // one line, for want of anything better
    WIDEST_PIXEL = 16,         // elements; a thread's step along x that is no longer is not taken for a row
};
// clang-format on

typedef struct {
    const Launch *launch;
    const Numbers *numbers;
    const Habits *habits;
    Shape line; // the buffer as one line, with the type and channels that are sure
    Shape best;
    int points;
} Guess;

static Shape make_shape(ElementType type, uint32_t channels, uint64_t width, uint64_t height)
{
    return shape_packed(type, LAYOUT_ROWS, (uint32_t)width, (uint32_t)height, channels);
}

// Elements must be no wider than what threads store, or two that each store a part would seem to contest it.
static Shape sure_line(const Outline *outline, const Habits *habits)
{
    PtxType declared = outline->scalar, seen = habits->item;
    uint32_t declared_size = ptx_types[declared].size, seen_size = ptx_types[seen].size;
    bool bytes_of_floats = declared_size == 1 && (seen == TYPE_F32 || seen == TYPE_F64);
    bool retyped = seen != TYPE_NONE &&
                   (declared == TYPE_NONE || bytes_of_floats || (habits->stored && seen_size < declared_size));
    PtxType scalar = retyped ? seen : declared;
    uint32_t size = ptx_types[scalar].size, channels = retyped ? 1 : MAX(outline->count, 1);
    ElementType type = ELEMENT_U8;
    if (!element_type_of(scalar, &type) && size > 1) { // 64-bit integers and pairs of halves
        type = size == 2 ? ELEMENT_U16 : ELEMENT_U32;
        channels *= size / element_size(type);
    }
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

static int side_points(const Guess *guess, uint64_t side, Meaning named, Meaning other)
{
    int points = 0;
    for (size_t i = 0; i < guess->numbers->count; i++) {
        ClueNumber number = guess->numbers->items[i];
        if (number.value != side || number.meaning == MEANS_CHANNELS) continue;
        bool weak = !number.argument || number.meaning == other;
        points = MAX(points, number.meaning == named ? POINTS_NAMED : weak ? POINTS_CONSTANT : POINTS_ARGUMENT);
    }
    return points;
}

static bool has_argument(const Numbers *numbers, uint64_t value, bool channels)
{
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i].argument && numbers->items[i].value == value &&
            (numbers->items[i].meaning == MEANS_CHANNELS) == channels)
            return true;
    return false;
}

static int step_points(const Guess *guess, const Shape *shape)
{
    const Habits *habits = guess->habits;
    bool is_argument = has_argument(guess->numbers, shape->width, false);
    int points = 0;
    for (size_t i = 0; i < habits->step_count; i++) {
        StepKind kind = habits->steps[i].kind;
        bool within_pixel = shape_pitch(shape) <= (uint64_t)WIDEST_PIXEL * element_size(shape->type) && !is_argument;
        if (habits->steps[i].bytes != shape_pitch(shape) || (kind != STEP_ALONG_Y && within_pixel)) continue;
        bool sure = habits->trusted && is_argument && (kind == STEP_ALONG_Y || shape->width > 4); // not just a pixel
        if (kind == STEP_IN_LOOP_OR_GRID)
            points = MAX(points, is_argument ? POINTS_LOOP_STEP : 0);
        else
            points = MAX(points, sure ? POINTS_SURE_STEP : POINTS_STEP);
    }
    return points;
}

static int grid_points(const Launch *launch, const Shape *shape)
{
    if (launch->grid.y == 1 && launch->block.y == 1) return 0;
    bool across = divide_up(shape->width, launch->block.x) == launch->grid.x;
    bool down = divide_up(shape->height, launch->block.y) == launch->grid.y;
    return POINTS_GRID_AXIS * (across + down) + (across && down);
}

static int channel_points(const Guess *guess, uint64_t width, uint32_t channels)
{
    if (has_argument(guess->numbers, channels, true)) return POINTS_NAMED_CHANNELS;
    bool is_width = side_points(guess, width, MEANS_WIDTH, MEANS_HEIGHT) == POINTS_NAMED;
    return !is_width && has_argument(guess->numbers, width * channels, false) ? POINTS_SPLIT_ARGUMENT
                                                                              : POINTS_EXTRA_CHANNELS;
}

static void consider(Guess *guess, uint64_t width, uint32_t channels)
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
                 step_points(guess, &shape) + fit;
    if (fit > 2 * POINTS_GRID_AXIS) points = MAX(points, POINTS_GRID_ALONE);
    if (channels != guess->line.channels) points += channel_points(guess, width, channels);
    if (points > guess->points) guess->best = shape, guess->points = points;
}

static void consider_widths(Guess *guess, uint32_t channels)
{
    uint64_t pixels = shape_elements(&guess->line) / channels;
    for (size_t i = 0; i < guess->numbers->count; i++) {
        consider(guess, guess->numbers->items[i].value, channels);
        consider(guess, pixels / guess->numbers->items[i].value, channels);
    }
    for (size_t i = 0; i < guess->habits->step_count; i++)
        consider(guess, guess->habits->steps[i].bytes / element_size(guess->line.type) / channels, channels);
    const Launch *launch = guess->launch;
    for (uint32_t spare = 0; spare < launch->block.x; spare++)
        consider(guess, (uint64_t)launch->grid.x * launch->block.x - spare, channels);
}

static uint64_t named(const Numbers *numbers, Meaning meaning, size_t *from)
{
    while (*from < numbers->count)
        if (numbers->items[(*from)++].meaning == meaning) return numbers->items[*from - 1].value;
    return 0;
}

// Rows that the program has padded itself: arguments name a width, a height, and a pitch that makes up the size.
static bool find_padding(Guess *guess, uint64_t size)
{
    size_t from[3] = {0};
    uint64_t width = named(guess->numbers, MEANS_WIDTH, &from[0]),
             height = named(guess->numbers, MEANS_HEIGHT, &from[1]);
    uint64_t channels = guess->line.channels, extra = named(guess->numbers, MEANS_CHANNELS, &from[2]);
    if (channels == 1 && extra && extra <= 4) channels = extra;
    if (!width || !height || width > LIMIT_SIDE || height > LIMIT_SIDE || size % height) return false;
    Shape shape = make_shape(guess->line.type, (uint32_t)channels, width, height);
    uint64_t pitch = size / height, element = element_size(shape.type), given;
    if (pitch <= shape_pitch(&shape) || pitch % element ||
        (extra == 0 && pitch % shape_pitch(&shape) == 0 && pitch / shape_pitch(&shape) <= 4))
        return false;
    for (size_t next = 0; (given = named(guess->numbers, MEANS_PITCH, &next));) {
        if (given != pitch && given * element != pitch && given * element * channels != pitch) continue;
        guess->best = shape;
        shape_lay_out(&guess->best, pitch);
        return true;
    }
    return false;
}

// The rows are known, but a pointer to bytes or floats does not say how many make a pixel.
static Shape divide_rows(const Guess *guess, Rows rows)
{
    Shape shape = guess->line;
    for (uint32_t channels = 2; channels <= 4 && shape.channels == 1; channels++)
        if (shape.width % channels == 0 && !has_argument(guess->numbers, shape.width, false) &&
            side_points(guess, shape.width / channels, MEANS_WIDTH, MEANS_HEIGHT) == POINTS_NAMED)
            shape.width /= channels, shape.channels = channels;
    shape_lay_out(&shape, rows.pitch);
    return shape;
}

Shape shape_guess(const Launch *launch, const Outline *outline, const Numbers *numbers, const Habits *habits,
                  bool *assumed)
{
    Shape line = sure_line(outline, habits);
    bool counted = has_argument(numbers, line.width, false);
    Guess guess = {launch, numbers, habits, line, line, counted ? POINTS_COUNTED_LINE : POINTS_LINE};
    *assumed = !outline->rows.allocated;
    if (outline->rows.pitch) return divide_rows(&guess, outline->rows);
    if (outline->pool || find_padding(&guess, outline->size)) return guess.best;
    for (uint32_t channels = line.channels; channels <= (line.channels == 1 ? 4 : line.channels); channels++)
        consider_widths(&guess, channels);
    return guess.best;
}

// Whether arguments or constants account for this many: alone, or as a width and a height with up to 4 channels.
static bool is_accounted_for(const Numbers *numbers, uint64_t count, bool with_channels)
{
    for (size_t i = 0; i < numbers->count; i++) {
        const ClueNumber *a = &numbers->items[i];
        if (a->value == count && a->meaning != MEANS_PITCH) return true;
        for (size_t k = i; k < numbers->count && count % a->value == 0; k++) {
            const ClueNumber *b = &numbers->items[k];
            uint64_t rest = count / a->value;
            // Small constants are everywhere, and would account for anything.
            if (a->argument != b->argument || (!a->argument && (MIN(a->value, b->value) <= WIDEST_PIXEL))) continue;
            if (rest == b->value || (with_channels && rest % b->value == 0 && rest / b->value <= 4)) return true;
        }
    }
    return false;
}

Shortfall shape_shortfall(const Launch *launch, const Outline *outline, const Shape *shape)
{
    Numbers numbers;
    numbers_collect(launch, true, &numbers);
    uint32_t bytes =
        outline->scalar == TYPE_NONE ? element_size(shape->type) : ptx_types[outline->scalar].size * outline->count;
    if (outline->pool || outline->rows.pitch || !bytes) return (Shortfall){0};
    uint64_t held = outline->size / bytes;
    if (outline->size % bytes == 0 && is_accounted_for(&numbers, held, true)) return (Shortfall){0};
    if (bytes > 1 && (is_accounted_for(&numbers, outline->size, true) || outline->size == launch_threads(launch)))
        return (Shortfall){outline->size, bytes};

    // Otherwise only plain names are believed, and only of a buffer that no shape fits.
    size_t from[3] = {0};
    uint64_t width = named(&numbers, MEANS_WIDTH, &from[0]), height = named(&numbers, MEANS_HEIGHT, &from[1]);
    uint64_t wanted =
        width && height ? MIN(width, LIMIT_SIDE) * MIN(height, LIMIT_SIDE) : named(&numbers, MEANS_COUNT, &from[2]);
    bool near = wanted > held && wanted <= 4 * held; // a filter or a table is meant to be small
    return shape->height == 1 && near && wanted <= launch_threads(launch) ? (Shortfall){wanted, bytes} : (Shortfall){0};
}

static bool access_retypes(PtxType declared, PtxType seen, bool stored)
{
    uint32_t declared_size = ptx_types[declared].size;
    bool bytes_of_floats = declared_size == 1 && (seen == TYPE_F32 || seen == TYPE_F64);
    return seen != TYPE_NONE &&
           (declared == TYPE_NONE || bytes_of_floats || (stored && ptx_types[seen].size < declared_size));
}

bool shape_guess_needs_strides(const Kernel *kernel, const Outline *outline)
{
    Shape line = sure_line(outline, &(Habits){0});
    if (!outline->rows.pitch && !outline->pool && shape_elements(&line) >= 4) return true; // two rows of two
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        bool to_buffer = instruction_is_access(at) && (at->space == SPACE_GENERIC || at->space == SPACE_GLOBAL);
        if (to_buffer && access_retypes(outline->scalar, at->type, at->role != ROLE_LOAD)) return true;
    }
    return false;
}
