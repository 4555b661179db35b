#include "app/view/faults.h"

#include <stdlib.h>

#include "cuda/launch/element.h"

View finding_view(const Finding *finding)
{
    switch (finding->kind) {
    case KIND_UNCOALESCED: return VIEW_COALESCING;
    case KIND_PADDING: return VIEW_MEMORY;
    case KIND_MISMATCH: return VIEW_DIFFERENCE;
    default: return VIEW_COUNT;
    }
}

// The threads that stray in an input are those that write the same pixels of the output.
bool finding_shows_in(const Frame *frame, const Finding *finding)
{
    uint32_t buffer = launch_buffer_named(frame->launch, finding->buffer);
    if (!finding->located || buffer == NO_BUFFER) return false;
    const Shape *shape = &frame->launch->buffers[buffer].shape, *shown = &frame->buffer->shape;
    bool in_overhang =
        finding->kind != KIND_PADDING && (finding->pixel.x >= shown->width || finding->pixel.y >= shown->height);
    if (frame->plane.of_memory && in_overhang) return false;
    return buffer == frame->shown ||
           (!frame->plane.of_memory && frame->summary->written.count && !frame->trace->buffers[buffer].written.count &&
            shape->width == shown->width && shape->height == shown->height);
}

// The nearest stop after `from`, in the order of the pyramid's finest tiles; the difference wraps round.
typedef struct {
    uint64_t from, distance;
    bool found, is_tile;
    Position at;
} Search;

static uint64_t order_of(Position at)
{
    return (uint64_t)(at.y / 2) << 32 | at.x / 2;
}

static void consider(Search *search, Position at, bool is_tile)
{
    uint64_t distance = order_of(at) - search->from - 1;
    if (!search->found || distance < search->distance) *search = (Search){search->from, distance, true, is_tile, at};
}

// A tile starts a patch if it has a mark that no tile touching it earlier in reading order has.
static bool consider_patches(const Frame *frame, Search *search, Error *error)
{
    const Shape *shape = &frame->buffer->shape;
    uint32_t width = pyramid_tiles_along(shape->width, 0), height = pyramid_tiles_along(shape->height, 0);
    uint8_t *tiles = malloc((size_t)width * height);
    if (!tiles) return FAIL_NO_MEMORY(error);
    sheets_read(frame->sheets, frame->trace->layout.pyramid, (size_t)width * height, tiles);
    for (uint32_t y = 0; y < height; y++) {
        const uint8_t *row = tiles + (size_t)y * width, *above = y ? row - width : NULL;
        for (uint32_t x = 0; x < width; x++) {
            if (!row[x]) continue;
            unsigned earlier = x ? row[x - 1] : 0;
            if (above) earlier |= above[x] | above[x - (x > 0)] | above[x + (x + 1 < width)];
            if (row[x] & ~earlier) consider(search, (Position){2 * x, 2 * y, 0, 0}, true);
        }
    }
    free(tiles);
    return true;
}

static bool is_faulty(const Frame *frame, const Sample *sample)
{
    const Buffer *buffer = frame->buffer;
    if (buffer->must_be_filled && !owner_exists(sample->owner)) return true;
    if (owner_is_contested(sample->owner) || sample->owner & OWNER_RACED || !isfinite(sample->value)) return true;
    return buffer->expected &&
           !(fabs(sample->value - retyped_value(buffer->expected_type, buffer->expected->data, buffer->shape.type,
                                                sample->offset)) <= frame->launch->tolerance);
}

static bool find_in_tile(const Frame *frame, Position *at, Error *error)
{
    const Shape *shape = &frame->buffer->shape;
    Lattice tile = lattice_of_pixels(shape, at->x, at->y, MIN(2, shape->width - at->x), MIN(2, shape->height - at->y));
    Sample *samples = sheets_gather(frame->sheets, frame->shaders, &frame->results->picture, tile, error);
    if (!samples) return false;
    for (uint32_t i = tile.counts[0] * tile.counts[1] * tile.counts[2]; i-- > 0;)
        if (is_faulty(frame, &samples[i])) shape_position(shape, samples[i].offset, at);
    free(samples);
    return true;
}

bool fault_after_pin(const Frame *frame, Position *at, Error *error)
{
    Search search = {.from = frame->state->pinned ? order_of(frame->state->pin) : UINT64_MAX};
    if (!consider_patches(frame, &search, error)) return false;
    const Diagnosis *diagnosis = &frame->results->diagnosis;
    for (uint32_t i = 0; frame->results->diagnosed && i < diagnosis->finding_count; i++) {
        const Finding *finding = &diagnosis->findings[i];
        bool in_pyramid =
            finding->kind == KIND_UNWRITTEN || finding->kind == KIND_CONTESTED || finding->kind == KIND_MISMATCH;
        if (!in_pyramid && finding_shows_in(frame, finding)) consider(&search, finding->pixel, false);
    }
    if (!search.found) return FAIL(error, "There is no fault in %s to go to.", frame->buffer->name);
    *at = search.at;
    return !search.is_tile || find_in_tile(frame, at, error);
}
