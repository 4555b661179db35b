#include "app/view/panel/section.h"

#include "app/view/model/labels.h"

bool panel_affords(Panel *panel, PanelDepth depth)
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
                      roundf(panel->frame->scale));
    if (page->painter) paint_box(page->painter, rule, 0, COLOUR_RULE);
    page_skip(page, gap);
}

void panel_code(Panel *panel, const char *margin, const char *code, Colour colour)
{
    Page *page = &panel->page;
    Page trial = *page;
    float indent = (float)strlen(margin) + 1;
    code += strspn(code, " \t");
    const char *text =
        label_shortened(panel->frame, label_printf(panel->frame, "%.*s", (int)strcspn(code, "\r\n"), code),
                        (page_columns(page) - indent) * (colour ? 4.0F : 1.0F));
    trial.painter = NULL;
    trial.indent = indent;
    page_line(&trial, 0, "%s ", text);
    Box box = box_inset(box_at(page->box.left, page->box.top + page->y, box_width(page->box), trial.y - page->y),
                        -page->size / 2, 0);
    if (colour && page->painter) paint_box(page->painter, box, 0, faded(colour, 0.2F));
    page_text(page, colour ? colour : faded(COLOUR_DIM, 0.7F), "%s ", margin);
    page->indent = indent;
    page_text(page, colour ? COLOUR_BRIGHT : COLOUR_DIM, "%s", text);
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
            lines[0] = lines[1];
            lines[1] = lines[2];
            lines[2].text = text;
            lines[2].number = number;
        }
        text += length + (text[length] == '\n');
    }
    int digits = (int)strlen(label_printf(panel->frame, "%u", source.line));
    page_skip(&panel->page, 0.3F);
    for (size_t i = in_context ? 0 : 2; i < COUNT_OF(lines); i++)
        if (lines[i].text)
            panel_code(panel, label_printf(panel->frame, "%*u", digits, lines[i].number), lines[i].text,
                       lines[i].number == source.line ? colour : 0);
}
