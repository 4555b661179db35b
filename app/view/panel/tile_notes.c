#include "app/view/panel/tile_notes.h"

#include "app/view/model/labels.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { MOST_CELLS_NAMED = 4 };

static const CellFault faults[] = {
    {CELL_STRAY, PATTERN_CROSS, COLOUR_STRAY, "outside the array"},
    {CELL_CONTESTED, PATTERN_RISING, COLOUR_CONTESTED, "several writers"},
    {CELL_RACED, PATTERN_BARS, COLOUR_RACED, "read while it is written"},
    {CELL_READ_UNSET, PATTERN_RINGS, COLOUR_FROM_UNSET, "read while unset"},
};

const CellFault *cell_fault(uint32_t flags)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (flags & faults[i].flag) return &faults[i];
    return NULL;
}

static const char *between_indexes(const Frame *frame)
{
    return frame->launch->kernel->language == LANGUAGE_PYTHON ? ", " : "][";
}

// "tile[3][0]". The index may be outside the array.
static const char *label_cell(const Frame *frame, const TileArray *array, int64_t index)
{
    if (array->in_words)
        return label_printf(frame, "word %lld of %s", (long long)index,
                            label_shortened(frame, array->variable->name, 16));
    const char *indexes = "";
    for (uint32_t axis = array->layout.rank; axis-- > 0;) {
        int64_t extent = array->layout.extents[axis], own = axis ? (index % extent + extent) % extent : index;
        indexes = label_printf(frame, "%s%lld%s", axis ? between_indexes(frame) : "[", (long long)own,
                               *indexes ? indexes : "]");
        index = (index - own) / MAX(extent, 1);
    }
    return label_printf(frame, "%s%s", label_shortened(frame, array->variable->name, 16), indexes);
}

const char *label_cell_value(const Frame *frame, const TileArray *array, uint32_t index, int most_characters)
{
    ElementType type = array->variable->element_type;
    uint32_t size = element_size(type), bytes = array->layout.value_bytes, flags = array->cells[index].flags;
    if (!array->variable->typed || bytes % size || !(flags & CELL_SET) || flags & (CELL_VALUE_UNKNOWN | CELL_CONTESTED))
        return NULL;
    const char *text = "";
    for (uint32_t k = 0; k < MIN(bytes / size, MAX_SHOWN_CHANNELS); k++) {
        double value = element_value(type, array->bytes + (size_t)index * bytes + (size_t)k * size);
        text = label_printf(frame, "%s%s%s", text, k ? " " : "", label_value(frame, type, value, most_characters));
    }
    return text;
}

static const char *label_within(const Frame *frame, uint32_t thread)
{
    return label_index(frame, dim3_at(frame->launch->block, thread), frame->launch->block);
}

static void write_interval(const Frame *frame, Page *page, const SharedTile *tile)
{
    const TileInterval *own = &g_array_index(tile->intervals, TileInterval, tile->interval);
    Box name = box_at(page->box.left, page->box.top, 0, line_height(page->size));
    page_text(page, COLOUR_BRIGHT, "block %s",
              label_index(frame, dim3_at(frame->launch->grid, tile->block), frame->launch->grid));
    name.right = name.left + page->x;
    LinkSource block = link_to_block(frame->launch, tile->block * (uint32_t)dim3_volume(frame->launch->block));
    paint_hotspot(page->painter, (Hotspot){.box = name, .kind = HOTSPOT_LINK, .link = block});
    const char *from = tile->interval ? label_printf(frame, "line %u's barrier", own[-1].barrier.line) : "the start";
    const char *to = own->barrier.line
                         ? label_printf(frame, tile->interval ? "line %u's" : "line %u's barrier", own->barrier.line)
                         : "the end";
    bool has_room = page_columns(page) >= 60;
    if (!has_room) page_break(page);
    page_text(page, COLOUR_DIM, "%sfrom %s to %s", has_room ? "  " : "", from, to);
    page_skip(page, 0.3F);
}

// Gives the swatch's box.
static Box key_entry(Page *page, const char *words)
{
    page_reserve(page, 0, 3 + (float)text_count_characters(words, SIZE_MAX));
    Box box = page_reserve(page, 2, 0);
    page_text(page, COLOUR_TEXT, " %s  ", words);
    return box_inset(box, 0, roundf(page->size / 8));
}

// The first few by name, each once.
static const char *list_own_cells(const Frame *frame, const SharedTile *tile, uint32_t thread, bool loads)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *text = "";
    for (guint i = 0; i < tile->requests->len; i++) {
        const TileRequest *request = tile_request(tile, i);
        uint32_t lane = thread - request->first_thread;
        if (lane >= WARP_SIZE || !(request->lanes >> lane & 1) || (request->kind == ACCESS_LOAD) != loads) continue;
        int64_t first = 0, last = 0;
        for (tile_request_cells(tile, request, lane, &first, &last); first <= last; first++) {
            const char *name = label_cell(frame, tile_array(tile, request->array), first);
            if (g_hash_table_add(seen, (char *)name) && g_hash_table_size(seen) <= MOST_CELLS_NAMED)
                text = label_printf(frame, "%s%s%s", text, *text ? ", " : "", name);
        }
    }
    uint32_t count = g_hash_table_size(seen);
    return count > MOST_CELLS_NAMED ? label_printf(frame, "%s and\u00A0%u\u00A0more", text, count - MOST_CELLS_NAMED)
                                    : text;
}

static void write_own_cells(const Frame *frame, Page *page, const SharedTile *tile, uint32_t thread, bool loads)
{
    Box box = box_inset(page_reserve(page, 2, 0), 0, roundf(page->size / 8));
    paint_outline(page->painter, box, loads ? page->size / 2 : 0, roundf(frame->scale * 1.5F),
                  loads ? COLOUR_LOAD : COLOUR_BRIGHT);
    page->indent = 3;
    page_text(page, COLOUR_TEXT, " %s %s", loads ? "reads" : "stores", list_own_cells(frame, tile, thread, loads));
    page->indent = 0;
    page_break(page);
}

static void write_key(const Frame *frame, Page *page, const SharedTile *tile, uint32_t flags)
{
    Painter *painter = page->painter;
    Box box = key_entry(page, frame->view == VIEW_RESULT    ? "its value"
                              : frame->view == VIEW_THREADS ? "the thread that stored it"
                                                            : "the warp that stored it");
    paint_ramp(painter, box,
               frame->view == VIEW_RESULT    ? 0x000000FF
               : frame->view == VIEW_THREADS ? COLOUR_THREAD_0
                                             : tint(0),
               frame->view == VIEW_RESULT ? COLOUR_BRIGHT : tint(1));
    if (flags & CELL_ATOMIC && frame->view != VIEW_RESULT)
        paint_box(painter, key_entry(page, "atomics"), 0, COLOUR_ATOMICS);
    paint_pattern(painter, key_entry(page, "unset"), PATTERN_DOTS, COLOUR_IDLE);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (flags & faults[i].flag)
            paint_pattern(painter, key_entry(page, faults[i].words), faults[i].pattern, faults[i].colour);
    page_skip(page, 0.3F);
    if (frame->subject.thread == NO_THREAD) {
        page_line(page, COLOUR_DIM, "Point at a cell, or pin a pixel to see the cells that its thread uses.");
        return;
    }
    uint32_t thread = frame_followed_thread(frame) % (uint32_t)dim3_volume(frame->launch->block);
    page_line(page, COLOUR_BRIGHT, "thread %s", label_within(frame, thread));
    if (flags & CELL_OWN_STORE) write_own_cells(frame, page, tile, thread, false);
    if (flags & CELL_OWN_READ) write_own_cells(frame, page, tile, thread, true);
    if (!(flags & (CELL_OWN_READ | CELL_OWN_STORE))) page_line(page, COLOUR_DIM, "uses no cell in this interval");
}

static void write_users(const Frame *frame, Page *page, const SharedTile *tile, uint32_t array, int64_t index,
                        bool loads)
{
    bool seen[1024] = {false};
    uint32_t count = 0, lowest = UINT32_MAX, line = 0;
    for (guint i = 0; i < tile->requests->len; i++) {
        const TileRequest *request = tile_request(tile, i);
        for (uint32_t lane = 0; request->array == array && (request->kind == ACCESS_LOAD) == loads && lane < WARP_SIZE;
             lane++) {
            int64_t first = 0, last = 0;
            uint32_t thread = request->first_thread + lane;
            tile_request_cells(tile, request, lane, &first, &last);
            if (!(request->lanes >> lane & 1) || index < first || index > last || seen[thread]) continue;
            seen[thread] = true;
            count++;
            if (thread < lowest) line = frame->launch->kernel->instructions[request->instruction].source.line;
            lowest = MIN(lowest, thread);
        }
    }
    bool outside = index < 0 || index >= tile_array(tile, array)->count;
    if (!count || (!loads && count == 1 && !outside)) return;
    page_line(page, COLOUR_TEXT, "%s by thread %s, line %u%s", loads ? "read" : "written", label_within(frame, lowest),
              line, count > 1 ? label_printf(frame, ", and %u more", count - 1) : "");
}

static void write_cell(const Frame *frame, Page *page, const SharedTile *tile, uint32_t number, int64_t index)
{
    const TileArray *array = tile_array(tile, number);
    bool inside = index >= 0 && index < array->count;
    const TileCell *cell = inside ? &array->cells[index] : &(TileCell){.flags = CELL_STRAY};
    const char *value = inside ? label_cell_value(frame, array, (uint32_t)index, 8) : NULL;
    page_text(page, COLOUR_BRIGHT, "%s%s%s", label_cell(frame, array, index), value ? " = " : "", value ? value : "");
    uint64_t word = (array->variable->place + (uint64_t)index * array->layout.value_bytes) / BANK_BYTES;
    if (inside) page_text(page, COLOUR_DIM, "  bank\u00A0%u", (uint32_t)(word % BANK_COUNT));
    page_break(page);
    const CellFault *fault = cell_fault(cell->flags);
    if (fault) page_line(page, fault->colour, "%s", fault->words);
    if (inside && !(cell->flags & CELL_SET)) page_line(page, COLOUR_TEXT, "no thread has stored to it");
    if (cell->flags & CELL_SET && !(cell->flags & (CELL_ATOMIC | CELL_CONTESTED)))
        page_line(page, COLOUR_TEXT, "stored by thread %s, line %u", label_within(frame, cell->writer),
                  frame->launch->kernel->instructions[cell->store].source.line);
    if (cell->origin)
        page_line(page, COLOUR_LOAD, "from %s%s", label_element(frame, cell->origin),
                  cell->flags & CELL_MIXED ? " and more" : "");
    write_users(frame, page, tile, number, index, false);
    write_users(frame, page, tile, number, index, true);
}

void tile_notes_write(const Frame *frame, Page *page, const SharedTile *tile, uint32_t flags)
{
    write_interval(frame, page, tile);
    size_t number = frame->pointed.number;
    if (frame->link.kind != LINK_CELL || number >= tile->arrays->len) {
        write_key(frame, page, tile, flags);
        return;
    }
    const TileArray *array = tile_array(tile, number);
    write_cell(frame, page, tile, (uint32_t)number,
               (int64_t)(frame->link.address - array->variable->address) / array->layout.value_bytes);
}
