// The pattern's indexes are paired into axes. Each loop then extends an axis, becomes one, or counts as a reach for
// neighbours. With the axes sorted by their step, the first runs along a line and the second across the lines, unless
// the two are only the digits of one flat index.
#include "cuda/diagnose/walk.h"

#include <stdlib.h>

#include "cuda/base/arithmetic.h"
#include "cuda/diagnose/pairing.h"

enum { WIDEST_PIXEL = 32 };

static LineFrame frame_of(const Shape *shape)
{
    bool columns = shape->layout == LAYOUT_COLS;
    int64_t element = element_size(shape->type);
    return (LineFrame){.element = element,
                       .pixel = element * (shape->layout == LAYOUT_ROWS ? shape->channels : 1),
                       .length = columns ? shape->height : shape->width,
                       .lines = columns ? shape->width : shape->height,
                       .line_bytes = (int64_t)shape_line_bytes(shape),
                       .pitch = (int64_t)shape_pitch(shape),
                       .plane = (int64_t)shape_pitch(shape) * (columns ? shape->width : shape->height),
                       .bytes = (int64_t)shape_bytes(shape),
                       .columns = columns};
}

const char *walk_axis_name(const WalkAxis *axis, const Launch *launch)
{
    if (axis->thread == NO_INDEX) return axis->block == NO_INDEX ? NULL : index_names[axis->block];
    bool global = axis->block == axis->thread + BLOCK_X || launch_extents(launch).of[axis->thread + BLOCK_X] == 1;
    return global ? index_letters[axis->thread] : index_names[axis->thread];
}

const WalkAxis *walk_torn_axis(const Walk *walk)
{
    for (const WalkAxis *axis = walk->axes; axis < walk->axes + walk->axis_count; axis++)
        if (axis->torn) return axis;
    return NULL;
}

int64_t walk_block_positions(const Walk *walk, const WalkAxis *axis)
{
    g_assert(axis->block != NO_INDEX);
    return llabs(walk->pattern->steps[axis->block] / axis->unit);
}

bool walk_axis_is_about(const WalkAxis *axis, int64_t wanted)
{
    return llabs(axis->taken - wanted) <= 2 ||
           llabs(axis->count - wanted) <= MAX(axis->block == NO_INDEX ? wanted / 2 : axis->per_block, 2);
}

static void add_loop_axis(Walk *walk, int64_t unit, int64_t count)
{
    walk->axes[walk->axis_count++] = (WalkAxis){NO_INDEX, NO_INDEX, unit, count, count, count, count, false, false};
}

static bool is_long(const Walk *walk, int64_t count)
{
    return count > 2 * (int64_t)PICTURE_MAX_CHANNELS && 2 * count >= line_frame_shorter_side(&walk->frame);
}

// Whether a loop is part of an axis: it fills the gap between threads, or carries them on by a block or a grid.
static bool axis_takes_loop(Walk *walk, WalkAxis *axis, const AccessLoop *loop, Coordinates extents)
{
    int64_t unit = llabs(axis->unit);
    if (loop->step * loop->count == unit && !is_long(walk, loop->count)) {
        axis->unit /= loop->count;
        axis->count *= loop->count;
        axis->taken *= loop->count;
        axis->per_thread *= loop->count;
        axis->per_block *= loop->count;
        return true;
    }
    if (axis->thread != NO_INDEX && loop->step == unit * axis->per_thread * extents.of[axis->thread]) {
        walk->sweeps |= axis->block == NO_INDEX;
        axis->strided |= axis->block == NO_INDEX;
        return true;
    }
    axis->strided |= loop->step == unit * axis->count;
    return loop->step == unit * axis->count;
}

// A run as long as a line is a loop along it.
static void place_run(Walk *walk)
{
    const LineFrame *frame = &walk->frame;
    bool whole_line = walk->run >= frame->line_bytes && walk->run > frame->pixel && frame->lines > 1;
    bool long_run = walk->run > WIDEST_PIXEL && walk->run >= line_frame_shorter_side(frame) * frame->element;
    if (walk->axis_count >= 2 || !(whole_line || long_run)) return;
    int64_t unit = walk->run % (frame->length * frame->element) ? frame->pixel : walk->run / frame->length;
    if (unit > WIDEST_PIXEL || walk->run % unit) unit = frame->element;
    add_loop_axis(walk, unit, walk->run / unit);
    walk->run = unit;
    walk->sweeps = true;
}

static void place_loops(Walk *walk, const Launch *launch)
{
    const AccessPattern *pattern = walk->pattern;
    const LineFrame *frame = &walk->frame;
    uint32_t launched = walk->axis_count;
    place_run(walk);
    for (const AccessLoop *loop = pattern->loops; loop < pattern->loops + pattern->loop_count; loop++) {
        bool taken = loop->step == frame->plane;
        bool between_threads = false; // it steps as an axis does, so it visits other threads' places
        for (uint32_t i = 0; i < launched; i++) between_threads |= loop->step == llabs(walk->axes[i].unit);
        for (uint32_t i = 0; i < launched && !taken && !between_threads; i++)
            taken = axis_takes_loop(walk, &walk->axes[i], loop, launch_extents(launch));
        if (taken) continue;
        bool fits =
            loop->count <= 2 * frame->bytes / frame->element / line_frame_shorter_side(frame) || frame->lines == 1;
        if (walk->axis_count < 2 && fits && (is_long(walk, loop->count) || loop->count == frame->lines)) {
            add_loop_axis(walk, loop->step, loop->count);
            walk->sweeps = true;
        } else {
            walk->spreads = true;
        }
    }
}

static int by_unit(const void *left, const void *right)
{
    const WalkAxis *a = left, *b = right;
    if (llabs(a->unit) != llabs(b->unit)) return llabs(a->unit) < llabs(b->unit) ? -1 : 1;
    return (int)(a->thread * INDEX_COUNT + a->block) - (int)(b->thread * INDEX_COUNT + b->block);
}

// An index that picks the channel belongs to the pixel.
static void absorb_channel_axis(Walk *walk)
{
    const WalkAxis *first = &walk->axes[0];
    if (walk->axis_count < 2 || first->count > PICTURE_MAX_CHANNELS || first->unit != walk->frame.element ||
        walk->frame.pixel == walk->frame.element)
        return;
    walk->run = first->unit * first->count;
    walk->axis_count--;
    for (uint32_t i = 0; i < walk->axis_count; i++) walk->axes[i] = walk->axes[i + 1];
}

static WalkForm form_of(const Walk *walk)
{
    const LineFrame *frame = &walk->frame;
    const WalkAxis *along = &walk->along, *across = &walk->across;
    if (walk->axis_count < 2 || frame->bytes == frame->pitch) return walk->axis_count ? FORM_FLAT : FORM_IRREGULAR;
    int64_t stride = llabs(across->unit), span = llabs(along->unit) * along->count;
    if (stride == frame->pitch || walk->pattern->fold.modulus) return FORM_LINES;
    bool crossed = across->thread != NO_INDEX && across->block != NO_INDEX && across->block != across->thread + BLOCK_X;
    bool one_a_line = walk_axis_is_about(across, frame->lines) || walk_axis_is_about(across, frame->length) ||
                      (4 * llabs(across->count - frame->lines) < frame->lines &&
                       4 * llabs(along->count - frame->length) < frame->length);
    // Indexes that are only the digits of one number; or that number, and a plane.
    if (stride == span && (crossed || !one_a_line)) return FORM_FLAT;
    if (stride % frame->pitch == 0 && span >= 2 * frame->line_bytes && 2 * span > stride && !one_a_line)
        return FORM_FLAT;
    return FORM_LINES;
}

Walk walk_of(const AccessPattern *pattern, const Launch *launch)
{
    const Buffer *buffer = &launch->buffers[pattern->buffer];
    Walk walk = {.pattern = pattern, .buffer = buffer, .frame = frame_of(&buffer->shape), .run = pattern->run};
    const IndexFold *fold = &pattern->fold;
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++)
        if (llabs(pattern->steps[index]) > INT32_MAX) return walk;
    if (pattern->fit == FIT_NONE) {
        // A resize picks its column from one threadIdx and its line from the other.
        int64_t coarse = MAX(pattern->grains[THREAD_X], pattern->grains[THREAD_Y]);
        int64_t fine = MIN(pattern->grains[THREAD_X], pattern->grains[THREAD_Y]);
        if (fine && fine <= WIDEST_PIXEL && coarse > 2 * (int64_t)PICTURE_MAX_CHANNELS * fine) {
            walk.stride = coarse;
            walk.along.unit = fine;
        }
        return walk;
    }
    if (fold->modulus) {
        add_loop_axis(&walk, fold->low, fold->modulus);
        add_loop_axis(&walk, fold->high, (int64_t)divide_up(launch_threads(launch), (uint64_t)fold->divisor));
        for (uint32_t i = 0; i < 2; i++) walk.axes[i].per_block = walk.axes[i].per_thread = 1;
    } else {
        pairing_make_axes(&walk, launch);
    }
    qsort(walk.axes, walk.axis_count, sizeof(WalkAxis), by_unit);
    absorb_channel_axis(&walk);
    place_loops(&walk, launch);
    qsort(walk.axes, walk.axis_count, sizeof(WalkAxis), by_unit);
    walk.along = walk.axes[0];
    walk.across = walk.axes[1];
    walk.form = form_of(&walk);
    if (walk.form == FORM_LINES) {
        walk.stride = llabs(walk.across.unit);
        if (walk.along.strided) walk.along.count = walk.along.taken = walk_reach(&walk, launch, &walk.along);
        if (walk.across.strided) walk.across.count = walk.across.taken = walk_reach(&walk, launch, &walk.across);
    }
    walk.spreads |= pattern->scattered || walk.run > llabs(walk.along.unit);
    return walk;
}

static bool steps_by_plane(const Walk *walk, int64_t step)
{
    return llabs(step) == walk->frame.plane || llabs(step) == (int64_t)walk->buffer->shape.strides.z;
}

bool walk_is_readable(const Walk *walk)
{
    const AccessPattern *pattern = walk->pattern;
    const LineFrame *frame = &walk->frame;
    if (shape_is_picture(&walk->buffer->shape)) return true;
    if (walk->form == FORM_IRREGULAR) return pattern->load;
    bool by_lines = walk->form == FORM_LINES, through_planes = frame->plane == frame->bytes;
    if (by_lines && frame->pixel > PICTURE_MAX_CHANNELS * frame->element && walk->along.unit % frame->pixel)
        return false;
    for (const WalkAxis *axis = walk->axes + 1 + by_lines; axis < walk->axes + walk->axis_count; axis++) {
        bool next_digit = !by_lines && axis->unit == axis[-1].unit * axis[-1].count;
        if (!next_digit && !steps_by_plane(walk, axis->unit)) return false;
        through_planes = true;
    }
    for (const AccessLoop *loop = pattern->loops; loop < pattern->loops + pattern->loop_count; loop++) {
        if (loop->step > 2 * MAX(frame->pitch, walk->stride) && loop->step % frame->plane) return false;
        through_planes |= steps_by_plane(walk, loop->step);
    }
    return !by_lines || walk->stride == frame->pitch || (through_planes && walk->stride % frame->plane);
}

int64_t walk_positions(const Walk *walk, int64_t pixels)
{
    int64_t unit = llabs(walk->along.unit);
    bool takes_it_for_a_pixel = walk->stride == unit * walk->frame.length && walk_axis_is_about(&walk->along, pixels);
    if (walk->run != unit || takes_it_for_a_pixel) return pixels;
    return (int64_t)divide_up((uint64_t)(pixels * walk->frame.pixel), (uint64_t)unit);
}

int64_t walk_pixels_each(const Walk *walk)
{
    bool whole = walk->run == llabs(walk->along.unit) && walk->run % walk->frame.pixel == 0;
    return whole ? walk->run / walk->frame.pixel : 1;
}

static int64_t axis_shift(const Walk *walk, const WalkAxis *axis, const Launch *launch, uint32_t thread)
{
    const AccessPattern *pattern = walk->pattern;
    const IndexFold *fold = &pattern->fold;
    if (fold->modulus) return axis->unit * (axis->unit == fold->low ? thread % fold->modulus : thread / fold->divisor);
    Coordinates at = launch_coordinates(launch, thread);
    return (axis->thread == NO_INDEX ? 0 : pattern->steps[axis->thread] * at.of[axis->thread]) +
           (axis->block == NO_INDEX ? 0 : pattern->steps[axis->block] * at.of[axis->block]);
}

LineSpot walk_spot(const Walk *walk, const Launch *launch, const Hit *hit)
{
    const AccessPattern *pattern = walk->pattern;
    int64_t stride = walk->stride, plane = walk->frame.plane;
    int64_t along = axis_shift(walk, &walk->along, launch, hit->thread);
    int64_t across = axis_shift(walk, &walk->across, launch, hit->thread);
    // What the thread's own loops and any third axis add, less the planes that they pass.
    int64_t extra = hit->offset - pattern->origin - along - across;
    if (plane < walk->frame.bytes) extra %= plane;
    bool passes_lines = pattern->scattered || walk->axis_count > 2 ||
                        (pattern->loop_count && pattern->loops[pattern->loop_count - 1].step % stride == 0);
    int64_t line = divide_down(pattern->origin, stride) + (passes_lines ? divide_down(extra, stride) : 0);
    return (LineSpot){pattern->origin + extra - line * stride + along, line + across / stride};
}

int64_t walk_slices_beyond(const Walk *walk, const Launch *launch)
{
    const Shape *shape = &walk->buffer->shape;
    int64_t farthest = 0;
    if (shape->depth == 1 || walk->axis_count < 3) return 0;
    EACH_HIT (hit, walk->pattern->hits)
        farthest = MAX(farthest, axis_shift(walk, &walk->axes[walk->axis_count - 1], launch, hit->thread));
    return MAX(farthest / (int64_t)shape->strides.z + 1 - shape->depth, 0);
}

int64_t walk_reach(const Walk *walk, const Launch *launch, const WalkAxis *axis)
{
    const Hits *hits = &walk->pattern->hits;
    int64_t lowest = INT64_MAX, highest = INT64_MIN, unit = axis == &walk->along ? llabs(axis->unit) : 1;
    for (size_t i = 0; i < hits->count; i++) {
        LineSpot spot = walk_spot(walk, launch, &hits->items[i]);
        int64_t place = axis == &walk->along ? spot.column : spot.line;
        lowest = MIN(lowest, place);
        highest = MAX(highest, place);
    }
    int64_t within_run = axis == &walk->along ? walk->run - hits->items[0].size : 0;
    return MAX(highest - lowest - within_run, 0) / unit + 1;
}
