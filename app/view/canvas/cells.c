#include "app/view/canvas/cells.h"

#include <stdlib.h>

#include "app/view/gl/gather.h"
#include "app/view/model/labels.h"
#include "app/view/model/lookups.h"

enum { MOST_LINES = 2 + MAX_SHOWN_CHANNELS, PAIR_COLUMNS = 7, TINIEST_TEXT = 5 };

typedef struct {
    const char *text;
    Colour colour;
} CellLine;

// Colours under the text are anything at all, so it gets a dark plate: a thinner one if it leaves little else.
static void draw_lines(Painter *painter, Box box, float size, const CellLine *lines, int count)
{
    float widest = 0;
    float step = roundf(size * 1.9F);
    for (int i = 0; i < count; i++) widest = fmaxf(widest, text_width(size, lines[i].text));
    if (count == 0 || widest > box_width(box) - 2) return;
    Point middle = box_middle(box);
    Box plate = box_at(middle.x - widest / 2, middle.y - step * (float)count / 2, widest, step * (float)count);
    bool crowded = box_height(plate) > 0.7F * box_height(box) && widest > 0.6F * box_width(box) &&
                   lines[0].colour != COLOUR_CONTESTED; // which is also the colour beneath it
    paint_box(painter, box_overlap(box_inset(plate, -size / 2, -1), box_inset(box, 1, 1)), size / 2,
              faded(COLOUR_CANVAS, crowded ? 0.5F : 0.72F));
    for (int i = 0; i < count; i++)
        paint_centred(painter, (Point){middle.x, plate.top + step * ((float)i + 0.5F)}, size, lines[i].colour,
                      lines[i].text);
}

static const char *short_index(const Frame *frame, char letter, Dim3 index, Dim3 size)
{
    if (size.z > 1) return label_printf(frame, "%c%u,%u,%u", letter, index.x, index.y, index.z);
    return size.y > 1 ? label_printf(frame, "%c%u,%u", letter, index.x, index.y)
                      : label_printf(frame, "%c%u", letter, index.x);
}

// As from second_writers_find(). Until that is known, they disagree, and the second runs with the first.
static uint32_t second_writer(const Frame *frame, const ElementSample *sample)
{
    const Blob *words = frame_second_writers(frame);
    if (!words) return sample->owner | WRITERS_DISAGREE;
    return ((const uint32_t *)words->data)[sample->offset >> frame->trace->layout.cell_shift];
}

static bool has_run(const Frame *frame, uint32_t owner)
{
    return !frame->state->played || !owner_exists(owner) || owner_thread(owner) < frame->state->played;
}

// The most telling first.
static void owner_lines(const Frame *frame, const ElementSample *sample, CellLine lines[2])
{
    ThreadPlace place = launch_place(frame->launch, owner_thread(sample->owner));
    bool by_warp = frame->view == VIEW_WARPS || frame->view == VIEW_COALESCING;
    lines[0].text =
        by_warp ? label_printf(frame, "L%u", place.lane) : short_index(frame, 't', place.thread, frame->launch->block);
    lines[1].text =
        by_warp ? label_printf(frame, "w%u", place.warp) : short_index(frame, 'b', place.block, frame->launch->grid);
    bool contested = owner_is_contested(sample->owner) && has_run(frame, second_writer(frame, sample));
    if (contested) lines[0].text = label_printf(frame, "%s+", lines[0].text);
    lines[0].colour = contested ? COLOUR_CONTESTED : COLOUR_BRIGHT;
    lines[1].colour = COLOUR_TINT_3;
}

static bool was_never_set(const Frame *frame, const ElementSample *sample)
{
    if (owner_exists(sample->owner)) return false;
    if (!frame->buffer->unset)
        return frame->scene->record->of_program && !frame->buffer->contents; // as it was allocated
    return buffer_starts_unset(frame->buffer, sample->offset);
}

// What a raced element holds is chance, as is a contested one's unless its writers agree. Only the result view shows
// it.
static const char *value_of(const Frame *frame, const ElementSample *sample, int most_characters)
{
    bool chance = (owner_is_contested(sample->owner) && second_writer(frame, sample) & WRITERS_DISAGREE) ||
                  sample->owner & OWNER_RACED || frame_flaws_at(frame, sample->offset) & FLAWS_OF_CHANCE ||
                  was_never_set(frame, sample);
    return chance && frame->view != VIEW_RESULT
               ? "?"
               : label_value(frame, frame->buffer->shape.type, sample->value, most_characters);
}

// A band for each channel, as the shader draws them.
static void draw_channels_apart(const Frame *frame, Painter *painter, Box box, float size, const ElementSample *samples,
                                int count)
{
    float height = box_height(box) / (float)count;
    int columns = (int)(box_width(box) / size) - 1;
    for (int k = 0; k < count && height >= size * 1.9F; k++) {
        CellLine line = {"-", COLOUR_TEXT}, owner[2];
        if (owner_exists(samples[k].owner)) {
            owner_lines(frame, &samples[k], owner);
            const char *value = value_of(frame, &samples[k], 6);
            line.text = label_printf(frame, "%s %s %s", owner[1].text, owner[0].text, value);
            if ((int)strlen(line.text) > columns) line.text = label_printf(frame, "%s %s", owner[0].text, value);
            if ((int)strlen(line.text) > columns) line.text = owner[0].text;
        }
        if (has_run(frame, samples[k].owner))
            draw_lines(painter, box_at(box.left, box.top + height * (float)k, box_width(box), height), size, &line, 1);
    }
}

static void draw_cell(const Frame *frame, Painter *painter, Box box, float size, const ElementSample *samples,
                      int count)
{
    static const Colour channel_colours[MAX_SHOWN_CHANNELS] = {0xFFB3A8FF, 0xA9F0B4FF, 0xB1CEFFFF, COLOUR_TEXT};
    for (int k = 1; k < count && frame->view != VIEW_RESULT; k++)
        if (samples[k].owner != samples[0].owner) {
            draw_channels_apart(frame, painter, box, size, samples, count);
            return;
        }
    if (!has_run(frame, samples->owner)) return;

    int room = (int)((box_height(box) - 3) / roundf(size * 1.9F));
    int columns = (int)((box_width(box) - 3) / size);
    int used = 0;
    int owner_room = owner_exists(samples->owner) && frame->view != VIEW_RESULT ? MIN(room, 2) : 0;
    if (frame->is_input && box_width(box) < 7 * frame->size) owner_room = 0; // its values matter more
    int abreast = count > 1 && owner_room + count > room && columns >= PAIR_COLUMNS ? 2 : 1;
    int value_room = (count + abreast - 1) / abreast;
    if (owner_room == 2 && value_room + 1 == room) owner_room = 1; // its colour tells the block
    CellLine lines[MOST_LINES], owner[2];
    if (owner_room) owner_lines(frame, samples, owner);
    while (owner_room-- > 0)
        if ((int)strlen(owner[owner_room].text) <= columns) lines[used++] = owner[owner_room];
    for (int k = 0; k < count && used + value_room <= room; k += abreast, value_room--) {
        int width = MIN((columns + 1) / abreast - 1, 8);
        const char *value = value_of(frame, &samples[k], width);
        if (abreast == 2 && k + 1 < count)
            value = label_printf(frame, "%s %s", value, value_of(frame, &samples[k + 1], width));
        if ((int)strlen(value) > columns) value = "…";
        lines[used++] = (CellLine){value, count > 2 && abreast == 1 ? channel_colours[k] : COLOUR_TEXT};
    }
    draw_lines(painter, box, size, lines, used);
}

static float smallest_text(const Frame *frame)
{
    return roundf(frame->size / 2 + 1.6F);
}

bool cells_have_room(const Frame *frame)
{
    return frame->viewports.items->scale_x >= 5.5F * smallest_text(frame) && frame_is_close(frame);
}

static float text_size(const Frame *frame, const Viewport *viewport, uint32_t values)
{
    float lines = (float)values + (frame->view == VIEW_RESULT ? 1.0F : 2.0F);
    float least = smallest_text(frame);
    float size = clampf(floorf(fminf((float)viewport->scale_x / 9, (float)viewport->scale_y / (2.3F * lines))), least,
                        roundf(frame->size * 1.5F));
    // One size smaller still, if only then two values fit side by side.
    float paired = floorf(((float)viewport->scale_x - 3) / PAIR_COLUMNS);
    return values > 1 && paired == least - 1 && paired >= TINIEST_TEXT ? paired : size;
}

bool cells_draw(const Frame *frame, Renderer *renderer, const Viewport *viewport, Error *error)
{
    Cell first, end;

    if (!cells_have_room(frame) || !viewport_visible(viewport, frame->plane.size, &first, &end)) return true;
    Lattice lattice = lattice_of_cells(frame, first, end);
    ElementSample *samples = gather_samples(renderer, frame, lattice, error);
    if (!samples) return false;

    float size = text_size(frame, viewport, lattice.counts[0]);
    const Shape *shape = &frame->buffer->shape;
    const ElementSample *sample = samples;
    for (Cell cell = first; cell.y < end.y; cell.y++, cell.x = first.x) {
        for (; cell.x < end.x; cell.x++, sample += lattice.counts[0]) {
            bool padding = sample->offset % shape_pitch(shape) >= shape_line_bytes(shape);
            if (!padding || owner_exists(sample->owner))
                draw_cell(frame, &renderer->painter, viewport_cell_box(viewport, cell), size, sample,
                          (int)lattice.counts[0]);
        }
    }
    free(samples);
    return true;
}
