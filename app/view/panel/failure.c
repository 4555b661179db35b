#include "app/view/panel/failure.h"

#include "app/view/gl/page.h"
#include "app/view/model/labels.h"
#include "app/view/panel/card.h"

// Where a line holds only a compiler's caret, its column; else -1.
static int caret_column(const char *line)
{
    size_t blanks = strspn(line, " ");
    return line[blanks] == '^' ? (int)blanks : -1;
}

// A quoted line of code and its caret must stay in step, so they slide and are cut instead of wrapping.
static void write_message_line(const Frame *frame, Page *page, const char *line, int length)
{
    int caret = MAX(caret_column(line), line[length] ? caret_column(line + length + 1) : -1);
    int columns = (int)page_columns(page);
    int skipped = MIN(MAX(caret - columns * 2 / 3, 0), length);
    if (caret < 0)
        page_line(page, memmem(line, (size_t)length, "error", 5) ? COLOUR_BRIGHT : COLOUR_TEXT, "%.*s", length, line);
    else
        page_line(
            page, caret_column(line) < 0 ? COLOUR_DIM : COLOUR_ERROR, "%s",
            label_shortened(frame, label_printf(frame, "%.*s", length - skipped, line + skipped), (float)columns));
}

// As many lines as fit, since a compiler's first messages are the ones that count.
static float write_failure(const Frame *frame, Page page, float most_height)
{
    page_line(&page, COLOUR_ERROR, "That did not run.%s", frame->scene ? " This is the last good picture." : "");
    page_skip(&page, 0.5F);
    for (const char *line = frame->results->failure.text; *line;) {
        int length = (int)strcspn(line, "\n");
        Page trial = page;
        trial.painter = NULL;
        write_message_line(frame, &trial, line, length);
        if (trial.y > most_height - line_height(page.size)) {
            int room = (int)(page_columns(&page) * floorf((most_height - page.y) / line_height(page.size) - 2) * 0.8F);
            if (room > 0) page_line(&page, COLOUR_TEXT, "%.*s…", MIN(room, length), line);
            page_line(&page, COLOUR_DIM, "The rest is in the terminal.");
            break;
        }
        write_message_line(frame, &page, line, length);
        line += length + (line[length] == '\n');
    }
    return page.y;
}

void failure_draw(const Frame *frame, Painter *painter)
{
    Box canvas = frame->regions.canvas;
    float size = frame->size;
    float width = fminf(120 * size, box_width(canvas) - 6 * size);
    float most_height = fmaxf(box_height(canvas) * 0.6F, fminf(box_height(canvas) - 6 * size, 12 * line_height(size)));
    float height = write_failure(frame, (Page){.box = box_at(0, 0, width, 0), .size = size}, most_height);
    canvas.top = canvas.bottom - height - 6 * size;
    write_failure(frame,
                  (Page){.painter = painter, .box = card_draw(frame, painter, canvas, width, height), .size = size},
                  most_height);
}
