// Arrays stand side by side, with cells as large as fit, and so do the slices of an array or the parts of a tall one.
// Each has room for a row before and after it, where accesses that miss it are drawn, so that nothing moves from one
// block to the next.
#include "app/view/panel/tile_pane.h"

#include <float.h>

#include "app/view/model/labels.h"
#include "app/view/panel/tile_notes.h"
#include "cuda/launch/element.h"

enum { NOTES_COLUMNS = 38, MOST_ARRAYS = 6, TALLEST_PART = 64, MOST_SLICES_APART = 8 };

typedef struct {
    const Frame *frame;
    Painter *painter;
    const SharedTile *tile;
    uint32_t number;
    const TileArray *array;
    Point corner; // of its first cell
    float side;
    int64_t first, end; // the indexes that are drawn, with those outside
    uint16_t *flags;    // for each of those
    double lowest, highest;
} ArrayPicture;

static uint32_t rows_of(const TileArray *array)
{
    return (uint32_t)divide_up(array->count, array->columns);
}

static uint32_t part_rows(const TileArray *array)
{
    uint32_t rows = rows_of(array), rank = array->layout.rank;
    uint32_t slice = rank > 2 ? array->layout.extents[rank - 2] : rows;
    if (rows / slice > MOST_SLICES_APART) slice *= MAX(WARP_SIZE / slice, 1);
    return slice > TALLEST_PART ? WARP_SIZE : MIN(slice, rows);
}

static uint32_t part_count(const TileArray *array)
{
    return (uint32_t)divide_up(rows_of(array), part_rows(array));
}

// A scalar has no rows to miss.
static uint32_t outer_rows(const TileArray *array)
{
    return array->count > 1;
}

static const char *declaration_of(const Frame *frame, const TileArray *array)
{
    const char *text = label_shortened(frame, array->variable->name, 16);
    if (array->in_words) return label_printf(frame, "%s: %u words", text, array->count);
    bool is_python = frame->launch->kernel->language == LANGUAGE_PYTHON;
    for (uint32_t axis = 0; axis < array->layout.rank; axis++)
        text = label_printf(frame,
                            !is_python ? "%s[%u]"
                            : axis     ? "%s, %u"
                                       : "%s (%u",
                            text, array->layout.extents[axis]);
    return is_python && array->layout.rank ? label_printf(frame, "%s%s)", text, array->layout.rank == 1 ? "," : "")
                                           : text;
}

static float array_width(const Frame *frame, const TileArray *array, float side)
{
    float cells = side * (float)((array->columns + 1) * part_count(array) - 1);
    return fmaxf(cells, text_width(frame->size, declaration_of(frame, array))) + 2 * frame->size;
}

// A tall array has smaller cells than the others.
static float own_side(const Frame *frame, const TileArray *array, Box box, float largest)
{
    float height = box_height(box) - line_height(frame->size);
    return clampf(floorf(height / (float)(part_rows(array) + 2 * outer_rows(array))), 1, largest);
}

static float largest_side(const Frame *frame, const SharedTile *tile, Box box)
{
    int side = 5 * (int)frame->size;
    for (; side > 1; side--) {
        float width = 0;
        for (guint i = 0; i < MIN(tile->arrays->len, MOST_ARRAYS); i++)
            width += array_width(frame, tile_array(tile, i), own_side(frame, tile_array(tile, i), box, (float)side));
        if (width <= box_width(box)) break;
    }
    return (float)side;
}

// One that lands farther off is drawn in the nearest row outside, in its own column.
static void flag_cell(const ArrayPicture *picture, int64_t index, uint32_t flags)
{
    int64_t columns = picture->array->columns, column = (index % columns + columns) % columns;
    if (index < picture->first) index = picture->first + column;
    if (index >= picture->end) index = picture->end - columns + column;
    bool inside = index >= 0 && index < picture->array->count;
    picture->flags[index - picture->first] |= (uint16_t)(inside ? flags : flags | CELL_STRAY);
}

static void flag_cells(const ArrayPicture *picture)
{
    const Frame *frame = picture->frame;
    const SharedTile *tile = picture->tile;
    uint32_t threads = (uint32_t)dim3_volume(frame->launch->block);
    uint32_t own = frame->subject.thread == NO_THREAD ? NO_THREAD : frame_followed_thread(frame) % threads;
    for (uint32_t i = 0; i < picture->array->count; i++) flag_cell(picture, i, picture->array->cells[i].flags);
    for (guint i = 0; i < tile->requests->len; i++) {
        const TileRequest *request = tile_request(tile, i);
        uint32_t own_lane = own - request->first_thread;
        uint32_t lanes = request->faulty | (own_lane < WARP_SIZE ? request->lanes & 1U << own_lane : 0);
        for (; lanes && request->array == picture->number; lanes &= lanes - 1) {
            uint32_t lane = lowest_bit(lanes), use = request->kind == ACCESS_LOAD ? CELL_OWN_READ : CELL_OWN_STORE;
            int64_t first = 0, last = 0;
            tile_request_cells(tile, request, lane, &first, &last);
            while (first <= last) flag_cell(picture, first++, lane == own_lane ? use : 0);
        }
    }
}

// Red, green or blue, from 0 to 2. A cell of fewer than three values is grey.
static double value_part(const TileArray *array, int64_t index, uint32_t part)
{
    ElementType type = array->variable->element_type;
    uint32_t size = element_size(type), bytes = array->layout.value_bytes;
    if (!array->variable->typed || bytes % size) return 0;
    return element_value(type, array->bytes + index * bytes + (bytes >= COLOUR_CHANNELS * size ? part * size : 0));
}

static void find_range(ArrayPicture *picture)
{
    const TileArray *array = picture->array;
    for (uint32_t i = 0; i < array->count * COLOUR_CHANNELS; i++) {
        double value = value_part(array, i / COLOUR_CHANNELS, i % COLOUR_CHANNELS);
        if (!isfinite(value)) continue;
        picture->lowest = fmin(picture->lowest, value);
        picture->highest = fmax(picture->highest, value);
    }
    if (array->variable->typed && array->variable->element_type == ELEMENT_U8) picture->highest = UINT8_MAX;
}

static Colour colour_of(const float parts[3])
{
    Colour colour = 0xFF;
    for (int k = 0; k < 3; k++) colour |= (Colour)(255 * clampf(parts[k], 0, 1)) << (24 - 8 * k);
    return colour;
}

// As the canvas colours an owner. What an earlier interval stored is darker.
static Colour cell_colour(const ArrayPicture *picture, int64_t index)
{
    const TileCell *cell = &picture->array->cells[index];
    Dim3 block = picture->frame->launch->block, at = dim3_at(block, cell->writer);
    float parts[3], light = cell->flags & CELL_STORED ? 1 : 0.72F;
    for (int k = 0; k < 3; k++) {
        float origin = colour_part(COLOUR_THREAD_0, k);
        if (picture->frame->view == VIEW_RESULT)
            parts[k] = (float)((value_part(picture->array, index, (uint32_t)k) - picture->lowest) /
                               fmax(picture->highest - picture->lowest, DBL_MIN));
        else if (cell->flags & CELL_ATOMIC)
            parts[k] = colour_part(COLOUR_ATOMICS, k);
        else if (picture->frame->view == VIEW_THREADS)
            parts[k] = origin + (colour_part(COLOUR_THREAD_X, k) - origin) * (float)at.x / (float)MAX(block.x - 1, 1) +
                       (colour_part(COLOUR_THREAD_Y, k) - origin) * (float)at.y / (float)MAX(block.y - 1, 1);
        else
            parts[k] = colour_part(tint(cell->writer / WARP_SIZE % TINT_COUNT), k) * light *
                       (0.72F + 0.28F * (float)(cell->writer % WARP_SIZE) / (WARP_SIZE - 1));
    }
    return colour_of(parts);
}

static Box cell_box(const ArrayPicture *picture, int64_t index)
{
    const TileArray *array = picture->array;
    int64_t columns = array->columns, place = index - picture->first, row = place / columns - outer_rows(array);
    int64_t part = CLAMP(row / part_rows(array), 0, (int64_t)part_count(array) - 1);
    return box_at(picture->corner.x + picture->side * (float)(part * (columns + 1) + place % columns),
                  picture->corner.y + picture->side * (float)(row - part * part_rows(array)), picture->side,
                  picture->side);
}

static LinkSource link_to_cell(const ArrayPicture *picture, int64_t index)
{
    const TileArray *array = picture->array;
    const Launch *launch = picture->frame->launch;
    LinkSource link = link_to_block(launch, picture->tile->block * (uint32_t)dim3_volume(launch->block));
    link.kind = LINK_CELL;
    link.size = array->layout.value_bytes;
    link.address = array->variable->address + (uint64_t)index * link.size;
    link.first_interval = link.last_interval = picture->tile->interval;
    if (index < 0 || index >= array->count) return link;
    link.origin = array->cells[index].origin;
    link.last_interval = array->cells[index].replaced_in;
    return link;
}

static void draw_cell(const ArrayPicture *picture, int64_t index, uint32_t flags)
{
    const Frame *frame = picture->frame;
    Painter *painter = picture->painter;
    Box box = cell_box(picture, index);
    paint_hotspot(
        painter,
        (Hotspot){.box = box, .kind = HOTSPOT_LINK, .number = picture->number, .link = link_to_cell(picture, index)});
    float gap = picture->side >= 4 ? 1 : 0, size = floorf(fminf(frame->size - 1, picture->side / 4.4F));
    box = (Box){box.left, box.top, box.right - gap, box.bottom - gap};
    const CellFault *fault = cell_fault(flags);
    if (fault)
        paint_pattern(painter, box, fault->pattern, fault->colour);
    else if (flags & CELL_SET)
        paint_box(painter, box, 0, cell_colour(picture, index));
    else
        paint_pattern(painter, box, PATTERN_DOTS, faded(COLOUR_IDLE, 0.7F));
    const char *value = size >= 0.7F * frame->size && flags & CELL_SET
                            ? label_cell_value(frame, picture->array, (uint32_t)index, 4)
                            : NULL;
    if (!value || text_width(size, value) > box_width(box)) return;
    Box plate =
        box_at_least(box_inset(box, (box_width(box) - text_width(size, value)) / 2 - 1, box_height(box) / 2), 2 * size);
    paint_box(painter, plate, size / 2, faded(COLOUR_CANVAS, 0.7F));
    paint_centred(painter, box_middle(box), size, COLOUR_BRIGHT, value);
}

static void mark_cell(const ArrayPicture *picture, int64_t index, uint32_t flags)
{
    const Frame *frame = picture->frame;
    Painter *painter = picture->painter;
    Box box = cell_box(picture, index);
    float stroke = roundf(frame->scale * (picture->side > 1.2F * frame->size ? 2.0F : 1.0F));
    bool pointed = frame->link.kind == LINK_CELL && frame->link.address == link_to_cell(picture, index).address;
    if (flags & (CELL_OWN_READ | CELL_OWN_STORE))
        paint_outline(painter, box_inset(box, -1, -1), 0, stroke + 2, faded(COLOUR_CANVAS, 0.85F));
    if (flags & CELL_OWN_READ && picture->side < 1.5F * frame->size && !cell_fault(flags))
        paint_box(painter, box_inset(box, 1, 1), 0, COLOUR_LOAD);
    if (flags & CELL_OWN_READ) paint_outline(painter, box, picture->side / 3, stroke, COLOUR_LOAD);
    if (flags & CELL_OWN_STORE) paint_outline(painter, box_inset(box, -stroke, -stroke), 0, stroke, COLOUR_BRIGHT);
    if (pointed) paint_outline(painter, box_inset(box, -2 * stroke, -2 * stroke), stroke, stroke, COLOUR_BRIGHT);
}

// Gives the flags of all its cells.
static uint32_t draw_array(ArrayPicture *picture)
{
    const TileArray *array = picture->array;
    picture->first = -(int64_t)outer_rows(array) * array->columns;
    picture->end = (int64_t)(rows_of(array) + outer_rows(array)) * array->columns;
    picture->flags = g_new0(uint16_t, (size_t)(picture->end - picture->first));
    flag_cells(picture);
    find_range(picture);
    uint32_t all = 0;
    for (int64_t index = picture->first; index < picture->end; index++) {
        uint32_t flags = picture->flags[index - picture->first];
        if (flags || (index >= 0 && index < array->count)) draw_cell(picture, index, flags);
        all |= flags;
    }
    for (int64_t index = picture->first; index < picture->end; index++)
        mark_cell(picture, index, picture->flags[index - picture->first]);
    g_free(picture->flags);
    return all;
}

void tile_pane_draw(const Frame *frame, Painter *painter, Box box, const SharedTile *tile)
{
    float size = frame->size;
    Box notes = {fmaxf(box.right - NOTES_COLUMNS * size, box_middle(box).x), box.top, box.right, box.bottom};
    box.right = notes.left;
    float largest = largest_side(frame, tile, box), left = box.left;
    uint32_t flags = 0;
    Box clip = painter->clip;
    painter->clip.right = box.right;
    for (guint i = 0; i < MIN(tile->arrays->len, MOST_ARRAYS); i++) {
        const TileArray *array = tile_array(tile, i);
        float side = own_side(frame, array, box, largest);
        paint_text(painter, (Point){left, box.top}, size, COLOUR_TEXT, declaration_of(frame, array));
        Point corner = {roundf(left), roundf(box.top + line_height(size) + side * (float)outer_rows(array))};
        flags |= draw_array(&(ArrayPicture){frame, painter, tile, i, array, corner, side, .flags = NULL});
        left += array_width(frame, array, side);
    }
    painter->clip = clip;
    notes.left = fminf(notes.left, roundf(left + 2 * size));
    Page page = {.painter = painter, .box = notes, .size = size};
    tile_notes_write(frame, &page, tile, flags);
    if (tile->arrays->len > MOST_ARRAYS)
        page_line(&page, COLOUR_DIM, "%u more arrays are not drawn", tile->arrays->len - MOST_ARRAYS);
}
