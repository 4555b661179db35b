#include "app/view/input.h"

#include <stdio.h>
#include <stdlib.h>

#include "app/options/spelling.h"
#include "app/view/faults.h"
#include "app/view/keys.h"
#include "app/view/screenshot.h"

enum { MOST_REPEATS = 1 << 29 };

static void pin(ViewState *state, Position at)
{
    state->pinned = true;
    state->pin = at;
}

// Near enough to see the pixel and its neighbours, unless the whole plane already is.
static void go_to(Viewer *viewer, Position at)
{
    const Frame *frame = &viewer->frame;
    pin(&viewer->state, at);
    if (viewer->state.camera.zoom == 0 && frame_is_close(frame)) return;
    viewer->state.camera =
        (Camera){.zoom = fmax(frame->lenses.camera.zoom, 2 * frame->size / frame->plane.aspect), .on_pin = true};
}

static void go_to_finding(Viewer *viewer, const Finding *finding)
{
    ViewState *state = &viewer->state;
    uint32_t buffer = launch_buffer_named(viewer->frame.launch, finding->buffer);
    View view = finding_view(finding);
    if (view == VIEW_COUNT && finding->located && state->view == VIEW_MEMORY &&
        !finding_shows_in(&viewer->frame, finding))
        view = VIEW_BLOCKS;
    if (view != VIEW_COUNT && view != state->view) {
        state->view = view, state->camera = (Camera){0};
        viewer_arrange(viewer);
    }
    if (finding->located && buffer != NO_BUFFER)
        go_to(viewer, finding->pixel);
    else if (view == VIEW_COUNT)
        keys_refuse(state, "That finding is about no one pixel.");
    bool elsewhere = finding->located ? !finding_shows_in(&viewer->frame, finding)
                                      : view == VIEW_MEMORY && buffer != viewer->frame.shown;
    if (buffer == NO_BUFFER || !elsewhere) return;
    state->buffer = buffer;
    viewer_order(viewer, false);
}

static void go_to_next_fault(Viewer *viewer)
{
    Position at;
    g_auto(Error) error = {0};
    const Frame *frame = &viewer->frame;
    if (!fault_after_pin(frame, &at, &error)) {
        keys_refuse(&viewer->state, "%s", error.text);
        return;
    }
    go_to(viewer, at);
    if (!frame_marks(frame) && frame->summary->marked[MARK_MISMATCH].count) viewer->state.view = VIEW_DIFFERENCE;
}

bool input_key(Viewer *viewer, const char *name)
{
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    Sight sight = {frame->scene, frame->program, frame->shown, frame->lenses.camera,
                   frame->scene && frame_is_close(frame)};
    bool had_chart = viewer->state.chart;
    Effect effect = keys_press(&viewer->state, &sight, name);
    if (had_chart && !viewer->state.chart) worker_sweep(viewer->worker, false);
    switch (effect) {
    case EFFECT_TRACE:
    case EFFECT_RELOAD: viewer_order(viewer, effect == EFFECT_RELOAD); return true;
    case EFFECT_SWEEP: worker_sweep(viewer->worker, !viewer->results.has_sweep); break;
    case EFFECT_NEXT_FAULT: go_to_next_fault(viewer); break;
    case EFFECT_SCREENSHOT: screenshot_take(viewer); break;
    case EFFECT_QUIT: viewer->quit = true; break;
    case EFFECT_NONE: break;
    }
    return false;
}

void input_click(Viewer *viewer, Point point)
{
    ViewState *state = &viewer->state;
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    state->notice[0] = '\0';
    if (state->help || state->chart) {
        input_key(viewer, "Escape");
        return;
    }
    for (const Hotspot *spot = frame->hotspots; spot < frame->hotspots + frame->hotspot_count; spot++) {
        if (!box_holds(spot->box, point)) continue;
        if (spot->finding)
            go_to_finding(viewer, spot->finding);
        else
            input_key(viewer, spot->key);
        return;
    }
    if (!frame->scene || !box_holds(frame->regions.canvas, point)) return;

    const Lens *lens = lenses_at(&frame->lenses, point);
    Cell cell = lens ? lens_cell(lens, point) : (Cell){-1, -1}, pinned = plane_cell(&frame->plane, state->pin);
    if (state->camera.on_pin) state->camera = frame->lenses.camera;
    if (!cell_within(cell, frame->plane.reach) || (state->pinned && cell.x == pinned.x && cell.y == pinned.y))
        state->pinned = false;
    else
        pin(state, plane_position(&frame->plane, cell));
}

void input_drag(Viewer *viewer, Point from, Point to)
{
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    if (!frame->scene) return;
    Camera camera = lenses_zoomed(&frame->lenses, &frame->plane, &frame->room, from, frame->lenses.camera.zoom);
    camera.x -= (to.x - from.x) / frame->lenses.items->scale_x;
    camera.y -= (to.y - from.y) / frame->lenses.items->scale_y;
    viewer->state.camera = camera;
}

void input_scroll(Viewer *viewer, Point point, double notches)
{
    Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    if (box_holds(frame->regions.panel, point))
        frame->scroll = fmaxf(frame->scroll - roundf((float)notches * 3 * line_height(frame->size)), 0);
    else if (frame->scene)
        viewer->state.camera = lenses_zoomed(&frame->lenses, &frame->plane, &frame->room, point,
                                             frame->lenses.camera.zoom * exp2(notches / 3));
}

void input_drop(Viewer *viewer, const char *path)
{
    viewer->state.notice[0] = '\0';
    if (viewer->frame.program) {
        keys_refuse(&viewer->state, "A program's launches bring their own buffers and kernels.");
        return;
    }
    char *copy = strdup(path);
    if (!copy || !LIST_PUSH(viewer->paths, copy)) {
        free(copy);
        keys_refuse(&viewer->state, "Out of memory.");
        return;
    }
    // A kernel that does not compile stays, to be mended and reloaded.
    if (!viewer->on_trial) viewer->before_drop = viewer->state;
    viewer->on_trial = !path_is_kernel(path);
    state_open(&viewer->state, copy);
    viewer_order(viewer, false);
}

// A word is a key's name, perhaps followed by *N for N presses.
static bool press_word(Viewer *viewer, char *word, Error *error)
{
    uint64_t presses = 1;
    char *star = strchr(word + 1, '*');
    if (star) *star = '\0';
    if (star && !parse_whole(star + 1, 1, MOST_REPEATS, &presses, error))
        return FAIL(error, "--keys: after %s*: %s", word, error->text);
    if (!keys_exists(word))
        return FAIL(
            error,
            "--keys: there is no key '%s'. Put spaces between keys, as in \"b m 2 Tab space\"; \"?\" shows them all",
            word);
    while (presses--) {
        bool needs_answers = input_key(viewer, word) || viewer->state.chart;
        if (needs_answers && !viewer_settle(viewer, error)) return false;
    }
    return true;
}

bool input_options(Viewer *viewer, Error *error)
{
    const Options *options = viewer->options;
    ViewState *state = &viewer->state;
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    if (!frame->scene) return true;
    if (options->has_probe) pin(state, (Position){options->probe_x, options->probe_y, 0, 0});
    if (options->zoom > 0)
        state->camera = (Camera){options->zoom, (double)frame->plane.size.x / 2, (double)frame->plane.size.y / 2,
                                 options->has_probe, false};

    char *keys = strdup(options->keys ? options->keys : ""), *rest = NULL;
    bool pressed = keys || FAIL_NO_MEMORY(error);
    for (char *word = pressed ? strtok_r(keys, " \t\n", &rest) : NULL; word && pressed;
         word = strtok_r(NULL, " \t\n", &rest))
        pressed = press_word(viewer, word, error);
    free(keys);
    if (!pressed) return false;

    viewer_arrange(viewer);
    if (options->has_center)
        state->camera = (Camera){options->zoom > 0 ? options->zoom : frame->lenses.camera.zoom, options->center_x,
                                 options->center_y, false, false};
    bool on_probe =
        options->has_probe && state->pinned && state->pin.x == options->probe_x && state->pin.y == options->probe_y;
    const Shape *shape = &frame->buffer->shape;
    Cell reach = frame->plane.of_memory || frame->bare
                     ? (Cell){MAX(viewer->grid.x, shape->width), MAX(viewer->grid.y, shape->height)}
                     : frame->plane.reach;
    if (on_probe && !cell_within((Cell){state->pin.x, state->pin.y}, reach) &&
        !cell_within(plane_cell(&frame->plane, state->pin), frame->plane.size))
        return FAIL(error, "--probe %u,%u is outside %s, which is %ux%u", state->pin.x, state->pin.y,
                    frame->buffer->name, shape->width, shape->height);
    return true;
}
