// Each finding's fact, on the canvas, with a line to where it shows.
#include "app/view/faults.h"
#include "app/view/labels.h"

enum { MOST_CALLOUTS = 3, WIDEST = 33, NARROWEST = 17, STEPS = 12 };

typedef struct {
    Box boxes[2 * MOST_CALLOUTS + 1]; // what the callouts point at, the pin, and the callouts so far
    size_t count, first_callout;
} Taken;

static float area_of(Box box)
{
    return box_is_empty(box) ? 0 : box_width(box) * box_height(box);
}

static Point nearest_point(Box box, Point to)
{
    return (Point){clampf(to.x, box.left, box.right), clampf(to.y, box.top, box.bottom)};
}

// Near its target is good, over the picture is bad, and over much of it, any number or anything taken is out of the
// question.
static float cost_of(const Frame *frame, const Taken *taken, Box box, Point target)
{
    for (size_t i = 0; i < taken->count; i++)
        if (area_of(box_overlap(box_inset(box, -frame->size, -frame->size), taken->boxes[i])) > 0) return INFINITY;
    float covered = 0, shown = 0;
    for (size_t i = 0; i < frame->lenses.count; i++) {
        const Lens *lens = &frame->lenses.items[i];
        Box picture = box_overlap(lens->area, lens_box(lens, (Cell){0, 0}, frame->plane.reach));
        Box with_rulers = {picture.left - frame->room.ruler_left,
                           picture.top - frame->room.ruler_top - frame->room.before, picture.right + frame->size,
                           picture.bottom + frame->size + frame->room.after};
        if (area_of(box_overlap(box, with_rulers)) > area_of(box_overlap(box, picture)) + 1 &&
            (box.left < picture.left || box.top < picture.top || frame->room.after > 0))
            return INFINITY;
        covered += area_of(box_overlap(box, picture)), shown += area_of(picture);
    }
    if (covered > (cells_have_room(frame) ? 0 : shown / 28)) return INFINITY;
    Point near = nearest_point(box, target);
    float distance = hypotf(near.x - target.x, near.y - target.y) + fabsf(box_middle(box).y - target.y) / 4;
    for (int step = 1; step < 8; step++) { // nor should its line pass behind one
        Point on = {near.x + (target.x - near.x) * (float)step / 8, near.y + (target.y - near.y) * (float)step / 8};
        for (size_t i = taken->first_callout; i < taken->count; i++)
            distance += box_holds(taken->boxes[i], on) ? 30 * frame->size : 0;
    }
    return distance / frame->size + 32 * covered / area_of(box);
}

static Page write_fact(const Frame *frame, Painter *painter, Box box, const Finding *finding)
{
    Page page = {
        .painter = painter, .box = box_inset(box, frame->size, frame->size / 2), .size = frame->size, .indent = 3};
    page_line(&page, COLOUR_BRIGHT, "%s", finding->fact);
    return page;
}

static Box best_place(const Frame *frame, const Taken *taken, const Finding *finding, Point target)
{
    Box best = {0}, canvas = box_inset(frame->regions.canvas, frame->size, frame->size);
    float lowest = INFINITY;
    for (int columns = WIDEST; columns >= NARROWEST; columns -= 4) {
        Page trial = write_fact(frame, NULL, box_at(0, 0, (float)(columns + 5) * frame->size, 0), finding);
        float width = trial.widest + 2 * frame->size, height = trial.y + frame->size;
        if (width > box_width(canvas) || height > box_height(canvas)) continue;
        for (int i = 0; i <= 2 * STEPS; i++) {
            for (int j = -STEPS; j <= STEPS; j++) {
                float left = canvas.left + (box_width(canvas) - width) * (float)i / (2 * STEPS);
                float top =
                    clampf(target.y - height / 2 + 2.5F * frame->size * (float)j, canvas.top, canvas.bottom - height);
                Box box = box_at(roundf(left), roundf(top), width, height);
                float cost = cost_of(frame, taken, box, target) + (float)(WIDEST - columns) / 2;
                if (cost < lowest) lowest = cost, best = box;
            }
        }
    }
    return best;
}

// Above a large cell's middle, where its ruler's number stands.
static Point aim(const Frame *frame, Box target)
{
    return (Point){box_middle(target).x,
                   box_middle(target).y - (box_height(target) > 3 * frame->size ? box_height(target) / 3 : 0)};
}

// The middle of a patch that fills its bounds, which is easier to see than its first corner.
static Position telling_pixel(const Frame *frame, const Finding *finding)
{
    const Region *region = &frame->summary->marked[finding->kind == KIND_UNWRITTEN ? MARK_UNWRITTEN : MARK_CONTESTED];
    uint64_t bounds = (uint64_t)(region->right - region->left + 1) * (region->bottom - region->top + 1);
    bool has_region = finding->kind == KIND_UNWRITTEN || finding->kind == KIND_CONTESTED;
    if (!has_region || region->count != bounds * frame->buffer->shape.channels || frame->state->camera.zoom > 0 ||
        frame_is_close(frame))
        return finding->pixel;
    return (Position){(region->left + region->right) / 2, (region->top + region->bottom) / 2, 0, 0};
}

static bool find_on_screen(const Frame *frame, Position pixel, Box *box)
{
    for (size_t i = 0; i < frame->lenses.count; i++) {
        const Lens *lens = &frame->lenses.items[i];
        *box = box_at_least(lens_cell_box(lens, plane_cell(&frame->plane, pixel)), 1.5F * frame->size);
        if (box_holds(lens->area, box_middle(*box))) return true;
    }
    return false;
}

static void draw_leader(const Frame *frame, const Finding *finding, Box box, Box target)
{
    Painter *painter = frame->painter;
    Colour colour = severity_colour(finding->severity);
    Point from = nearest_point(box_inset(box, 1, frame->size), aim(frame, target)),
          to = nearest_point(box_inset(target, 2, 2), from);
    float scale = frame->target.scale, radius = box_width(target) > 2 * frame->size ? 0 : box_width(target);
    if (!box_is_empty(box)) {
        paint_line(painter, from, to, 4 * scale, faded(COLOUR_CANVAS, 0.7F));
        paint_line(painter, from, to, 1.5F * scale, colour);
    }
    paint_outline(painter, box_inset(target, -1, -1), radius, roundf(2 * scale) + 2, COLOUR_CANVAS);
    paint_outline(painter, target, radius, roundf(2 * scale), colour);
}

static void draw_callout(Frame *frame, const Finding *finding, Box box)
{
    Painter *painter = frame->painter;
    paint_box(painter, box, frame->size * 0.75F, COLOUR_PANEL);
    paint_outline(painter, box, frame->size * 0.75F, roundf(frame->target.scale), severity_colour(finding->severity));
    Page page = write_fact(frame, painter, box, finding);
    paint_badge(painter, box_at(page.box.left, page.box.top, 0, line_height(frame->size)), frame->size,
                finding->severity, (size_t)(finding - frame->results->diagnosis.findings));
    frame_add_hotspot(frame, box, 0, finding);
}

// Where there is no room for the words, the panel has them under this letter.
static void draw_letter(Frame *frame, const Finding *finding, Box target)
{
    float side = line_height(frame->size);
    Box box = box_at(target.right - side / 3, target.bottom - side / 3, side, side);
    for (size_t i = 0; i < frame->hotspot_count; i++)
        if (!box_is_empty(box_overlap(box_inset(box, 2, 2), frame->hotspots[i].box)))
            box = box_at(frame->hotspots[i].box.right, box.top, side, side);
    paint_badge(frame->painter, box, frame->size, finding->severity,
                (size_t)(finding - frame->results->diagnosis.findings));
    frame_add_hotspot(frame, box, 0, finding);
}

void callouts_draw(Frame *frame)
{
    const Diagnosis *diagnosis = &frame->results->diagnosis;
    if (!frame->results->diagnosed || frame->view == VIEW_RESULT || frame->state->played) return;
    const Finding *findings[MOST_CALLOUTS];
    Box targets[MOST_CALLOUTS];
    Taken taken = {0};
    size_t count = 0;
    for (const Finding *finding = diagnosis->findings;
         finding < diagnosis->findings + diagnosis->finding_count && count < MOST_CALLOUTS; finding++) {
        if (!finding_shows_in(frame, finding) || !find_on_screen(frame, telling_pixel(frame, finding), &targets[count]))
            continue;
        if (count > 0 && memcmp(&finding->pixel, &findings[count - 1]->pixel, sizeof(Position)) == 0 &&
            finding->kind == findings[count - 1]->kind)
            continue;
        taken.boxes[taken.count++] = box_inset(targets[count], -2 * frame->size, -2 * frame->size);
        findings[count++] = finding;
    }
    if (frame->state->pinned && find_on_screen(frame, frame->state->pin, &taken.boxes[taken.count])) taken.count++;
    taken.first_callout = taken.count;
    for (size_t i = 0; i < count; i++) {
        Box box = best_place(frame, &taken, findings[i], aim(frame, targets[i]));
        taken.boxes[taken.count++] = box;
        draw_leader(frame, findings[i], box, targets[i]);
    }
    for (size_t i = 0; i < count; i++) {
        Box box = taken.boxes[taken.first_callout + i];
        if (box_is_empty(box))
            draw_letter(frame, findings[i], targets[i]);
        else
            draw_callout(frame, findings[i], box);
    }
}
