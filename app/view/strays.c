// In the memory view: the bands before and after the buffer, where accesses that missed it landed.
#include "app/view/frame.h"
#include "cuda/base/text.h"

enum { BEFORE, AFTER };

static const BufferTally *tally_of(const Frame *frame)
{
    return &frame->trace->tally.buffers[frame->shown];
}

// A bit for each of 32 columns.
static uint32_t landings(const Frame *frame, int side, int line, int word)
{
    const BufferTally *tally = tally_of(frame);
    return tally->strays[FAULT_OOB_LOAD][side][line][word] | tally->strays[FAULT_OOB_STORE][side][line][word];
}

static bool landed(const Frame *frame, int side, int line, int column)
{
    return landings(frame, side, line, column / 32) >> column % 32 & 1;
}

static int count_lines(const Frame *frame, int side)
{
    for (int line = STRAY_LINES - 1; line >= 0 && frame->plane.of_memory; line--)
        for (int word = 0; word < STRAY_COLUMNS / 32; word++)
            if (landings(frame, side, line, word)) return line + 1;
    return 0;
}

// The band is as high as it is whatever the zoom, so that it is neither lost nor in the way.
static float band_height(const Frame *frame, int lines)
{
    return (float)lines * fmaxf(roundf(frame->size / 4), floorf(2 * frame->size / (float)lines));
}

float strays_height(const Frame *frame, int side)
{
    int lines = count_lines(frame, side);
    return lines ? band_height(frame, lines) + frame->size + line_height(frame->size) : 0;
}

static void draw_line(const Frame *frame, const Lens *lens, int side, int line, Box row)
{
    int64_t cells = frame->plane.size.x;
    for (int from = 0, to = 0; from < STRAY_COLUMNS; from = ++to) {
        if (!landed(frame, side, line, from)) continue;
        while (to + 1 < STRAY_COLUMNS && landed(frame, side, line, to + 1)) to++;
        Cell first = {(int64_t)divide_up((uint64_t)(from * cells), STRAY_COLUMNS), 0};
        Cell end = {MAX((int64_t)divide_up((uint64_t)((to + 1) * cells), STRAY_COLUMNS), first.x + 1), 0};
        Box run = lens_box(lens, first, end);
        paint_pattern(frame->painter, (Box){run.left, row.top, fmaxf(run.right, run.left + 3), row.bottom},
                      PATTERN_CROSS, COLOUR_STRAY);
    }
}

void strays_draw(const Frame *frame, const Lens *lens)
{
    Box buffer = lens_box(lens, (Cell){0, 0}, frame->plane.size);
    for (int side = BEFORE; side <= AFTER; side++) {
        int lines = count_lines(frame, side);
        if (!lines) continue;
        float height = band_height(frame, lines), step = height / (float)lines, gap = roundf(frame->size / 2);
        Box band = box_at(buffer.left, side == AFTER ? buffer.bottom + gap : buffer.top - gap - height,
                          box_width(buffer), height);
        paint_box(frame->painter, band, 0, COLOUR_RAISED);
        for (int line = 0; line < lines; line++) {
            float top = side == AFTER ? band.top + step * (float)line : band.bottom - step * (float)(line + 1);
            draw_line(frame, lens, side, line, (Box){0, top, 0, top + step});
        }
        if (frame->bare) continue;
        Label label =
            format("%d%s line%s %s %s", lines, lines == STRAY_LINES ? " or more" : "", plural((uint64_t)lines),
                   side == AFTER ? "past the end of" : "before the start of", frame->buffer->name);
        Point at = {fmaxf(band.left, lens->area.left),
                    side == AFTER ? band.bottom + 1 : band.top - line_height(frame->size)};
        paint_text(frame->painter, at, frame->size, COLOUR_ERROR, label.text);
    }
}
