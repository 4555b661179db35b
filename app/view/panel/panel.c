// Nothing that depends on the pointer may decide a height here. The pixel's pane is always as high, and the notes and
// the source share the rest by what they hold.
#include "app/view/panel/panel.h"

#include "app/view/model/findings.h"
#include "app/view/model/labels.h"
#include "app/view/model/lesson_state.h"
#include "app/view/panel/details.h"
#include "app/view/panel/finding_list.h"
#include "app/view/panel/inspector.h"
#include "app/view/panel/launch_line.h"
#include "app/view/panel/lesson_text.h"
#include "app/view/panel/source_pane.h"
#include "cuda/base/text.h"

enum { PIXEL_LINES = 4 };
static const float NOTES_SHARE = 0.5F; // of their room, where neither the notes nor the source fit

static void write_findings_page(const Frame *frame, Page *page)
{
    lesson_text_write(frame, page);
    if (frame_holds_answer(frame)) return;
    if (frame->scene->lesson) page_skip(page, 0.6F);
    finding_list_write(frame, page);
}

static NotesPage notes_page(const Frame *frame)
{
    NotesPage page = frame->state->panel.page;
    return page == NOTES_PRINTED && !frame->trace->printed ? NOTES_FINDINGS : page;
}

static size_t count_assumptions(const Scene *scene)
{
    size_t count = 0;
    for (const char *at = scene->assumptions; *at; at += *at == '\n', count++) at += strcspn(at, "\n");
    return count;
}

// The first tab counts what its page holds, since some of that may be scrolled out of sight.
static void write_tabs(const Frame *frame, Page *page)
{
    size_t findings = frame_launch_findings(frame) + frame_host_findings(frame);
    size_t assumed = count_assumptions(frame->scene);
    const char *first = findings ? label_printf(frame, "%zu finding%s", findings, plural(findings)) : "findings";
    if (frame->scene->lesson) first = findings ? label_printf(frame, "lesson, %s", first) : "lesson";
    const char *names[] = {first, "details", frame->trace->printed ? "printed" : NULL};
    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
        bool is_chosen = i == notes_page(frame);
        float left = page->mid_line ? page->x : 0, stroke = roundf(2 * frame->scale);
        pane_button(frame, page, is_chosen ? COLOUR_BRIGHT : COLOUR_DIM, names[i],
                    (Hotspot){.kind = HOTSPOT_NOTES_PAGE, .number = i});
        if (i == NOTES_FINDINGS && assumed)
            page_text(page, COLOUR_WARNING, ", %zu assumption%s", assumed, plural(assumed));
        if (is_chosen)
            paint_box(page->painter,
                      box_at(page->box.left + left, page->box.top + line_height(page->size), page->x - left, stroke), 0,
                      COLOUR_ACCENT);
        page_text(page, COLOUR_DIM, "   ");
    }
}

// At the right of the tabs, as a product where that fits.
static void write_thread_count(const Frame *frame, Page *page)
{
    const Launch *launch = frame->launch;
    uint64_t blocks = dim3_volume(launch->grid), threads = launch_threads(launch);
    const char *count = label_printf(frame, "%s thread%s", grouped(threads).text, plural(threads));
    const char *product = label_printf(frame, "%s block%s × %s = %s", grouped(blocks).text, plural(blocks),
                                       grouped(dim3_volume(launch->block)).text, count);
    float room = box_width(page->box) - page->x;
    const char *text = text_width(page->size, product) <= room ? product
                       : text_width(page->size, count) <= room ? count
                                                               : "";
    paint_text(page->painter, (Point){page->box.right - text_width(page->size, text), page->box.top}, page->size,
               COLOUR_DIM, text);
}

// Takes so much from the top of `room`.
static Box take(Box *room, float height)
{
    Box box = *room;
    box.bottom = room->top = fminf(room->top + height, room->bottom);
    return box;
}

static void draw_rule(const Frame *frame, Painter *painter, Box below)
{
    paint_box(painter, box_at(below.left, below.top, box_width(below), roundf(frame->scale)), 0, COLOUR_RULE);
}

// The height stays as it was while the findings are on their way, or change under a drag.
static float notes_height(const Frame *frame, float room, float needed, float source_needs)
{
    float last = box_height(frame->panel.panes[PANE_NOTES].box);
    bool holds = last > 0 && (!frame->diagnosis || frame->state->panel.edit.stage == EDIT_DRAGGED);
    return roundf(fminf(holds ? last : needed, fmaxf(room * NOTES_SHARE, room - source_needs)));
}

PanelLayout panel_draw(const Frame *frame, Painter *painter)
{
    static PaneWriter *const pages[] = {write_findings_page, details_write, printed_write};
    const PanelState *state = &frame->state->panel;
    float line = line_height(frame->size);
    Box room = frame->regions.panel;
    Page launch = pane_page(frame, painter, take(&room, pane_height(frame, launch_line_write)));
    launch_line_write(frame, &launch);
    draw_rule(frame, painter, room);
    Page tabs = pane_page(frame, painter, take(&room, line + frame->size));
    write_tabs(frame, &tabs);
    write_thread_count(frame, &tabs);

    PaneWriter *write_notes = pages[notes_page(frame)];
    float notes_need = pane_height(frame, write_notes), source_needs = pane_height(frame, source_pane_write);
    float pixel_height = PIXEL_LINES * line + roundf(1.2F * frame->size);
    Box notes = take(&room, notes_height(frame, box_height(room) - pixel_height, notes_need, source_needs));
    Box pixel = take(&room, pixel_height);
    float roomy_needs = source_needs < box_height(room) ? pane_height(frame, source_pane_write_roomy) : INFINITY;
    bool is_roomy = roomy_needs <= box_height(room);
    int source_scroll = state->source_scrolled ? state->scroll[PANE_SOURCE] : source_pane_scroll(frame, room);
    Box caveat = room; // it covers the foot of the source, which stays where it is
    caveat.top = room.bottom = fmaxf(room.bottom - pane_height(frame, source_caveat_write), room.top);
    paint_box(painter, caveat, 0, COLOUR_RAISED);
    Page note = pane_page(frame, painter, caveat);
    source_caveat_write(frame, &note);

    PanelLayout layout;
    layout.panes[PANE_NOTES] =
        pane_draw(frame, painter, PANE_NOTES, notes, notes_need, state->scroll[PANE_NOTES], write_notes);
    layout.panes[PANE_PIXEL] = pane_draw(frame, painter, PANE_PIXEL, pixel, pane_height(frame, inspector_write),
                                         state->scroll[PANE_PIXEL], inspector_write);
    layout.panes[PANE_SOURCE] = pane_draw(frame, painter, PANE_SOURCE, room, is_roomy ? roomy_needs : source_needs,
                                          source_scroll, is_roomy ? source_pane_write_roomy : source_pane_write);
    draw_rule(frame, painter, pixel);
    draw_rule(frame, painter, room);
    return layout;
}
