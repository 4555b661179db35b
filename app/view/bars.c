// The views' tabs above the canvas, and the status line at the window's foot.
#include "app/view/frame.h"
#include "app/view/labels.h"
#include "cuda/base/text.h"

void tabs_draw(Frame *frame)
{
    Box bar = frame->regions.tabs;
    float size = frame->size, line = line_height(size), top = roundf(box_middle(bar).y - line / 2), x = size,
          needed = 0;
    for (View view = 0; view < VIEW_COUNT; view++) needed += text_width(size, view_names[view]) + 4 * size;
    for (View view = 0; view < VIEW_COUNT; view++) {
        bool chosen = view == frame->view, named = chosen || needed + size <= bar.right;
        bool applies = view != VIEW_DIFFERENCE || (frame->buffer && frame->buffer->expected);
        Box tab = box_at(x, top - size / 4, named ? text_width(size, view_names[view]) + 4 * size : 3 * size,
                         line + size / 2);
        if (chosen) paint_box(frame->painter, tab, size * 0.6F, COLOUR_RULE);
        paint_text(frame->painter, (Point){x + size, top}, size, faded(COLOUR_ACCENT, applies ? 1 : 0.4F),
                   format("%u", view + 1).text);
        Colour colour = chosen ? COLOUR_BRIGHT : faded(COLOUR_DIM, applies ? 1 : 0.5F);
        if (named) paint_text(frame->painter, (Point){x + 3 * size, top}, size, colour, view_names[view]);
        frame_add_hotspot(frame, tab, (char)('1' + view), NULL);
        x = tab.right;
    }
    if (!frame->scene) return;
    double zoom = frame->lenses.camera.zoom;
    Label scale = zoom >= 1 ? format("%.3g×", zoom) : format("%.2g%%", fmin(zoom * 100, 99));
    float right = bar.right - 1.5F * size - text_width(size, scale.text), room = floorf((right - x) / size) - 4;
    if (room < 0) return;
    paint_text(frame->painter, (Point){right, top}, size, COLOUR_DIM, scale.text);
    Label name = shortened(frame->buffer->name, room);
    if (room >= 3)
        paint_text(frame->painter, (Point){right - 2 * size - text_width(size, name.text), top}, size, COLOUR_BRIGHT,
                   name.text);
}

// Those that apply, the most useful first.
static void draw_hints(Frame *frame, Box bar)
{
    bool any = !frame->program, lesson = frame->scene && frame->scene->lesson,
         builtin = frame->scene && frame->scene->builtin;
    const struct {
        const char *key, *words;
        bool applies;
    } hints[] = {
        {"?", "help", true},
        {"t", frame->state->request.lesson_fixed ? "mistake" : "fix", lesson},
        {"PageUp PageDown", "launch", !any},
        {"b", "block", any},
        {"m", "mapping", builtin},
        {"g", "guard", builtin},
        {"k", "kernel", builtin},
        {"n", "lesson", any},
        {"e", "next fault", true},
        {"space", "play", true},
        {"Tab", "buffer", true},
        {"z", "size", any},
        {"w", "sweep", any},
        {"0", "fit", true},
    };
    float size = frame->size, x = bar.left;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        Box box = box_at(x, bar.top, text_width(size, hints[i].key) + text_width(size, hints[i].words) + size,
                         box_height(bar));
        if (!hints[i].applies || box.right > bar.right) continue;
        x = paint_text(frame->painter, (Point){x, bar.top}, size, COLOUR_ACCENT, hints[i].key);
        x = paint_text(frame->painter, (Point){x + size, bar.top}, size, COLOUR_DIM, hints[i].words) + 3 * size;
        if (!hints[i].key[1]) frame_add_hotspot(frame, box, hints[i].key[0], NULL);
    }
}

static Label playback_label(const Frame *frame)
{
    ThreadPlace place = launch_place(frame->launch, frame->state->played - 1);
    Label warp = frame_is_close(frame) ? format(", warp %u", place.warp) : (Label){0};
    return format("%s block %s%s: %s of %s, in index order. A GPU promises no order.",
                  frame->state->playing ? "▶" : "‖", index_label(place.block, frame->launch->grid).text, warp.text,
                  grouped(place.block_number + 1ULL).text, grouped(dim3_volume(frame->launch->grid)).text);
}

void status_draw(Frame *frame)
{
    float size = frame->size;
    Box bar = box_inset(frame->regions.status, 1.5F * size, size / 2);
    const Subject *hovered = &frame->hovered;
    Label aside = {0}, message = {0};
    if (frame->busy)
        aside = format("working…");
    else if (hovered->kind && hovered->thread != NO_THREAD)
        aside = format("(%u,%u) %s", hovered->at.x, hovered->at.y, thread_label(frame->launch, hovered->thread).text);
    if (frame->state->played && frame->scene) message = playback_label(frame);
    if (frame->state->notice[0]) message = format("%s", frame->state->notice), aside = (Label){0};

    bar.right -= text_width(size, aside.text);
    paint_text(frame->painter, (Point){bar.right, bar.top}, size, COLOUR_TEXT, aside.text);
    if (aside.text[0]) bar.right -= 2 * size;
    if (!message.text[0]) {
        draw_hints(frame, bar);
        return;
    }
    paint_text(frame->painter, (Point){bar.left, bar.top}, size, frame->state->notice[0] ? COLOUR_WARNING : COLOUR_TEXT,
               shortened(message.text, box_width(bar) / size).text);
}
