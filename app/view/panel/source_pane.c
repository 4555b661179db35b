#include "app/view/panel/source_pane.h"

#include "app/report/explanation_text.h"
#include "app/view/canvas/badge.h"
#include "app/view/model/findings.h"
#include "app/view/model/labels.h"
#include "app/view/model/source_values.h"
#include "app/view/panel/line_values.h"
#include "app/view/panel/patch_text.h"

enum { BADGE_COLUMNS = 2, MOST_CAVEAT_LINES = 4 };

static const float SKIPPED_OPACITY = 0.4F;

static const Colour syntax_colours[] = {
    [SYNTAX_NAME] = COLOUR_TEXT,       [SYNTAX_FUNCTION] = COLOUR_TEXT, [SYNTAX_BUILTIN] = COLOUR_ACCENT,
    [SYNTAX_KEYWORD] = COLOUR_KEYWORD, [SYNTAX_TYPE] = COLOUR_KEYWORD,  [SYNTAX_LITERAL] = COLOUR_TEXT,
    [SYNTAX_SIGN] = COLOUR_TEXT,       [SYNTAX_COMMENT] = COLOUR_DIM};

// Values sit closer to their own line than to the next.
static float code_height(float size)
{
    return roundf(2.1F * size);
}

static float row_height(const SourceRow *row, float size)
{
    if (row->first == row->end) return roundf(0.75F * size);
    return code_height(size) + (float)(row->has_values + row->has_outcomes) * roundf(2 * size);
}

static int gutter_columns(const Listing *listing)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < listing->line_count; i++) last = MAX(last, listing->lines[i].source.line);
    return BADGE_COLUMNS + MAX(g_snprintf(NULL, 0, "%u", last), 2) + 1;
}

static const SourceRows *rows_for(const Frame *frame, const Listing *listing, const Page *page, bool is_roomy)
{
    return kept_rows_get(frame->source_rows, listing, (int)page_columns(page) - gutter_columns(listing), is_roomy);
}

static bool is_on(const Finding *finding, SourceLine line)
{
    return source_lines_match(finding->source, line) || source_lines_match(finding->other, line);
}

static Colour wash_of(const Frame *frame, SourceLine line)
{
    if (source_lines_match(frame->state->chosen_line, line)) return faded(COLOUR_ACCENT, 0.2F);
    if (frame->pointed.kind == HOTSPOT_LINE && source_lines_match(frame->pointed.line, line))
        return faded(COLOUR_ACCENT, 0.1F);
    for (size_t i = 0; i < frame_launch_findings(frame); i++)
        if (is_on(frame_finding(frame, i), line)) return faded(badge_colour(frame_finding(frame, i)->severity), 0.11F);
    return frame_line_is_mended(frame, line) ? faded(COLOUR_GOOD, 0.13F) : 0;
}

// The first letter stands before the line's number, and two more fit beneath those.
static void draw_letters(const Frame *frame, Painter *painter, SourceLine line, Point at, bool has_second_row)
{
    float side = code_height(frame->size);
    for (size_t i = 0, drawn = 0; i < frame_launch_findings(frame) && drawn < (has_second_row ? 3U : 1U); i++) {
        if (!is_on(frame_finding(frame, i), line)) continue;
        Box box = box_at(at.x + (drawn == 2 ? side : 0), at.y + (drawn ? side - 1 : 0), side, side);
        badge_draw(painter, box, frame->size, frame_finding(frame, i)->severity, i);
        paint_hotspot(painter, (Hotspot){.box = box, .kind = HOTSPOT_FINDING, .number = i});
        drawn++;
    }
}

static void draw_row(const Frame *frame, const Page *page, const SourceRows *rows, const SourceRow *row, int gutter)
{
    const Explanation *explanation = frame_explanation(frame);
    const LineValues *values = &explanation->lines[row->line];
    SourceLine line = explanation->listing->lines[row->line].source;
    Painter *painter = page->painter;
    float size = page->size, top = page->box.top + page->y, left = page->box.left + (float)gutter * size;
    float text_top = top + roundf((code_height(size) - line_height(size)) / 2);
    Box box = {frame->regions.panel.left, top, frame->regions.panel.right, top + row_height(row, size)};
    Colour wash = wash_of(frame, line);
    if (wash) paint_box(painter, box, 0, wash);
    paint_hotspot(painter, (Hotspot){.box = box, .kind = HOTSPOT_LINE, .line = line});

    bool knows_runs = explanation->thread != NO_THREAD && explanation->detail == DETAIL_VARIABLES;
    bool is_skipped =
        explanation->listing->lines[row->line].is_left_out || (knows_runs && values->has_code && !values->is_shown);
    bool skips_branch = line_skips_branch(values);
    if (row->starts_line) {
        paint_text(painter, (Point){page->box.left, text_top}, size, faded(COLOUR_DIM, 0.6F),
                   label_printf(frame, "%*u", gutter - 1, line.line));
        draw_letters(frame, painter, line, (Point){page->box.left - size / 2, top}, row->has_values);
    }
    for (const SyntaxToken *token = source_token(rows, row->first); token < source_token(rows, row->end); token++)
        paint_bytes(
            painter, (Point){left + (float)((int)token->column + row->shift) * size, text_top}, size,
            faded(syntax_colours[token->kind], is_skipped || (skips_branch && token->is_branch) ? SKIPPED_OPACITY : 1),
            token->text.start, token->text.length);
    line_values_draw(frame, painter, rows, row, (Box){left, text_top, page->box.right, text_top + roundf(1.9F * size)});
}

static void write_rows(const Frame *frame, Page *page, bool is_roomy)
{
    const Explanation *explanation = frame_explanation(frame);
    if (!explanation) return;
    const Listing *listing = explanation->listing;
    if (!listing->line_count) page_line(page, COLOUR_DIM, "The source of this kernel could not be read.");
    const SourceRows *rows = rows_for(frame, listing, page, is_roomy);
    int gutter = gutter_columns(listing);
    for (guint i = 0; i < rows->rows->len; i++) {
        const SourceRow *row = &g_array_index(rows->rows, SourceRow, i);
        float top = page->box.top + page->y, height = row_height(row, page->size);
        bool shows = page->painter && top + height > page->painter->clip.top && top < page->painter->clip.bottom;
        if (shows && row->first < row->end) draw_row(frame, page, rows, row, gutter);
        page->y += height;
    }
}

void source_pane_write(const Frame *frame, Page *page)
{
    write_rows(frame, page, false);
}

void source_pane_write_roomy(const Frame *frame, Page *page)
{
    write_rows(frame, page, true);
}

void source_caveat_write(const Frame *frame, Page *page)
{
    const Explanation *explanation = frame_explanation(frame);
    g_autofree char *caveat = explanation ? explanation_caveat(explanation) : NULL;
    if (caveat)
        page_line(page, explanation->detail == DETAIL_PENDING ? COLOUR_DIM : COLOUR_WARNING, "%s",
                  label_shortened(frame, caveat, MOST_CAVEAT_LINES * page_columns(page)));
}

int source_pane_scroll(const Frame *frame, Box box)
{
    const Explanation *explanation = frame_explanation(frame);
    size_t number = frame->state->panel.finding;
    if (!frame->diagnosis) return frame->panel.panes[PANE_SOURCE].scroll;
    if (!explanation) return 0;
    uint32_t sought = number < frame_launch_findings(frame)
                          ? listing_find(explanation->listing, frame_finding(frame, number)->source)
                          : NOT_LISTED;
    for (uint32_t i = 0; i < explanation->listing->line_count && sought == NOT_LISTED; i++)
        if (frame_line_is_mended(frame, explanation->listing->lines[i].source)) sought = i;
    if (sought == NOT_LISTED) return 0;
    Page page = pane_page(frame, NULL, box);
    const SourceRows *rows = rows_for(frame, explanation->listing, &page, false);
    for (guint i = 0; i < rows->rows->len && g_array_index(rows->rows, SourceRow, i).line <= sought; i++)
        page.y += row_height(&g_array_index(rows->rows, SourceRow, i), page.size);
    float line = line_height(page.size);
    return (int)fmaxf(ceilf((page.y + line - box_height(page.box)) / line), 0);
}
