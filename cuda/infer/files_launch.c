#include "cuda/infer/files_launch.h"

#include "cuda/base/intern.h"
#include "cuda/infer/address_levels.h"
#include "cuda/infer/block_shape.h"
#include "cuda/infer/formats.h"
#include "cuda/ir/kernel_info.h"

enum { MOST_LOOSE_NUMBER = 32, UNKNOWN_BLOCK_THREADS = 256, UNKNOWN_BLOCK_SIDE = 16 };

static const Formula *passed_value(const Formula *part, const void *context)
{
    return part->kind == FORMULA_FIELD ? draft_host_field(context, part->field)->value : part;
}

// With the host's own values; 0 where one is missing.
static uint32_t host_count(const Draft *draft, const Formula *formula)
{
    int64_t value = draft_value(draft, NULL, formula_rewrite(formula, passed_value, draft));
    return value > 0 && value <= LIMIT_SIDE ? (uint32_t)value : 0;
}

// Of the number whose formula this is.
static uint32_t passed_as(const Draft *draft, const Formula *formula)
{
    EACH_FIELD (field, sketch_extents(draft->sketch))
        if (formula && draft->launch.numbers[field] == formula) return host_count(draft, formula_field(field));
    return 0;
}

static Dim3 files_block_at(const Draft *draft, uint32_t width, uint32_t height)
{
    g_autofree Draft *resized = g_memdup2(draft, sizeof *draft);
    resized->launch.size = (Dim3){width, height, 0};
    return files_block(resized);
}

// As in <<<1, n>>>, which no picture is small enough for.
static bool block_follows_size(const Draft *draft)
{
    const GivenLaunch *given = draft->given;
    return given->host && given->host->grid[0] == formula_integer(1) &&
           dim3_volume(files_block_at(draft, given->picture.width, given->picture.height)) > MOST_BLOCK_THREADS;
}

bool files_block_varies(const Draft *draft)
{
    Dim3 size = draft->launch.size;
    return dim3_volume(files_block_at(draft, 2 * size.x, 2 * size.y)) !=
           dim3_volume(files_block_at(draft, size.x, size.y));
}

Dim3 files_outgrown_block(const Draft *draft)
{
    const HostLaunch *host = draft->given->host;
    Dim3 block = files_block_at(draft, LARGE_PICTURE_WIDTH, LARGE_PICTURE_HEIGHT);
    if (dim3_volume(block) <= MOST_BLOCK_THREADS || !host->grid[0] || block_follows_size(draft)) return (Dim3){0};
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (!formula_is_integer(host->grid[axis], NULL)) return (Dim3){0};
    return block;
}

// For a kernel that is passed no height: the rows that the host allocates, if its grid is within a block of them. With
// no allocation in sight, the grid's own.
static uint32_t allocated_rows(const Draft *draft, uint32_t width)
{
    const InferredBuffer *picture = &draft->launch.buffers[draft->picture];
    const Formula *bytes = draft_host_field(draft, picture->pointer)->bytes;
    if (!width || !draft->given->host || !draft->given->host->grid[1] || !draft->launch.block.x) return 0;
    int64_t row = (int64_t)(width * element_size(picture->format.type)) * MAX(picture->format.channels, 1);
    int64_t step = host_count(draft, draft->covers[1].items[0].step),
            blocks = host_count(draft, draft->given->host->grid[1]);
    if (!bytes) return blocks > 1 && blocks * step <= LIMIT_SIDE ? (uint32_t)(blocks * step) : 0;
    int64_t allocated = draft_value(draft, NULL, formula_rewrite(bytes, passed_value, draft));
    return allocated % row == 0 && ABS(allocated / row - blocks * step) < step ? (uint32_t)(allocated / row) : 0;
}

Dim3 files_size(const Draft *draft)
{
    const Formula *const *sides = draft->measures.sides;
    Dim3 size = {passed_as(draft, sides[0]), passed_as(draft, sides[1]), passed_as(draft, sides[2])};
    uint32_t counter = field_set_first(sketch_having(draft->sketch, PURPOSE_COUNT));
    uint32_t count = counter == NO_FIELD ? 0 : host_count(draft, formula_field(counter));
    bool is_flat = sketch_extents(draft->sketch) == sketch_having(draft->sketch, PURPOSE_COUNT);
    if (count && !size.y && (is_flat || size.x))
        size = is_flat ? (Dim3){count, 1, 0} : (Dim3){size.x, count / size.x, size.z};
    if (!size.y && !draft_has_side(draft, 1)) size.y = size.x;
    if (!size.y) size.y = allocated_rows(draft, size.x);
    if (size.x && size.y) return size;
    if (!block_follows_size(draft)) return (Dim3){0};
    return is_flat ? (Dim3){UNKNOWN_BLOCK_THREADS, 1, 0} : (Dim3){UNKNOWN_BLOCK_SIDE, UNKNOWN_BLOCK_SIDE, 0};
}

static bool follows_numbers(const Formula *formula)
{
    for (uint32_t i = 0; i < HOST_MAX_FIELDS; i++)
        if (formula_uses(formula, formula_field(i))) return true;
    return false;
}

// A grid-stride loop serves any size with any grid.
static bool strides_over_grid(const Draft *draft, uint32_t axis)
{
    EACH_LIMIT (limit, &draft->sketch->forms)
        if (polynomial_has(&limit->moving, atom_of_special(SPECIAL_NCTAID_X + axis)) &&
            polynomial_makeup(draft->sketch->forms.atoms, &limit->moving).moves & MOVES_WITH_TURN)
            return true;
    return false;
}

// Whether that side of the host's grid is right for other sizes than its own.
static bool side_follows_size(const Draft *draft, uint32_t axis)
{
    const Formula *side = draft->given->host->grid[axis];
    const AxisCover *cover = draft->covers[axis].items;
    // Beside a side that follows the size, a 1 is meant for any; unless each launch of a loop does only a part.
    const HostLaunch *host = draft->given->host;
    bool is_beside_one = (follows_numbers(host->grid[0]) || follows_numbers(host->grid[1])) &&
                         !(host->repeated && draft->guessed & draft->sketch->indexing);
    bool is_idle =
        side == formula_integer(1) && (is_beside_one || !kernel_reads(draft->given->kernel, SPECIAL_CTAID_X + axis));
    bool is_of_few = axis == 2 && !cover->extent && !sketch_having(draft->sketch, PURPOSE_DEPTH);
    return follows_numbers(side) || is_idle || is_of_few || strides_over_grid(draft, axis);
}

static bool has_pinned_extent(const Draft *draft)
{
    EACH_FIELD (field, sketch_extents(draft->sketch) & ~sketch_having(draft->sketch, PURPOSE_CHANNELS))
        if (draft_host_field(draft, field)->pinned) return true;
    return false;
}

bool files_launch_is_tied(const Draft *draft)
{
    const HostLaunch *host = draft->given->host;
    if (!host) return false;
    for (uint32_t axis = 0; axis < AXIS_COUNT && host->grid[0]; axis++)
        if (!side_follows_size(draft, axis)) return true;
    const KernelSketch *sketch = draft->sketch;
    EACH_FIELD (field, sketch_having(sketch, PURPOSE_OFFSET) | sketch_having(sketch, PURPOSE_UNKNOWN))
        if (!host->fields[field].formula && host_count(draft, formula_field(field)) > MOST_LOOSE_NUMBER) return true;
    return has_pinned_extent(draft) || block_follows_size(draft);
}

Dim3 files_block(const Draft *draft)
{
    const HostLaunch *host = draft->given->host;
    uint32_t sides[AXIS_COUNT];
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t side = host && host->block[axis] ? draft_value(draft, NULL, host->block[axis]) : 0;
        if (side < 1 || side > UINT32_MAX) return (Dim3){0};
        sides[axis] = (uint32_t)side;
    }
    return (Dim3){sides[0], sides[1], sides[2]};
}

// A number that only the grid uses stays as the file has it, which holds only while the size does too.
static bool is_left_behind(const Draft *draft, uint32_t field, uint32_t axis)
{
    uint32_t own = host_count(draft, formula_field(field));
    if (!formula_is_integer(draft->launch.numbers[field], NULL) || own <= MOST_LOOSE_NUMBER) return false;
    EACH_FIELD (extent, sketch_extents(draft->sketch))
        if (host_count(draft, formula_field(extent)) != draft_value(draft, NULL, formula_field(extent))) return true;
    return own != dim3_side(draft->launch.size, axis);
}

bool take_files_grid(Draft *draft, bool at_own_size)
{
    const GivenLaunch *given = draft->given;
    if (!given->host || !given->host->grid[0] || given->has_grid) return false;
    Dim3 own = files_block(draft), block = draft->launch.block;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        const Formula *side = given->host->grid[axis];
        if (!at_own_size && (!side_follows_size(draft, axis) || has_pinned_extent(draft))) return false;
        if (dim3_side(own, axis) != dim3_side(block, axis) && !formula_uses(side, block_side(axis))) return false;
        EACH_FIELD (field, at_own_size ? 0 : ~draft->sketch->forms.read)
            if (formula_uses(side, formula_field(field)) && is_left_behind(draft, field, axis)) return false;
        EACH_FIELD (field, draft->guessed)
            if (formula_uses(side, formula_field(field)) && draft->sketch->purposes[field] > PURPOSE_PAD) return false;
    }
    memcpy(draft->launch.grid, given->host->grid, sizeof draft->launch.grid);
    return true;
}

void take_files_extents(Draft *draft)
{
    EACH_FIELD (field, sketch_extents(draft->sketch)) {
        const HostField *host = draft_host_field(draft, field);
        uint32_t value = host_count(draft, formula_field(field));
        if (value && !host->formula && !draft->given->numbers[field] &&
            value != draft_value(draft, NULL, formula_field(field)))
            draft->launch.numbers[field] = host->value;
    }
}

static int64_t inferred_bytes(const Draft *draft, const InferredBuffer *buffer)
{
    int64_t bytes = (int64_t)element_size(buffer->format.type) * buffer->format.channels;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) bytes *= draft_value(draft, NULL, buffer->size[axis]);
    return bytes;
}

// A kernel that takes no size may have its rows' length compiled in, and then the allocation tells their number.
static bool take_allocated_rows(Draft *draft, const InferredBuffer *buffer, int64_t allocated)
{
    uint32_t *height = &draft->launch.size.y;
    int64_t row = inferred_bytes(draft, buffer) / *height;
    if (!sketch_is_sizeless(draft->sketch) || buffer != &draft->launch.buffers[draft->picture] || *height == 1 ||
        buffer->size[1] != draft->measures.sides[1] || buffer->has_planes || allocated % row ||
        allocated / row > LIMIT_SIDE)
        return false;
    *height = (uint32_t)(allocated / row);
    return true;
}

static bool passes_a_pitch(const Draft *draft)
{
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++)
        if (draft_host_field(draft, draft->launch.buffers[i].pointer)->pitch) return true;
    return false;
}

// The pitch is in the unit that the host passes it in, whichever the kernel takes it for.
static void take_pitch_unit(Draft *draft, uint32_t buffer)
{
    const Formula *passed = draft_host_field(draft, draft->launch.buffers[buffer].pointer)->pitch;
    const Formula *pitch = draft_member(draft, buffer, "pitch");
    EACH_FIELD (field, sketch_having(draft->sketch, PURPOSE_STRIDE)) {
        const Formula **number = &draft->launch.numbers[field], *stride = formula_field(field);
        if (passed && formula_uses(passed, stride) && !draft->given->numbers[field] && formula_uses(*number, pitch))
            *number = formula_divide(pitch, formula_replace(passed, stride, formula_integer(1)));
    }
}

// As when the width lacks its sizeof, or has changed places with the height.
static void take_too_few_pitched(Draft *draft, uint32_t index, bool at_own_size)
{
    InferredBuffer *buffer = &draft->launch.buffers[index];
    const HostField *host = draft_host_field(draft, buffer->pointer);
    if (!host->row_bytes || !host->rows || buffer->has_planes || draft_value(draft, NULL, buffer->size[2]) != 1) return;
    if (!at_own_size && (!follows_numbers(host->row_bytes) || !follows_numbers(host->rows) || has_pinned_extent(draft)))
        return;
    const Formula *width = formula_divide(host->row_bytes, formula_integer(inferred_pixel_step(buffer)));
    int64_t columns = draft_value(draft, NULL, width), rows = draft_value(draft, NULL, host->rows);
    if (columns < 1 || rows < 1 ||
        (columns >= draft_value(draft, NULL, buffer->size[0]) && rows >= draft_value(draft, NULL, buffer->size[1])))
        return;
    buffer->size[0] = width;
    buffer->size[1] = host->rows;
    draft->allocated |= 1U << index;
    draft->launch.premises.misallocated |= 1U << index;
}

// The rows are padded even if the kernel is not told so.
static void take_pitched_allocation(Draft *draft, InferredBuffer *buffer, bool at_own_size)
{
    const HostField *host = draft_host_field(draft, buffer->pointer);
    if (!draft->given->host->copies_rows || !host->row_bytes || !host->rows || passes_a_pitch(draft)) return;
    int64_t row = draft_value(draft, NULL, host->row_bytes), pixel = inferred_pixel_step(buffer);
    if (at_own_size && sketch_is_sizeless(draft->sketch) && !buffer->has_planes && row > 0 && row % pixel == 0) {
        buffer->size[0] = formula_integer(row / pixel);
        buffer->size[1] = host->rows;
        buffer->size[2] = formula_integer(1);
    }
    buffer->is_padded = draft_value(draft, NULL, buffer->size[0]) * pixel == row;
}

// One that the kernel never reads has no purpose there, so its value is only a filler.
static bool uses_made_up_side(const Draft *draft, const Formula *formula)
{
    EACH_FIELD (field, draft->guessed & ~draft->sketch->forms.read)
        if (formula_uses(formula, formula_field(field))) return true;
    return false;
}

void take_files_allocations(Draft *draft, bool at_own_size)
{
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++) {
        InferredBuffer *buffer = &draft->launch.buffers[i];
        const HostField *host = draft_host_field(draft, buffer->pointer);
        if (buffer->is_padded) take_pitch_unit(draft, i);
        if (draft->given->buffers[i].has_size || draft->given->keeps_size) continue;
        if (buffer->is_padded) {
            take_too_few_pitched(draft, i, at_own_size);
            continue;
        }
        if (host->pitched) take_pitched_allocation(draft, buffer, at_own_size);
        if (!host->bytes || host->pitched || uses_made_up_side(draft, host->bytes)) continue;
        if (!at_own_size && !buffer->is_table && (!follows_numbers(host->bytes) || has_pinned_extent(draft))) continue;
        int64_t allocated = draft_value(draft, NULL, host->bytes), inferred = inferred_bytes(draft, buffer);
        int64_t pixel = (int64_t)element_size(buffer->format.type) * buffer->format.channels;
        // For a kernel that takes no size, nothing else tells how much its threads are meant to fill.
        bool is_to_fill = at_own_size && sketch_is_sizeless(draft->sketch) && i == BUFFER_OUT &&
                          pointer_makeup(&draft->sketch->forms, buffer->pointer).moves & MOVES_WITH_ANY_THREAD;
        if (is_to_fill && allocated > inferred && !channels_are_settled(draft, i)) {
            buffer->format.channels = 1;
            pixel = element_size(buffer->format.type);
        }
        // Room for several pictures is a slip in the allocation, and no margin that an overrun at the edge may use.
        bool may_overrun = draft->overrun >> i & 1 && (allocated < 2 * inferred || draft->ill_fitting >> i & 1);
        bool helps =
            allocated > inferred &&
            (is_to_fill || may_overrun || (buffer->is_table && !draft->given->kernel->fields[buffer->pointer].stored));
        if (allocated < pixel || !inferred || (allocated >= inferred && !helps)) continue;
        if (at_own_size && take_allocated_rows(draft, buffer, allocated)) continue;
        buffer->size[0] = formula_divide(host->bytes, formula_integer(pixel));
        buffer->size[1] = buffer->size[2] = formula_integer(1);
        buffer->has_planes = false;
        draft->allocated |= 1U << i;
        if (allocated < inferred && allocated * element_size(buffer->format.type) == inferred)
            draft->launch.premises.misallocated |= 1U << i;
    }
}

const char *files_host_pointer(const Draft *draft)
{
    const Kernel *kernel = draft->given->kernel;
    for (uint32_t i = 0; i < kernel->field_count; i++)
        if (draft_host_field(draft, i)->on_host && (kernel->fields[i].loaded || kernel->fields[i].stored))
            return intern_text(kernel->fields[i].name);
    return NULL;
}

bool files_condition_holds(const Draft *draft)
{
    const Formula *condition = draft->given->host ? draft->given->host->condition : NULL;
    return !condition ||
           !draft_value(draft, NULL, formula_apply(ARITHMETIC_EQUAL, condition, formula_integer(0), NULL));
}
