#include "app/view/panel/status.h"

#include "app/scene/lesson.h"
#include "app/view/gl/page.h"
#include "app/view/model/findings.h"
#include "app/view/model/labels.h"
#include "app/view/model/lesson_state.h"
#include "app/view/panel/launch_line.h"
#include "app/view/panel/line_values.h"
#include "cuda/base/text.h"

enum { ASIDE_COLUMNS = 46 };

// Those that apply, the most useful first.
static void draw_hints(const Frame *frame, Painter *painter, Box bar)
{
    bool any = !frame->program;
    bool lesson = frame->scene && frame->scene->lesson && frame->scene->lesson->has_fix;
    bool builtin = frame->scene && frame->scene->builtin;
    const Shape *shape = frame->scene ? &frame->buffer->shape : &(Shape){0};
    const struct {
        const char *key, *words;
        bool applies;
    } hints[] = {
        {"?", "help", true},
        {"R", "run main()", frame->scene && scene_may_be_run(frame->scene)},
        {"t", frame->state->request.lesson_fixed ? "mistake" : "fix", lesson},
        {"t", "as written", frame->results->picture.mend},
        {"t", "patched", frame->results->mend && frame->results->mend->revision},
        {"PageUp PageDown", "launch", !any && frame->program->records->len > 1},
        {"< >", "slice", shape->depth > 1},
        {"c", "plane", shape->video || (shape->layout == LAYOUT_PLANES && shape->channels > 1)},
        {"c", "channel", shape->layout != LAYOUT_PLANES && shape->channels > MAX_SHOWN_CHANNELS},
        {"k", "kernel", frame->state->request.kernel_path && frame->results->entries.count > 1},
        {"a", frame->state->request.fit ? "own launch" : "another launch",
         frame->state->request.fit ||
             (frame->state->request.kernel_path && frame->scene && frame->scene->follows_own_launch)},
        {"b", "block", any},
        {"#", "numbers", any},
        {"m", "mapping", builtin},
        {"g", "guard", builtin},
        {"k", "kernel", builtin},
        {"n", "next lesson", frame->scene && frame->scene->lesson},
        {"L", "lessons", any},
        {"e", "next fault", frame_launch_findings(frame) > 0},
        {"space", "play", true},
        {"Tab", "buffer", true},
        {"z", "size", any},
        {"w", "sweep", any},
        {"0", "fit", true},
    };
    float size = frame->size;
    float x = bar.left;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        Box box = box_at(x, bar.top, text_width(size, hints[i].key) + text_width(size, hints[i].words) + size,
                         box_height(bar));
        if (!hints[i].applies || box.right > bar.right) continue;
        x = paint_text(painter, (Point){x, bar.top}, size, COLOUR_ACCENT, hints[i].key);
        x = paint_text(painter, (Point){x + size, bar.top}, size, COLOUR_DIM, hints[i].words) + 3 * size;
        if (!strchr(hints[i].key, ' '))
            paint_hotspot(painter, (Hotspot){.box = box, .kind = HOTSPOT_KEY, .key = hints[i].key});
    }
}

static const char *playback_label(const Frame *frame)
{
    ThreadPlace place = launch_place(frame->launch, frame->state->played - 1);
    const char *warp = frame_is_close(frame) ? label_printf(frame, ", warp %u", place.warp) : "";
    return label_printf(frame, "%s block %s%s: %s of %s, in index order. A GPU promises no order.",
                        frame->state->playing ? "▶" : "‖", label_index(frame, place.block, frame->launch->grid), warp,
                        grouped(place.block_number + 1ULL).text, grouped(dim3_volume(frame->launch->grid)).text);
}

void status_draw(const Frame *frame, Painter *painter)
{
    float size = frame->size;
    Box bar = box_inset(frame->regions.status, 1.5F * size, size / 2);
    const Subject *hovered = &frame->hovered;
    const char *aside = label_printf(frame, "on %s%s%s", frame->device, *frame->path ? ", " : "", frame->path);
    const char *message = "";
    if (frame->busy)
        aside = "working…";
    else if (hovered->kind && hovered->thread != NO_THREAD)
        aside = label_printf(frame, "%s %s", label_pixel(frame, hovered->at), label_thread(frame, hovered->thread));
    if (frame->state->played && frame->scene) message = playback_label(frame);
    if (frame->scene && frame->pointed.kind == HOTSPOT_LINE) message = line_outcomes_text(frame, frame->pointed.line);
    if (frame->scene && launch_line_hint(frame)) message = launch_line_hint(frame);
    if (frame->state->notice) message = frame->state->notice;

    if (!message[0]) { // the aside always has the same room, so that the hints stay as they are
        aside = label_shortened(frame, aside, ASIDE_COLUMNS);
        paint_text(painter, (Point){bar.right - text_width(size, aside), bar.top}, size, COLOUR_DIM, aside);
        bar.right -= (ASIDE_COLUMNS + 2) * size;
        draw_hints(frame, painter, bar);
        return;
    }
    paint_text(painter, (Point){bar.left, bar.top}, size, frame->state->notice ? COLOUR_WARNING : COLOUR_TEXT,
               label_shortened(frame, message, box_width(bar) / size));
}
