#include "cuda/checks/flaw_map.h"

#include "cuda/trace/summary.h"

void flaw_map_mark(uint8_t *map, const Shape *shape, Flaw flaw, uint64_t offset, uint64_t size)
{
    uint64_t bytes = shape_bytes(shape);
    if (offset >= bytes || !size) return;
    uint32_t shift = (uint32_t)__builtin_ctz(element_size(shape->type));
    uint64_t last = (offset + MIN(size, bytes - offset) - 1) >> shift;
    uint8_t bit = (uint8_t)(1U << flaw);
    for (uint64_t element = offset >> shift; element <= last; element++)
        if (!(PEEK(&map[element]) & bit)) __atomic_fetch_or(&map[element], bit, __ATOMIC_RELAXED);
}

// Runs come in memory order.
static void add_run(Region *region, const Shape *shape, Position first, Position last, uint64_t count)
{
    if (!region->count)
        *region = (Region){.first = shape_offset(shape, first), .left = first.x, .top = first.y, .front = first.z};
    region->count += count;
    region->last = shape_offset(shape, last);
    region->left = MIN(region->left, first.x);
    region->top = MIN(region->top, first.y);
    region->right = MAX(region->right, last.x);
    region->bottom = MAX(region->bottom, last.y);
    region->back = last.z;
}

static void summarise_line(const SummaryJob *job, const uint8_t *flaws, uint32_t line, Region *regions)
{
    const Shape *shape = &job->shape;
    uint64_t size = element_size(shape->type), length = shape_line_bytes(shape) / size;
    if (!flaws[0] && memcmp(flaws, flaws + 1, length - 1) == 0) return;
    for (uint64_t from = 0, to = 0; from < length; from = to) {
        while (to < length && flaws[to] == flaws[from]) to++;
        if (!flaws[from]) continue;
        Position first = shape_position_in_line(shape, line, from * size);
        Position last = shape_position_in_line(shape, line, (to - 1) * size);
        for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
            if (!(flaws[from] >> flaw & 1)) continue;
            add_run(&regions[flaw], shape, first, last, to - from);
            if (job->pyramid) pyramid_mark(job, first, last, flaw);
        }
    }
}

void flaw_map_summarise(uint8_t *map, const Shape *shape, bool with_pyramid, Region regions[FLAW_COUNT])
{
    SummaryJob job = {.shape = *shape,
                      .pyramid = with_pyramid ? map + flaw_map_pyramid(shape) : NULL,
                      .slice_pyramid_bytes = pyramid_bytes(shape)};
    memset(regions, 0, FLAW_COUNT * sizeof *regions);
    uint64_t pitch = shape_pitch(shape) / element_size(shape->type);
    for (uint32_t line = 0; line < shape_lines(shape); line++) summarise_line(&job, map + line * pitch, line, regions);
}
