#include "app/view/viewer.h"

#include <stdlib.h>

#include "app/report/terminal.h"
#include "app/scene/program.h"
#include "app/view/keys.h"
#include "cuda/base/clock.h"

static const double PLAYBACK_SECONDS = 8, SLOWEST_STEPS_A_SECOND = 3;

Viewer *viewer_create(const Options *options, const Recording *program, bool live, void (*wake)(void), Error *error)
{
    size_t first = 0;
    if (program && !recording_first_shown(program, options->launch_number, &first, error)) return NULL;
    Viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) return (void)FAIL_NO_MEMORY(error), NULL;
    viewer->options = options;
    viewer->state = state_initial(&options->request, first);
    viewer->tracer = tracer_create(options->backend, error);
    if (viewer->tracer)
        viewer->worker = worker_create(&(WorkerSetup){viewer->tracer, options, program, live, wake}, error);
    if (!viewer->worker) return viewer_destroy(viewer), NULL;

    Frame *frame = &viewer->frame;
    frame->state = &viewer->state, frame->results = &viewer->results, frame->program = program;
    frame->painter = &viewer->painter, frame->shaders = &viewer->shaders, frame->sheets = &viewer->sheets;
    frame->device = tracer_device_name(viewer->tracer);
    frame->bare = options->no_panel, frame->live = live;
    viewer_order(viewer, false);
    return viewer;
}

bool viewer_start_gl(Viewer *viewer, Error *error)
{
    if (!gl_start(error)) return false;
    viewer->has_gl = true;
    sheets_start(&viewer->sheets, tracer_uses_gpu(viewer->tracer));
    return painter_create(&viewer->painter, error);
}

void viewer_destroy(Viewer *viewer)
{
    if (!viewer) return;
    worker_destroy(viewer->worker); // first, since it may be writing to a sheet
    if (viewer->has_gl) {
        painter_release(&viewer->painter);
        sheets_release(&viewer->sheets);
        shaders_release(&viewer->shaders);
    }
    results_release(&viewer->results);
    if (viewer->tracer) tracer_destroy(viewer->tracer);
    for (size_t i = 0; i < viewer->paths.count; i++) free(viewer->paths.items[i]);
    free(viewer->paths.items);
    free(viewer);
}

// Text grows with a large window, but never so far that a small one runs out of room.
void viewer_resize(Viewer *viewer, GLuint framebuffer, int width, int height, float content_scale)
{
    float by_size = fminf((float)width / 1600, (float)height / 900),
          most = fminf((float)width / 1000, (float)height / 700);
    float scale = clampf(fmaxf(by_size, fminf(content_scale, most)), 7.0F / 8, 6);
    viewer->frame.target = (Target){framebuffer, width, height, floorf(8 * scale) / 8};
}

void viewer_arrange(Viewer *viewer)
{
    frame_arrange(&viewer->frame, viewer->placement, viewer->grid);
    bool on_gpu = tracer_uses_gpu(viewer->tracer);
    viewer->frame.path = !on_gpu ? "" : viewer->sheets.interop ? "interop" : "through host memory";
}

static void lend(Viewer *viewer, size_t size)
{
    Loan loan = {0};
    g_auto(Error) error = {0};
    viewer->lent = sheets_lend(&viewer->sheets, size, &loan, &error);
    worker_lend(viewer->worker, loan, &error);
}

// The next sheet is most likely as large as the last, so it is mapped while the worker wakes and builds the scene.
static void place_order(Viewer *viewer, bool reread, bool repeat)
{
    const ViewState *state = &viewer->state;
    worker_order(viewer->worker, &(Order){state->request, state->launch, state->buffer, reread, repeat});
    viewer->busy = true;
    const Record *last = viewer->results.picture.scene.record;
    size_t size = last ? last->trace.layout.size : 0;
    if (!viewer->lent && size && capacity_suits(viewer->sheets.back.capacity, size)) lend(viewer, size);
}

void viewer_order(Viewer *viewer, bool reread)
{
    place_order(viewer, reread, false);
}

void viewer_repeat(Viewer *viewer)
{
    place_order(viewer, false, true);
}

static void take_picture(Viewer *viewer, uint64_t last_kernel, Shape last_shape)
{
    const Picture *picture = &viewer->results.picture;
    const Shape *shape = &picture->scene.record->launch.buffers[picture->shown].shape;
    if (!sheets_swap(&viewer->sheets, &viewer->results.failure)) viewer->results.failed = true;
    viewer->lent = viewer->on_trial = false;
    viewer->pictures++;
    frame_follow_picture(&viewer->frame);
    if (picture->scene.record->launch.kernel->id != last_kernel) viewer->placement.known = false;
    if (shape->width != last_shape.width || shape->height != last_shape.height) viewer->grid = (Cell){0, 0};
    if (viewer->state.played > launch_threads(&picture->scene.record->launch))
        viewer->state.played = 0, viewer->state.playing = false;
    if (viewer->state.chart && !viewer->results.has_sweep) worker_sweep(viewer->worker, true);
}

static void take_failure(Viewer *viewer)
{
    const char *text = viewer->results.failure.text;
    if (viewer->results.picture.serial) terminal_write(stderr, text, strlen(text));
    viewer->state.chart = false;
    if (!viewer->on_trial) return;
    viewer->on_trial = viewer->results.failed = false;
    viewer->state = viewer->before_drop;
    keys_refuse(&viewer->state, "%s", text);
    viewer_order(viewer, false);
}

// In a sound launch, threads that store from past the edge only show that the grid does not lie as it seems to.
static Placement telling_placement(const Results *results)
{
    Placement placement = results->diagnosis.placement;
    if (!placement.known || diagnosis_has_error(&results->diagnosis)) return placement;
    const Launch *launch = &results->picture.scene.record->launch;
    placement.known = !grid_stores_past_edge(launch, &results->picture.scene.record->trace, placement);
    return placement;
}

bool viewer_update(Viewer *viewer)
{
    const Picture *picture = &viewer->results.picture;
    const Launch *launch = picture->serial ? &picture->scene.record->launch : NULL;
    uint64_t last_kernel = picture->serial ? launch->kernel->id : 0;
    Shape last_shape = launch ? launch->buffers[picture->shown].shape : (Shape){0};

    News news = worker_collect(viewer->worker, &viewer->results);
    viewer->busy = news.busy;
    if (news.picture) take_picture(viewer, last_kernel, last_shape);
    if (news.wanted) lend(viewer, news.wanted);
    if (news.failure) take_failure(viewer);
    if (viewer->results.diagnosed) viewer->placement = telling_placement(&viewer->results);
    if (viewer->placement.known || viewer->results.diagnosed)
        viewer->grid = viewer->placement.buffer == picture->shown ? grid_reach(viewer->frame.launch, viewer->placement)
                                                                  : (Cell){0, 0};
    return news.anything;
}

void viewer_await_picture(Viewer *viewer, double seconds)
{
    uint64_t before = viewer->pictures;
    double deadline = clock_seconds() + seconds;
    do {
        worker_wait(viewer->worker, fmax(deadline - clock_seconds(), 0));
        viewer_update(viewer);
    } while (viewer->busy && viewer->pictures == before && clock_seconds() < deadline);
}

static bool find_hovered(Viewer *viewer, Subject *subject, Error *error)
{
    const Frame *frame = &viewer->frame;
    const Lens *lens = viewer->hovering && !viewer->state.help && !viewer->state.chart
                           ? lenses_at(&frame->lenses, viewer->cursor)
                           : NULL;
    Cell cell = lens ? lens_cell(lens, viewer->cursor) : (Cell){-1, -1};
    return !cell_within(cell, frame->plane.reach) ||
           subject_find(frame, plane_position(&frame->plane, cell), subject, error);
}

// Finds the subject, and has the worker look into it.
static bool inspect(Viewer *viewer, Error *error)
{
    Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    frame->subject = frame->hovered = (Subject){.thread = NO_THREAD};
    if (!frame->scene) return true;
    if (viewer->state.pinned && !subject_find(frame, viewer->state.pin, &frame->subject, error)) return false;
    if (!find_hovered(viewer, viewer->state.pinned ? &frame->hovered : &frame->subject, error)) return false;
    frame->question = subject_question(frame);
    if (questions_match(&frame->question, &viewer->asked) || (frame->bare && !frame->subject.kind)) return true;
    viewer->asked = frame->question;
    worker_ask(viewer->worker, &frame->question);
    viewer->busy = true;
    return true;
}

bool viewer_has_begun(const Viewer *viewer, Error *error)
{
    const Recording *program = viewer->frame.program;
    bool has_more = viewer->results.picture.serial || (viewer->frame.live && program && program->records->len > 1);
    return has_more || !viewer->results.failed || FAIL(error, "%s", viewer->results.failure.text);
}

bool viewer_settle(Viewer *viewer, Error *error)
{
    do {
        worker_wait(viewer->worker, 1);
        if (viewer_update(viewer)) viewer->busy = true; // taking it in may have set the worker going again
        if (!viewer->busy && !inspect(viewer, error)) return false;
    } while (viewer->busy);
    return viewer_has_begun(viewer, error);
}

bool viewer_draw(Viewer *viewer, Error *error)
{
    return inspect(viewer, error) && frame_draw(&viewer->frame, error);
}

bool viewer_advance(Viewer *viewer, double seconds)
{
    ViewState *state = &viewer->state;
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    if (!frame->scene) return false;
    if (state->playing) {
        bool by_warp = frame_is_close(frame);
        double blocks = (double)dim3_volume(frame->launch->grid),
               warps = blocks * launch_warps_per_block(frame->launch);
        double rate = by_warp ? fmin(warps / PLAYBACK_SECONDS, 4 * SLOWEST_STEPS_A_SECOND) : blocks / PLAYBACK_SECONDS;
        double steps = 0;
        viewer->playback_debt = modf(viewer->playback_debt + seconds * fmax(rate, SLOWEST_STEPS_A_SECOND), &steps);
        if (steps > 0) state_step_playback(state, frame->launch, by_warp, (int64_t)steps);
        return true;
    }
    const Builtin *builtin = frame->scene->builtin;
    if (!builtin || !builtin->animated || viewer->results.failed || state->chart || state->played) return false;
    state->request.seconds += (float)seconds;
    if (!viewer->busy) viewer_repeat(viewer);
    return true;
}
