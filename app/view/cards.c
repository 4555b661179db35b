// What covers the canvas for a while: the help, and why the last launch failed.
#include "app/view/frame.h"
#include "app/view/keys.h"
#include "app/view/labels.h"

Box card_draw(const Frame *frame, Box within, float width, float height)
{
    float margin = 2 * frame->size;
    Point middle = box_middle(within);
    Box inside = box_rounded(box_overlap(box_at(middle.x - width / 2, middle.y - height / 2, width, height),
                                         box_inset(within, 1.5F * margin, 1.5F * margin)));
    Box card = box_inset(inside, -margin, -margin);
    paint_box(frame->painter, card, frame->size, COLOUR_PANEL);
    paint_outline(frame->painter, card, frame->size, roundf(frame->target.scale),
                  frame->results->failed && !frame->state->help ? COLOUR_ERROR : COLOUR_IDLE);
    return inside;
}

static float write_bindings(Page *page, size_t from, size_t to)
{
    float keys_width = 0;
    for (size_t i = from; i < to; i++) keys_width = fmaxf(keys_width, (float)strlen(bindings[i].keys) + 2);
    for (size_t i = from; i < to; i++) {
        page->indent = 0;
        if (bindings[i].heading && i > from) page_skip(page, 0.6F);
        if (bindings[i].heading) page_line(page, COLOUR_BRIGHT, "%s", bindings[i].heading);
        page_text(page, COLOUR_ACCENT, "%s", bindings[i].keys);
        page->indent = keys_width, page->x = keys_width * page->size;
        page_text(page, COLOUR_TEXT, "%s", bindings[i].help);
        page_break(page);
    }
    return page->y;
}

// In two columns, the second starting with the keys that change the launch.
void help_draw(const Frame *frame)
{
    Box window = frame->painter->clip;
    size_t half = 0;
    while (bindings[half].needs != NEEDS_REQUEST) half++;
    float size = frame->size, width = fminf(108 * size, box_width(window) - 6 * size), split = roundf(width * 0.56F);
    Page left = {.box = box_at(0, 0, split - 2 * size, 0), .size = size},
         right = {.box = box_at(0, 0, width - split, 0), .size = size};
    float height = fmaxf(write_bindings(&left, 0, half), write_bindings(&right, half, binding_count));

    paint_box(frame->painter, window, 0, faded(COLOUR_CANVAS, 0.6F));
    Box box = card_draw(frame, window, width, height);
    left = (Page){.painter = frame->painter, .box = box_at(box.left, box.top, split - 2 * size, height), .size = size};
    right = (Page){
        .painter = frame->painter, .box = box_at(box.left + split, box.top, width - split, height), .size = size};
    write_bindings(&left, 0, half);
    write_bindings(&right, half, binding_count);
}

// Where a line holds only a compiler's caret, its column; else -1.
static int caret_column(const char *line)
{
    size_t blanks = strspn(line, " ");
    return line[blanks] == '^' ? (int)blanks : -1;
}

// A quoted line of code and its caret must stay in step, so they slide and are cut instead of wrapping.
static void write_message_line(Page *page, const char *line, int length)
{
    int caret = MAX(caret_column(line), line[length] ? caret_column(line + length + 1) : -1);
    int columns = (int)page_columns(page), skipped = MIN(MAX(caret - columns * 2 / 3, 0), length);
    if (caret < 0)
        page_line(page, memmem(line, (size_t)length, "error", 5) ? COLOUR_BRIGHT : COLOUR_TEXT, "%.*s", length, line);
    else
        page_line(page, caret_column(line) < 0 ? COLOUR_DIM : COLOUR_ERROR, "%s",
                  shortened(format("%.*s", length - skipped, line + skipped).text, (float)columns).text);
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
        write_message_line(&trial, line, length);
        if (trial.y > most_height - line_height(page.size)) {
            int room = (int)(page_columns(&page) * floorf((most_height - page.y) / line_height(page.size) - 2) * 0.8F);
            if (room > 0) page_line(&page, COLOUR_TEXT, "%.*s…", MIN(room, length), line);
            page_line(&page, COLOUR_DIM, "The rest is in the terminal.");
            break;
        }
        write_message_line(&page, line, length);
        line += length + (line[length] == '\n');
    }
    return page.y;
}

void failure_draw(const Frame *frame)
{
    Box canvas = frame->regions.canvas;
    float size = frame->size, width = fminf(120 * size, box_width(canvas) - 6 * size);
    float most_height = fmaxf(box_height(canvas) * 0.6F, fminf(box_height(canvas) - 6 * size, 12 * line_height(size)));
    float height = write_failure(frame, (Page){.box = box_at(0, 0, width, 0), .size = size}, most_height);
    canvas.top = canvas.bottom - height - 6 * size;
    write_failure(frame,
                  (Page){.painter = frame->painter, .box = card_draw(frame, canvas, width, height), .size = size},
                  most_height);
}
