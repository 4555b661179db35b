#include "app/view/panel.h"

#include "app/options/spelling.h"
#include "app/scene/lesson.h"
#include "app/view/labels.h"
#include "cuda/base/text.h"
#include "cuda/launch/element.h"

enum { MOST_PRINTED_LINES = 24 };

bool panel_affords(Panel *panel, Depth depth)
{
    if (depth != panel->depth + 1) return depth <= panel->depth;
    panel->wants_more |= panel->extras == 0;
    return panel->extras > 0 && panel->extras--;
}

void panel_section(Panel *panel)
{
    Page *page = &panel->page;
    float gap = panel->depth > DEPTH_SHORT ? 0.55F : 0.3F;
    page->indent = 0;
    page_skip(page, gap);
    Box rule = box_at(panel->frame->regions.panel.left, page->box.top + page->y, box_width(panel->frame->regions.panel),
                      roundf(panel->frame->target.scale));
    if (page->painter) paint_box(page->painter, rule, 0, COLOUR_RULE);
    page_skip(page, gap);
}

// A line of code after its number or sign, over a wash of `colour` if that is not 0.
static void write_code(Panel *panel, const char *margin, const char *code, Colour colour)
{
    Page *page = &panel->page, trial = *page;
    float indent = (float)strlen(margin) + 1;
    code += strspn(code, " \t");
    Label text = shortened(format("%.*s", (int)strcspn(code, "\r\n"), code).text,
                           (page_columns(page) - indent) * (colour ? 4.0F : 1.0F));
    trial.painter = NULL, trial.indent = indent;
    page_line(&trial, 0, "%s ", text.text);
    Box box = box_inset(box_at(page->box.left, page->box.top + page->y, box_width(page->box), trial.y - page->y),
                        -page->size / 2, 0);
    if (colour && page->painter) paint_box(page->painter, box, 0, faded(colour, 0.2F));
    page_text(page, colour ? colour : faded(COLOUR_DIM, 0.7F), "%s ", margin);
    page->indent = indent;
    page_text(page, colour ? COLOUR_BRIGHT : COLOUR_DIM, "%s", text.text);
    page->indent = 0;
    page_break(page);
}

void panel_source(Panel *panel, SourceLine source, Colour colour)
{
    const char *text = source.line ? scene_source(panel->frame->scene, source.file) : NULL;
    if (!text || !panel_affords(panel, DEPTH_BRIEF)) return;
    bool in_context = panel_affords(panel, panel->frame->scene->builtin ? DEPTH_FULL : DEPTH_USUAL);
    struct {
        const char *text;
        uint32_t number;
    } lines[3] = {{0}}; // it and the two before it that are not blank
    for (uint32_t number = 1; *text && number <= source.line; number++) {
        size_t length = strcspn(text, "\n");
        if (strspn(text, " \t\r") < length) {
            lines[0] = lines[1], lines[1] = lines[2];
            lines[2].text = text, lines[2].number = number;
        }
        text += length + (text[length] == '\n');
    }
    int digits = (int)strlen(format("%u", source.line).text);
    page_skip(&panel->page, 0.3F);
    for (size_t i = in_context ? 0 : 2; i < COUNT_OF(lines); i++)
        if (lines[i].text)
            write_code(panel, format("%*u", digits, lines[i].number).text, lines[i].text,
                       lines[i].number == source.line ? colour : 0);
}

// Always one line, so that the rest of the frame is the same on every machine.
static void write_device(Panel *panel)
{
    const Frame *frame = panel->frame;
    Label path = format("%s%s", *frame->path ? ", " : "", frame->path);
    float room = page_columns(&panel->page) - (float)strlen(path.text) - 3;
    page_line(&panel->page, COLOUR_DIM, "on %s%s", shortened(frame->device, room).text, path.text);
}

static void write_times(Panel *panel)
{
    const Frame *frame = panel->frame;
    Label times = format("traced %s", seconds_label(frame->trace->seconds).text);
    if (frame->results->untraced_seconds > 0)
        times = format("kernel %s, %s", seconds_label(frame->results->untraced_seconds).text, times.text);
    page_field(&panel->page, "time", NAME_WIDTH, COLOUR_TEXT, times.text);
}

static void write_launch(Panel *panel)
{
    const Frame *frame = panel->frame;
    const Launch *launch = frame->launch;
    const BuiltinChoice *choice = &frame->scene->choice;
    const Shape *shape = &frame->buffer->shape;
    Page *page = &panel->page;
    if (frame->program)
        page_line(page, COLOUR_DIM, "launch %s of %s",
                  grouped(recording_record(frame->program, frame->state->launch)->number).text,
                  grouped(frame->program->launches).text);
    Label name = shortened(launch->kernel->name, page_columns(page) * (panel->depth >= DEPTH_USUAL ? 4.0F : 1.0F));
    Label sizes = format("<<<%s,\u00A0%s>>>", index_label(launch->grid, launch->grid).text,
                         index_label(launch->block, launch->block).text);
    page->size = roundf(frame->size * 1.2F);
    if (text_width(page->size, name.text) + text_width(page->size, sizes.text) > box_width(page->box))
        page->size = frame->size;
    page_text(page, COLOUR_BRIGHT, "%s", name.text);
    page_text(page, COLOUR_ACCENT, "%s", sizes.text);
    page_skip(page, 0.25F);
    page->size = frame->size;

    Label layout =
        format("%u×%u %s %s", shape->width, shape->height, format_name(shape).text, layout_names[shape->layout]);
    if (shape_pitch(shape) != shape_line_bytes(shape))
        layout = format("%s, pitch\u00A0%s", layout.text, grouped(shape_pitch(shape)).text);
    page_field(page, frame->buffer->name, NAME_WIDTH, COLOUR_TEXT, layout.text);
    uint64_t threads = launch_threads(launch);
    page_field(
        page, "threads", NAME_WIDTH, COLOUR_TEXT,
        format("%s, %s idle", grouped(threads).text, grouped(threads - frame->trace->tally.storing_threads).text).text);
    if (frame->scene->builtin)
        page_field(page, "mapping", NAME_WIDTH,
                   choice->unguarded || choice->stride != STRIDE_PITCH ? COLOUR_WARNING : COLOUR_TEXT,
                   format("%s, guard\u00A0%s, stride\u00A0%s", mapping_names[choice->mapping],
                          choice->unguarded ? "off" : "on", stride_names[choice->stride])
                       .text);
    if (frame->live) write_times(panel);
}

static void write_lesson(Panel *panel)
{
    const Lesson *lesson = panel->frame->scene->lesson;
    bool fixed = panel->frame->state->request.lesson_fixed;
    Page *page = &panel->page;
    panel_section(panel);
    page_text(page, COLOUR_ACCENT, "%s: ", lesson->name);
    page_text(page, fixed ? COLOUR_GOOD : COLOUR_WARNING, fixed ? "the fix" : "the mistake");
    if (panel_affords(panel, panel->frame->subject.kind ? DEPTH_USUAL : DEPTH_BRIEF))
        page_line(page, COLOUR_TEXT, "%s", lesson->sentences[fixed]);
    page_skip(page, 0.3F);
    for (const LessonChange *change = lesson->changes; change < lesson->changes + lesson->change_count; change++)
        if ((fixed || !change->in_fix) && panel_affords(panel, fixed && change->in_fix ? DEPTH_BRIEF : DEPTH_SHORT))
            write_code(panel, change->in_fix ? "+" : "-", change->text, change->in_fix ? COLOUR_GOOD : COLOUR_ERROR);
}

static void write_traffic(Page *page, const char *name, const Traffic *traffic)
{
    if (!traffic->requests) return;
    double requests = (double)traffic->requests;
    page_field(page, name, NAME_WIDTH, COLOUR_TEXT,
               format("%.1f sectors/request, %.1f ideal", (double)traffic->sectors / requests,
                      (double)traffic->ideal_sectors / requests)
                   .text);
}

static void write_counts(Panel *panel)
{
    const Frame *frame = panel->frame;
    const Diagnosis *diagnosis = &frame->results->diagnosis;
    const Region *marked = frame->summary->marked;
    const Offence *faults = frame->trace->tally.buffers[frame->shown].faults;
    Page *page = &panel->page;
    if (!panel_affords(panel, DEPTH_SHORT)) return;
    panel_section(panel);
    if (!frame_shows_input(frame))
        page_field(page, "elements", NAME_WIDTH, COLOUR_TEXT,
                   format("%s: %s\u00A0unwritten, %s\u00A0contested",
                          grouped(shape_elements(&frame->buffer->shape)).text,
                          grouped(marked[MARK_UNWRITTEN].count).text, grouped(marked[MARK_CONTESTED].count).text)
                       .text);
    page_field(page, "outside", NAME_WIDTH, COLOUR_TEXT,
               format("%s: %s threads store, %s\u00A0load", shortened(frame->buffer->name, 12).text,
                      grouped(faults[FAULT_OOB_STORE].threads).text, grouped(faults[FAULT_OOB_LOAD].threads).text)
                   .text);
    if (panel_affords(panel, DEPTH_USUAL)) {
        write_traffic(page, "loads", &frame->trace->tally.loads);
        write_traffic(page, "stores", &frame->trace->tally.stores);
    }
    for (uint32_t i = 0; frame->results->diagnosed && i < diagnosis->index_count; i++)
        if (panel_affords(panel, i == 0 ? DEPTH_SHORT : i < 2 ? DEPTH_AMPLE : DEPTH_FULL))
            page_field(page, i ? "" : "index", NAME_WIDTH, COLOUR_TEXT, diagnosis->indexes[i].text);
}

static void write_printed(Panel *panel)
{
    const Blob *printed = panel->frame->trace->printed;
    if (!printed || !panel_affords(panel, DEPTH_USUAL)) return;
    panel_section(panel);
    const char *text = (const char *)printed->data;
    for (int lines = panel_affords(panel, DEPTH_FULL) ? MOST_PRINTED_LINES : 3; *text && lines > 0; lines--) {
        size_t length = strcspn(text, "\n");
        page_field(&panel->page, text == (const char *)printed->data ? "printed" : "", NAME_WIDTH, COLOUR_TEXT,
                   format("%.*s", (int)MIN(length, sizeof(Label)), text).text);
        text += length + (text[length] == '\n');
    }
    if (*text) page_field(&panel->page, "", NAME_WIDTH, COLOUR_DIM, "… `gridlens check` prints it all");
}

static void write_options(Panel *panel)
{
    const Scene *scene = panel->frame->scene;
    Page *page = &panel->page;
    bool assumed = scene->assumptions[0];
    if (!(scene->options[0] || assumed) || !panel_affords(panel, assumed                           ? DEPTH_BRIEF
                                                                 : scene->builtin || scene->lesson ? DEPTH_USUAL
                                                                                                   : DEPTH_SHORT))
        return;
    panel_section(panel);
    page_line(page, COLOUR_DIM, "%s", scene->options);
    if (scene->own_launch[0] && panel_affords(panel, DEPTH_SHORT))
        page_field(page, "the file", NAME_WIDTH, COLOUR_TEXT, scene->own_launch);
    if (assumed && panel_affords(panel, DEPTH_SHORT))
        page_field(page, "assumed", NAME_WIDTH, COLOUR_WARNING, scene->assumptions);
    if (scene->has_main && !panel->frame->program && panel_affords(panel, DEPTH_USUAL))
        page_line(page, COLOUR_ACCENT,
                  "This file has a main: `gridlens run` shows its launches as it really makes them.");
}

static Panel write_panel(Frame *frame, Painter *painter, Box box, Depth depth, int extras)
{
    Panel panel = {frame, {.painter = painter, .box = box, .size = frame->size}, depth, extras, false};
    write_device(&panel);
    write_launch(&panel);
    if (frame->scene->lesson) write_lesson(&panel);
    findings_write(&panel);
    inspector_write(&panel);
    write_counts(&panel);
    write_options(&panel);
    write_printed(&panel);
    page_break(&panel.page);
    return panel;
}

void panel_draw(Frame *frame)
{
    Box region = frame->regions.panel, box = box_inset(region, 2 * frame->size, frame->size);
    float line = line_height(frame->size);
    if (!frame->scene) return;
    Panel trial = write_panel(frame, NULL, box, DEPTH_FULL, 0);
    float full_height = trial.page.y, hidden = fmaxf(full_height - box_height(box), 0);
    frame->scroll = fminf(frame->scroll, hidden > 0 ? hidden + 1 : 0);
    if (hidden > 0 && frame->scroll == 0) box.bottom -= line;
    while (frame->scroll == 0 && trial.page.y > box_height(box) && trial.depth > DEPTH_BARE)
        trial = write_panel(frame, NULL, box, trial.depth - 1, 0);
    int extras = 0;
    for (Panel more = trial; more.wants_more; extras++) {
        more = write_panel(frame, NULL, box, trial.depth, extras + 1);
        if (more.page.y > box_height(box)) break;
    }

    if (hidden > 0 && frame->scroll == 0) {
        paint_text(frame->painter, (Point){box.left, box.bottom + frame->size / 2}, frame->size,
                   faded(COLOUR_DIM, 0.7F), "↓ scroll for more");
        frame->painter->clip.bottom = box.bottom;
    } else if (hidden > 0) {
        float scale = box_height(box) / full_height;
        Box thumb = box_at(region.right - frame->size, box.top + frame->scroll * scale, frame->size / 2,
                           box_height(box) * scale);
        paint_box(frame->painter, thumb, frame->size, COLOUR_IDLE);
    }
    box.top -= frame->scroll;
    write_panel(frame, frame->painter, box, trial.depth, extras);
}
