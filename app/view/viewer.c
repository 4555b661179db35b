#include "app/view/viewer.h"

#include "app/report/program.h"
#include "app/report/terminal.h"
#include "app/scene/program.h"
#include "app/view/canvas/playback.h"
#include "app/view/canvas/probe.h"
#include "app/view/compose.h"
#include "app/view/input/lesson_view.h"
#include "app/view/input/pointer.h"
#include "app/view/model/lesson_state.h"
#include "app/view/model/lookups.h"
#include "app/view/model/question.h"
#include "app/view/model/source_rows.h"
#include "app/view/model/source_values.h"
#include "cuda/base/clock.h"
#include "cuda/base/text.h"
#include "cuda/checks/dispatcher.h"

enum { LABEL_BLOCK_BYTES = 1 << 14, SMALLEST_TEXT = 6, LEAST_COLUMNS = 110, LEAST_HEIGHT_IN_COLUMNS = 64 };
static const double PLAYBACK_SECONDS = 8, SLOWEST_STEPS_A_SECOND = 3, CLICK_SECONDS = 0.25;

Viewer *viewer_create(const Options *options, const Recording *program, bool live, void (*wake)(void), Error *error)
{
    size_t first = 0;
    if (program && !recording_first_shown(program, options->launch_number, &first, error)) return NULL;
    const Course *course = course_open(options->request.course_path, error);
    Tracer *tracer = course ? tracer_create(options->backend, error) : NULL;
    if (!tracer) return NULL;
    if (live) dispatcher_start_gpu(tracer_dispatcher(tracer));

    Viewer *viewer = g_new0(Viewer, 1);
    viewer->options = options;
    viewer->tracer = tracer;
    viewer->program = recording_retain(program);
    viewer->lookups = lookups_create(wake);
    viewer->state = state_initial(&options->request, first);
    state_begin_course(&viewer->state, course, options->plain);
    viewer->frame = (Frame){.state = &viewer->state,
                            .results = &viewer->results,
                            .lookups = viewer->lookups,
                            .program = program,
                            .bare = options->no_panel,
                            .live = live,
                            .labels = g_string_chunk_new(LABEL_BLOCK_BYTES),
                            .source_rows = g_new0(KeptRows, 1)};
    viewer->worker = worker_create(&(WorkerSetup){tracer, options, live, wake}, error);
    if (!viewer->worker) {
        viewer_destroy(viewer);
        return NULL;
    }
    viewer_order(viewer, false);
    return viewer;
}

bool viewer_wants_interop(const Viewer *viewer)
{
    return (viewer->frame.live || viewer->options->backend == BACKEND_GPU) &&
           dispatcher_gpu(tracer_dispatcher(viewer->tracer));
}

bool viewer_start_gl(Viewer *viewer, Error *error)
{
    viewer->has_gl = renderer_start(&viewer->renderer, viewer_wants_interop(viewer), error);
    return viewer->has_gl;
}

void viewer_follow_program(Viewer *viewer, ProgramRunner *runner, void (*wake)(void))
{
    viewer->rerun = rerun_create(runner, wake);
}

void viewer_destroy(Viewer *viewer)
{
    if (!viewer) return;
    worker_destroy(viewer->worker); // first, since it may be writing to a trace buffer
    lookups_destroy(viewer->lookups);
    if (viewer->has_gl) renderer_release(&viewer->renderer);
    results_release(&viewer->results);
    rerun_destroy(viewer->rerun);
    recording_free(viewer->program);
    error_clear(&viewer->rerun_failure);
    tracer_destroy(viewer->tracer);
    g_string_chunk_free(viewer->frame.labels);
    kept_rows_clear(viewer->frame.source_rows);
    g_free(viewer->frame.source_rows);
    g_free(viewer);
}

// Text grows with a large window, but never so far that a small one runs out of room. Each step is at least a pixel.
static float text_scale(const Viewer *viewer, int steps)
{
    float width = (float)viewer->frame.width, height = (float)viewer->frame.height;
    float by_size = fminf(width / 1600, height / 900), roomy = fminf(width / 1000, height / 700);
    float usual = floorf(8 * clampf(fmaxf(by_size, fminf(viewer->content_scale, roomy)), 7.0F / 8, 6));
    float largest = fmaxf(floorf(fminf(width / LEAST_COLUMNS, height / LEAST_HEIGHT_IN_COLUMNS)), usual);
    return clampf(usual + (float)steps * ceilf(usual / 10), SMALLEST_TEXT, largest) / 8;
}

static bool text_can_change(const Viewer *viewer, int step)
{
    return text_scale(viewer, viewer->state.text_steps + step) != text_scale(viewer, viewer->state.text_steps);
}

void viewer_resize(Viewer *viewer, GLuint framebuffer, int width, int height, float content_scale)
{
    viewer->frame.width = width;
    viewer->frame.height = height;
    viewer->content_scale = content_scale;
    viewer->renderer.target = (Target){framebuffer, width, height, text_scale(viewer, viewer->state.text_steps)};
}

void viewer_arrange(Viewer *viewer)
{
    viewer->frame.scale = viewer->renderer.target.scale = text_scale(viewer, viewer->state.text_steps);
    frame_arrange(&viewer->frame);
    const char *gpu = viewer->frame.scene ? viewer->frame.trace->gpu : NULL;
    viewer->frame.device = gpu ? gpu : "CPU";
    viewer->frame.path = !gpu ? "" : viewer->renderer.buffers.interop ? "interop" : "through host memory";
}

Sight viewer_sight(Viewer *viewer)
{
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    return (Sight){.scene = frame->scene,
                   .program = frame->program,
                   .shown = frame->shown,
                   .camera = frame->viewports.camera,
                   .close = frame->scene && frame_is_close(frame),
                   .entries = viewer->results.entries,
                   .found = viewer->results.mend,
                   .applied = viewer->results.picture.mend,
                   .question = frame->question,
                   .visitors = frame_visitors(frame),
                   .explanation = frame_explanation(frame),
                   .text_can_grow = text_can_change(viewer, 1),
                   .text_can_shrink = text_can_change(viewer, -1),
                   .tile = frame->scene ? frame_tile(frame) : NULL};
}

static void lend(Viewer *viewer, size_t size)
{
    Loan loan = {0};
    g_auto(Error) error = {0};
    viewer->lent = trace_buffers_lend(&viewer->renderer.buffers, size, &loan, &error);
    worker_lend(viewer->worker, loan, &error);
}

// The next trace buffer is most likely as large as the last, so it is mapped while the worker wakes and builds the
// scene.
static void place_order(Viewer *viewer, bool reread, bool repeat)
{
    const ViewState *state = &viewer->state;
    Recording *program = state->request.lesson ? NULL : viewer->program;
    viewer->frame.program = program;
    if (reread && program && viewer->rerun) {
        rerun_ask(viewer->rerun);
        return;
    }
    worker_order(viewer->worker, &(TraceOrder){state->request, program, state->launch, state->buffer, reread, repeat});
    viewer->busy = true;
    const Record *last = viewer->results.picture.scene.record;
    size_t size = last ? last->trace.layout.size : 0;
    if (!viewer->lent && size && capacity_suits(viewer->renderer.buffers.back.capacity, size)) lend(viewer, size);
}

void viewer_order(Viewer *viewer, bool reread)
{
    place_order(viewer, reread, false);
}

void viewer_repeat(Viewer *viewer)
{
    place_order(viewer, false, true);
}

static void take_up_lesson_view(Viewer *viewer)
{
    ViewState *state = &viewer->state;
    const Lesson *lesson = viewer->frame.scene->lesson;
    if (!lesson || !state->request.lesson || g_ascii_strcasecmp(lesson->name, state->request.lesson) != 0) return;
    state->awaits_lesson_view = false;
    Sight sight = viewer_sight(viewer);
    bool menu = state->menu, help = state->help; // which keys would close
    state->menu = false;
    if (lesson_view_take_up(state, &sight) == EFFECT_TRACE) viewer_order(viewer, false);
    state->menu = menu;
    state->help = help;
}

void viewer_try(Viewer *viewer, const ViewState *before)
{
    viewer->trial_waits = viewer->on_trial && viewer->state.panel.edit.stage == EDIT_DRAGGED;
    if (viewer->trial_waits) return;
    if (!viewer->on_trial) viewer->before_trial = *before;
    viewer->on_trial = true;
    viewer->tried = viewer->state;
    viewer_order(viewer, false);
}

static void take_picture(Viewer *viewer)
{
    if (!trace_buffers_swap(&viewer->renderer.buffers, &viewer->results.failure)) viewer->results.failed = true;
    viewer->lent = viewer->on_trial = false;
    const char *fallback = viewer->frame.trace->fallback;
    if (fallback && fallback != viewer->fallback && viewer->frame.live)
        state_notify(&viewer->state, "Traced on the CPU: %s.", fallback);
    viewer->fallback = fallback;
    viewer->pictures += viewer->results.picture.stage != PICTURE_RECHECKED;
    if (viewer->state.played > launch_threads(viewer->frame.launch)) state_stop_playback(&viewer->state);
    if (viewer->state.chart && !viewer->results.has_sweep) worker_sweep(viewer->worker, true);
    if (viewer->trial_waits) viewer_try(viewer, &viewer->tried);
    if (viewer->state.awaits_lesson_view) take_up_lesson_view(viewer);
}

static void take_failure(Viewer *viewer)
{
    const char *text = viewer->results.failure.text;
    if (viewer->results.picture.serial) terminal_write(stderr, text, strlen(text));
    viewer->state.chart = false;
    if (!viewer->on_trial) return;
    viewer->on_trial = viewer->trial_waits = viewer->results.failed = false;
    viewer->state = viewer->before_trial;
    viewer->state.panel.edit.stage = viewer->grabbed.kind == HOTSPOT_NUMBER ? EDIT_DRAGGED : EDIT_NONE;
    state_notify(&viewer->state, "%.*s", (int)strcspn(text, "\n"), text);
    viewer_order(viewer, false);
}

// The launch of the same number stays on show, with its zoom and pin, if the new run has one.
static void take_recording(Viewer *viewer, Recording *recording)
{
    ViewState *state = &viewer->state;
    uint64_t number = recording_record(viewer->program, state->launch)->number;
    size_t first = 0, launch = 0;
    g_auto(Error) no_such_launch = {0};
    summary_print_findings(stderr, recording, viewer->options);
    if (!recording_first_shown(recording, 0, &first, &viewer->rerun_failure)) {
        recording_free(recording);
        return;
    }
    if (!recording_first_shown(recording, number, &launch, &no_such_launch)) launch = first;
    const Record *faulty = recording_record(recording, first);
    if (first != launch && diagnosis_has_error(&faulty->diagnosis))
        state_notify(state, "Launch %s has an error: %s leads to it.", grouped(faulty->number).text,
                     first < launch ? "PageUp" : "PageDown");
    recording_free(viewer->program);
    viewer->program = recording;
    state->launch = launch;
    state_stop_playback(state);
    viewer_order(viewer, false);
}

static bool take_rerun(Viewer *viewer)
{
    Recording *recording = NULL;
    g_auto(Error) failure = {0};
    RerunNews news = viewer->rerun ? rerun_collect(viewer->rerun, &recording, &failure) : RERUN_NO_NEWS;
    if (news == RERUN_NO_NEWS) return false;
    if (viewer->rerun_failure.text && viewer->frame.program) viewer->results.failed = false;
    error_clear(&viewer->rerun_failure);
    viewer->state.notice = NULL;
    viewer->frame.rerunning = news == RERUN_BEGUN;
    if (recording) take_recording(viewer, recording);
    if (failure.text) error_copy(&viewer->rerun_failure, &failure);
    const char *text = viewer->rerun_failure.text;
    if (text) terminal_write(stderr, text, strlen(text));
    return true;
}

bool viewer_update(Viewer *viewer)
{
    bool has_rerun_news = take_rerun(viewer);
    News news = worker_collect(viewer->worker, &viewer->results);
    frame_follow_results(&viewer->frame);
    viewer->busy = news.busy;
    if (news.picture) take_picture(viewer);
    if (news.wanted) lend(viewer, news.wanted);
    if (news.failure) take_failure(viewer);
    if (viewer->rerun_failure.text && viewer->frame.program) { // it lies over every picture of the last run
        viewer->results.failed = true;
        error_copy(&viewer->results.failure, &viewer->rerun_failure);
    }
    return lookups_collect(viewer->lookups) || news.anything || has_rerun_news;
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
    Position at;
    bool pointing =
        viewer->hovering && !state_has_card(&viewer->state) && pointer_position(&viewer->frame, viewer->cursor, &at);
    return !pointing || probe_subject(&viewer->frame, &viewer->renderer, at, subject, error);
}

// Finds the subject, and has the worker look into it.
static bool inspect(Viewer *viewer, Error *error)
{
    Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    frame->subject = frame->hovered = (Subject){.thread = NO_THREAD};
    frame->pointed = viewer->hovering ? painter_hotspot_at(&viewer->renderer.painter, viewer->cursor) : (Hotspot){0};
    frame->link = (LinkSource){0};
    if (!frame->scene) return true;
    if (viewer->state.pinned && !probe_subject(frame, &viewer->renderer, viewer->state.pin, &frame->subject, error))
        return false;
    if (!find_hovered(viewer, viewer->state.pinned ? &frame->hovered : &frame->subject, error)) return false;
    frame->example = (Example){0};
    if (!frame->bare && !probe_example(frame, &viewer->renderer, &viewer->example_owner, &frame->example, error))
        return false;
    frame->question = frame_question(frame);
    if (frame->subject.kind) frame->subject.thread = frame->question.thread; // which of its several was chosen
    if (!state_has_card(&viewer->state)) frame->link = pointer_link(frame, viewer->hovering ? &viewer->cursor : NULL);
    lookups_ask(viewer->lookups, frame);
    if (questions_match(&frame->question, &viewer->asked) || (frame->bare && !frame->subject.kind)) return true;
    viewer->asked = frame->question;
    worker_ask(viewer->worker, &frame->question);
    viewer->busy = true;
    return true;
}

bool viewer_await_link(Viewer *viewer)
{
    g_auto(Error) error = {0};
    return inspect(viewer, &error) && lookups_await_spotlight(viewer->lookups, CLICK_SECONDS);
}

bool viewer_has_begun(const Viewer *viewer, Error *error)
{
    const Recording *program = viewer->frame.program;
    bool has_others = program ? program->records->len > 1 : viewer->state.course->folder != NULL;
    bool has_more = viewer->results.picture.serial || (viewer->frame.live && has_others);
    return has_more || !viewer->results.failed || FAIL(error, "%s", viewer->results.failure.text);
}

bool viewer_settle(Viewer *viewer, Error *error)
{
    do {
        worker_wait(viewer->worker, 1);
        if (!viewer->busy) lookups_wait(viewer->lookups);
        if (viewer_update(viewer)) viewer->busy = true; // taking it in may have set the worker going again
        if (!viewer->busy && !inspect(viewer, error)) return false;
    } while (viewer->busy || lookups_are_busy(viewer->lookups));
    return viewer_has_begun(viewer, error);
}

bool viewer_draw(Viewer *viewer, Error *error)
{
    return inspect(viewer, error) && compose_frame(&viewer->frame, &viewer->renderer, error);
}

static void play_on(Viewer *viewer, double seconds)
{
    ViewState *state = &viewer->state;
    const Frame *frame = &viewer->frame;
    g_autoptr(GArray) stops = playback_stops(frame, &viewer->renderer);
    bool by_warp = frame_is_close(frame);
    uint64_t all = dim3_volume(frame->launch->grid) * (by_warp ? launch_warps_per_block(frame->launch) : 1);
    double rate = (double)(stops ? stops->len : all) / PLAYBACK_SECONDS, steps = 0;
    if (by_warp) rate = fmin(rate, 4 * SLOWEST_STEPS_A_SECOND);
    viewer->playback_debt = modf(viewer->playback_debt + seconds * fmax(rate, SLOWEST_STEPS_A_SECOND), &steps);
    int64_t stride = stops ? 1 : (int64_t)steps;
    for (int64_t left = (int64_t)steps; left > 0 && state->playing; left -= stride) {
        state_step_playback(state, frame->launch, by_warp, stride);
        playback_go_to_stop(state, stops, true);
    }
}

bool viewer_advance(Viewer *viewer, double seconds)
{
    ViewState *state = &viewer->state;
    const Frame *frame = &viewer->frame;
    viewer_arrange(viewer);
    if (!frame->scene) return false;
    if (state->playing) {
        play_on(viewer, seconds);
        return true;
    }
    const Builtin *builtin = frame->scene->builtin;
    if (!builtin || !builtin->animated || viewer->results.failed || state->chart || state->played) return false;
    state->request.seconds += (float)seconds;
    if (!viewer->busy) viewer_repeat(viewer);
    return true;
}
