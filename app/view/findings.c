// The panel's findings: each root cause with its explanation and fix, and its symptoms beneath it.
#include "app/view/faults.h"
#include "app/view/labels.h"
#include "app/view/panel.h"
#include "cuda/base/text.h"

static void write_fact(Panel *panel, const Finding *finding, size_t index)
{
    Page *page = &panel->page;
    page->indent = 0;
    page_break(page);
    float top = page->box.top + page->y;
    Box badge = page_reserve(page, 3, 0);
    page->indent = 3;
    page_text(page, finding->symptom ? COLOUR_TEXT : severity_colour(finding->severity), "%s", finding->fact);
    if (finding->source.line && !finding->symptom && !panel->frame->scene->builtin)
        page_text(page, COLOUR_DIM, "  line\u00A0%u", finding->source.line);
    View view = finding_view(finding);
    if (view != VIEW_COUNT && view != panel->frame->view)
        page_text(page, COLOUR_ACCENT, "  %u\u00A0shows\u00A0it", view + 1);
    page_break(page);
    if (!page->painter) return;
    paint_badge(page->painter, badge, page->size, finding->severity, index);
    frame_add_hotspot(panel->frame, (Box){page->box.left, top, page->box.right, page->box.top + page->y}, 0, finding);
}

static void write_explanation(Panel *panel, const Finding *finding, bool first)
{
    Page *page = &panel->page;
    if (!panel_affords(panel, first ? DEPTH_BARE : DEPTH_AMPLE)) return;
    page->indent = 0;
    page_skip(page, 0.35F);
    if (finding->cause != CAUSE_UNKNOWN) page_text(page, COLOUR_BRIGHT, "%s: ", cause_names[finding->cause]);
    page_text(page, COLOUR_TEXT, "%s", finding->message);
    page_skip(page, 0.35F);
    if (finding->fix[0] && panel_affords(panel, panel->frame->scene->lesson ? DEPTH_SHORT : DEPTH_BARE))
        page_line(page, COLOUR_GOOD, "%s", finding->fix);
    const Frame *frame = panel->frame;
    if (finding == frame->results->diagnosis.findings && !frame->subject.kind && !frame->scene->lesson &&
        !frame->scene->builtin)
        panel_source(panel, finding->source, severity_colour(finding->severity));
}

static void write_list(Panel *panel, const Finding *const *findings, size_t count, size_t first_index)
{
    size_t most = panel->depth == DEPTH_FULL ? count : 3 + (size_t)panel->depth, root = 0;
    for (size_t i = 0; i < MIN(count, most); i++) {
        if (!findings[i]->symptom) root = i;
        if (i > 0 && root == i) page_skip(&panel->page, 0.6F);
        write_fact(panel, findings[i], first_index + i);
        if (i + 1 == MIN(count, most) || !findings[i + 1]->symptom) write_explanation(panel, findings[root], root == 0);
    }
    if (count > most) page_line(&panel->page, COLOUR_DIM, "and %zu more", count - most);
    panel->page.indent = 0;
}

void findings_write(Panel *panel)
{
    const Frame *frame = panel->frame;
    const Diagnosis *diagnosis = &frame->results->diagnosis;
    size_t count = frame->results->diagnosed ? diagnosis->finding_count : 0;
    panel_section(panel);
    if (!frame->results->diagnosed)
        page_line(&panel->page, COLOUR_DIM, "Looking for mistakes…");
    else if (!count && frame->results->failed)
        page_line(&panel->page, COLOUR_DIM, "No fault in the last launch that ran.");
    else if (!count)
        page_line(&panel->page, COLOUR_GOOD, "✓ No fault in this launch, at this size.");
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) g_ptr_array_add(findings, (void *)&diagnosis->findings[i]);
    write_list(panel, (const Finding *const *)findings->pdata, count, 0);

    if (!frame->program || !frame->program->host_findings->len) return;
    panel_section(panel);
    page_line(&panel->page, COLOUR_DIM, "In the host code");
    g_ptr_array_set_size(findings, 0);
    for (size_t i = 0; i < frame->program->host_findings->len; i++)
        g_ptr_array_add(findings, &recording_host_finding(frame->program, i)->finding);
    write_list(panel, (const Finding *const *)findings->pdata, findings->len, count);
}
