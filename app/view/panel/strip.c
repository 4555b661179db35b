#include "app/view/panel/strip.h"

#include <stdlib.h>

#include "app/view/model/labels.h"
#include "app/view/model/question.h"
#include "cuda/base/text.h"

// One request, by lane and by sector.
typedef struct {
    const Access *example, *lanes[WARP_SIZE];
    uint64_t sectors[WARP_SIZE]; // ascending
    uint32_t used[WARP_SIZE];    // a bit for each of a sector's bytes
    uint32_t faulty[WARP_SIZE];
    uint32_t sector_count, bytes;
} StripRequest;

static int compare_sectors(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint32_t sector_index(const StripRequest *spread, uint64_t address)
{
    uint32_t index = 0;
    while (index < spread->sector_count && spread->sectors[index] != address / SECTOR_BYTES) index++;
    return index;
}

static StripRequest spread_of(const Launch *launch, const Details *warp, const Access *example)
{
    StripRequest spread = {.example = example};
    for (const Access *access = warp->accesses.items; access < warp->accesses.items + warp->accesses.count; access++) {
        if (access->request != example->request || access->instruction != example->instruction) continue;
        spread.lanes[launch_place(launch, access->thread).lane] = access;
        if (sector_index(&spread, access->address) == spread.sector_count && spread.sector_count < WARP_SIZE)
            spread.sectors[spread.sector_count++] = access->address / SECTOR_BYTES;
    }
    qsort(spread.sectors, spread.sector_count, sizeof *spread.sectors, compare_sectors);
    for (size_t lane = 0; lane < WARP_SIZE; lane++) {
        const Access *access = spread.lanes[lane];
        if (!access) continue;
        uint32_t index = sector_index(&spread, access->address);
        uint32_t bytes = (uint32_t)(((1ULL << touch_of(launch, access).size) - 1) << access->address % SECTOR_BYTES);
        spread.used[index] |= bytes;
        if (access->fault != FAULT_NONE) spread.faulty[index] |= bytes;
    }
    for (uint32_t i = 0; i < spread.sector_count; i++) spread.bytes += (uint32_t)__builtin_popcount(spread.used[i]);
    return spread;
}

// How well an access stands for the subject: best if it is faulty or covers the same pixel, and worst if it is
// another lane's, which serves where the thread is idle.
static int relevance(const Frame *frame, const Inspection *inspection, const Access *access)
{
    Touch touch = touch_of(frame->launch, access);
    if (touch.buffer == NO_BUFFER) return 0;
    if (access->thread != inspection->thread) return 1;
    const Shape *shape = &frame->launch->buffers[touch.buffer].shape;
    Position at = frame->subject.at;
    ChannelWindow window = channel_window(shape, (int)at.channel);
    if (shape->depth == 1) at.z = 0;
    uint32_t channels = frame->subject.kind ? touch_channels(&touch, shape, at, window) : 0;
    bool same_channel = channel_window_holds(window, at.channel) && channels >> (at.channel - window.first) & 1;
    bool alike = shape->width == frame->buffer->shape.width && shape->height == frame->buffer->shape.height;
    return 2 + alike + (channels != 0) + same_channel + (channels && touch.buffer == frame->shown) +
           5 * (access->fault != FAULT_NONE);
}

// The load or store to draw, and how many of its kind that thread makes.
static const Access *choose_access(const Frame *frame, const Inspection *inspection, bool is_load, size_t *count)
{
    const Access *chosen = NULL;
    int best = 0;
    *count = 0;
    for (size_t i = 0; i < inspection->warp.accesses.count; i++) {
        const Access *access = &inspection->warp.accesses.items[i];
        int score = touch_of(frame->launch, access).is_load == is_load ? relevance(frame, inspection, access) : 0;
        *count += score > 1;
        if (score > best) {
            best = score;
            chosen = access;
        }
    }
    return chosen;
}

typedef struct {
    Box caption, sectors, lanes;
    bool is_store;
    uint32_t own_lane;
    size_t count; // of such accesses by the thread
} StripHalf;

static Box lane_box(Box lanes, uint32_t lane)
{
    float width = box_width(lanes) / WARP_SIZE;
    return box_at(lanes.left + width * (float)lane, lanes.top, width - 1, box_height(lanes));
}

// Sectors that are neighbours in memory touch, and the others stand apart. Gives the width of one.
static float place_sectors(const StripRequest *spread, Box row, float lefts[WARP_SIZE])
{
    float length = 0;
    for (uint32_t i = 0; i < spread->sector_count; i++) {
        if (i > 0 && spread->sectors[i] != spread->sectors[i - 1] + 1) length += 0.3F;
        lefts[i] = length++;
    }
    float width = fminf(box_width(row) / length, box_width(row) / 4);
    for (uint32_t i = 0; i < spread->sector_count; i++) lefts[i] = box_middle(row).x + (lefts[i] - length / 2) * width;
    return width;
}

static void draw_bytes(Painter *painter, Box box, uint32_t used, Colour colour)
{
    float byte = box_width(box) / SECTOR_BYTES;

    for (uint32_t from = 0, to = 0; from < SECTOR_BYTES; from = ++to) {
        if (!(used >> from & 1)) continue;
        while (to + 1 < SECTOR_BYTES && used >> (to + 1) & 1) to++;
        float left = box.left + byte * (float)from;
        paint_box(painter, (Box){left, box.top, fmaxf(box.left + byte * (float)(to + 1), left + 1), box.bottom}, 0,
                  colour);
    }
}

static void write_caption(const Frame *frame, Painter *painter, const StripHalf *half, const StripRequest *spread,
                          Colour colour)
{
    Touch touch = touch_of(frame->launch, spread->example);
    uint32_t ideal = (uint32_t)divide_up(spread->bytes, SECTOR_BYTES);
    uint32_t count = spread->sector_count;
    const char *what = label_printf(frame, "%s %s", half->is_store ? "store" : "load ",
                                    label_shortened(frame, frame->launch->buffers[touch.buffer].name, 12));
    const char *cost = label_printf(frame, "%u sector%s, %u ideal", count, plural(count), ideal);
    const char *bytes =
        label_printf(frame, "%u of %s bytes used", spread->bytes, grouped((uint64_t)count * SECTOR_BYTES).text);
    const char *fuller = bytes;
    if (half->count > 1 && half->count < MOST_REQUESTS / 2) // more may have been cut short
        fuller = label_printf(frame, "%s; the thread makes %s %s", bytes, grouped(half->count).text,
                              half->is_store ? "stores" : "loads");
    Point at = {half->caption.left, half->caption.top};
    at.x = paint_text(painter, at, frame->size, colour, what) + frame->size;
    at.x = paint_text(painter, at, frame->size, COLOUR_DIM, label_printf(frame, "line %u", touch.source.line)) +
           2 * frame->size;
    at.x = paint_text(painter, at, frame->size,
                      count >= 2 * ideal && count > ideal + 1 ? COLOUR_WARNING : COLOUR_BRIGHT, cost) +
           2 * frame->size;
    if (at.x + text_width(frame->size, fuller) <= half->caption.right) bytes = fuller;
    if (at.x + text_width(frame->size, bytes) <= half->caption.right)
        paint_text(painter, at, frame->size, COLOUR_DIM, bytes);
}

static void draw_half(const Frame *frame, Painter *painter, const StripHalf *half, const StripRequest *spread)
{
    Colour colour = half->is_store ? COLOUR_STORE : COLOUR_LOAD;
    write_caption(frame, painter, half, spread, colour);
    float lefts[WARP_SIZE];
    float width = place_sectors(spread, half->sectors, lefts);
    float gap = fminf(width / 8, frame->size / 2);
    for (uint32_t i = 0; i < spread->sector_count; i++) {
        Box box = {lefts[i], half->sectors.top, lefts[i] + width - gap, half->sectors.bottom};
        paint_pattern(painter, box, PATTERN_FALLING, faded(COLOUR_IDLE, 0.8F));
        draw_bytes(painter, box, spread->used[i], colour);
        draw_bytes(painter, box, spread->faulty[i], COLOUR_STRAY);
    }
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        const Access *access = spread->lanes[lane];
        if (!access) continue;
        float byte = fminf((float)(access->address % SECTOR_BYTES) + (float)touch_of(frame->launch, access).size / 2,
                           SECTOR_BYTES);
        Point from = {box_middle(lane_box(half->lanes, lane)).x, half->is_store ? half->lanes.bottom : half->lanes.top};
        Point to = {lefts[sector_index(spread, access->address)] + (width - gap) * byte / SECTOR_BYTES,
                    half->is_store ? half->sectors.top : half->sectors.bottom};
        bool own = lane == half->own_lane;
        Colour ink = own ? COLOUR_BRIGHT : faded(access->fault == FAULT_NONE ? colour : COLOUR_STRAY, 0.6F);
        paint_line(painter, from, to, frame->scale * (own ? 2.0F : 1.0F), ink);
    }
}

static void draw_lanes(const Frame *frame, Painter *painter, Box row, const StripRequest spreads[2], uint32_t own)
{
    float roomy = fminf(frame->size - 1, floorf(box_width(row) / WARP_SIZE / 2.4F));
    float size = fmaxf(roomy, 5);
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        Box box = lane_box(row, lane);
        bool active = spreads[0].lanes[lane] || spreads[1].lanes[lane];
        paint_box(painter, box, frame->size / 4, lane == own ? COLOUR_BRIGHT : faded(COLOUR_RULE, active ? 1 : 0.35F));
        if (size == roomy || (box_width(row) / WARP_SIZE >= 2 * size && (lane % 4 == 0 || lane == own)))
            paint_centred(painter, box_middle(box), size,
                          lane == own ? COLOUR_CANVAS : faded(COLOUR_TEXT, active ? 1 : 0.4F),
                          label_printf(frame, "%u", lane));
    }
}

// While a new answer is on its way the last one stays, under its own name, so that the strip does not flicker.
void strip_draw(const Frame *frame, Painter *painter)
{
    const Inspection *inspection = &frame->results->inspection;
    Box box = box_inset(frame->regions.strip, 1.5F * frame->size, frame->size / 2);
    float size = frame->size;
    float line = line_height(size);
    float bar = roundf(line * 0.6F);
    float middle = roundf(box_middle(box).y);
    if (inspection->question.picture != frame->question.picture || inspection->thread == NO_THREAD) {
        if (frame_inspection(frame) || frame->question.thread == NO_THREAD)
            paint_centred(painter, box_middle(box), size, COLOUR_DIM, "no warp comes here");
        return;
    }
    ThreadPlace place = launch_place(frame->launch, inspection->thread);
    const char *warp = label_printf(frame, "warp %u", place.warp);
    const char *block = label_printf(frame, "block %s", label_index(frame, place.block, frame->launch->grid));
    float margin = fmaxf(text_width(size, block), 13 * size) + size;
    paint_text(painter, (Point){box.left, middle - line}, size, COLOUR_BRIGHT, warp);
    paint_text(painter, (Point){box.left, middle}, size, COLOUR_DIM, block);

    Box lanes = {box.left + margin, middle - roundf(line * 0.45F), box.right, middle + roundf(line * 0.45F)};
    uint32_t own = frame->subject.kind ? place.lane : WARP_SIZE;
    StripHalf halves[2] = {
        {{box.left, box.top, box.right, box.top + line},
         {lanes.left, box.top + line + 1, box.right, box.top + line + bar},
         lanes,
         false,
         own,
         0},
        {{box.left, box.bottom - line, box.right, box.bottom},
         {lanes.left, box.bottom - line - bar, box.right, box.bottom - line - 1},
         lanes,
         true,
         own,
         0},
    };

    StripRequest spreads[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++) {
        const Access *chosen = choose_access(frame, inspection, i == 0, &halves[i].count);
        if (chosen) {
            spreads[i] = spread_of(frame->launch, &inspection->warp, chosen);
            draw_half(frame, painter, &halves[i], &spreads[i]);
        } else
            paint_text(painter, (Point){box.left, halves[i].caption.top}, size, COLOUR_DIM,
                       i ? "no stores" : "no loads");
    }
    draw_lanes(frame, painter, lanes, spreads, own);
}
