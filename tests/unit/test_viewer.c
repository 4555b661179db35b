// The whole viewer, offscreen: what the mouse and dropped files do, what the inspector finds, and a soak.
// GRIDLENS_SOAK runs the soak alone, with so many keys in each round; it reloads once for every twenty.
#include <cuda_runtime_api.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/view/controls.h"
#include "app/view/model/findings.h"
#include "app/view/model/question.h"
#include "cuda/analyse/analyse.h"
#include "tests/support/keys.h"
#include "tests/support/screen.h"
#include "tests/support/snippet.h"

static Recording *recording;

static Viewer *open_viewer(Request request, const char *keys)
{
    return screen_open((Options){.request = request,
                                 .keys = keys,
                                 .window_width = 1000,
                                 .window_height = 700,
                                 .backend = test_backend_choice()},
                       NULL);
}

static int close_viewer(void **unused)
{
    (void)unused;
    offscreen_close(&offscreen);
    recording_free(g_steal_pointer(&recording));
    return 0;
}

static Point over(const Viewer *viewer, int64_t x, int64_t y)
{
    return box_middle(viewport_cell_box(viewer->frame.viewports.items, (Cell){x, y}));
}

static void hovering_names_the_owner_in_every_layout(void **unused)
{
    (void)unused;
    uint64_t seed = 4;
    Viewer *viewer = open_viewer((Request){.width = 70, .height = 45, .block = {8, 4, 1}, .pitch = PITCH_AUTO}, NULL);
    viewer->hovering = true;
    for (int round = 0; round < 12; round++) {
        controls_key(viewer, round % 2 ? "l" : "f");
        screen_draw();
        uint32_t x = random_between(&seed, 0, 69);
        uint32_t y = random_between(&seed, 0, 44);
        viewer->cursor = over(viewer, x, y);
        screen_draw();
        uint32_t thread = (y / 4 * 9 + x / 8) * 32 + y % 4 * 8 + x % 8;
        assert_int_equal(viewer->frame.subject.thread, thread);
        assert_int_equal(frame_inspection(&viewer->frame)->visitors.accesses.items[0].thread, thread);
    }
}

// With no guard, thread (257 + x, y) runs on into pixel (x, y + 1).
static void a_click_pins_a_pixel_and_finds_both_its_writers(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 257, .height = 257, .block = {32, 32, 1}}, "g");
    controls_click(viewer, over(viewer, 3, 2));
    screen_draw();
    const Details *writers = &frame_inspection(&viewer->frame)->visitors;
    assert_int_equal(writers->accesses.items[0].thread, 2 * 32 + 3);
    assert_int_equal(writers->accesses.items[writers->accesses.count - 1].thread, 8 * 1024 + 1 * 32 + 4);
    controls_click(viewer, over(viewer, 3, 2));
    assert_false(viewer->state.pinned);
}

// With a thread for each channel, a pixel of the input has four readers.
static void an_input_pixel_names_the_readers_of_every_channel(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 20, .height = 10, .mapping = MAPPING_CHANNEL}, "Tab");
    controls_click(viewer, over(viewer, 3, 2));
    screen_draw();
    assert_int_equal(frame_inspection(&viewer->frame)->visitors.accesses.count, 4);
}

static void a_click_on_a_finding_goes_to_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 300, .height = 200, .grid = "18,13"}, NULL);
    const Hotspot *spot = &g_array_index(viewer->renderer.painter.hotspots, Hotspot, 0);
    while (spot->kind != HOTSPOT_FINDING) spot++;
    controls_click(viewer, box_middle(spot->box));
    screen_draw();
    const Subject *subject = &viewer->frame.subject;
    assert_true(viewer->state.pinned && frame_is_close(&viewer->frame) && !subject->written);
    assert_in_range(subject->at.x, 288, 299);
    assert_true(subject->nearest[0].found && !subject->nearest[1].found);
    assert_int_equal(subject->nearest[0].at.x, 287);
}

static void with_no_pixel_chosen_a_telling_thread_is_followed(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 100, .height = 60}, NULL);
    const Frame *frame = &viewer->frame;
    assert_int_equal(frame->example.reason, EXAMPLE_WRITER);
    assert_int_equal(frame->question.thread, grid_thread_over(frame->launch, frame->placement, frame->example.pixel));
    ThreadPlace place = launch_place(frame->launch, frame->question.thread);
    assert_true(place.block.x && place.block.y && place.thread.x && place.thread.y);

    controls_key(viewer, "g");
    screen_draw();
    assert_int_equal(frame->example.reason, EXAMPLE_AT_FAULT);
    Position at;
    assert_true(grid_pixel_under(frame->launch, frame->placement, frame->question.thread, 0, &at));
    assert_true(at.y * 100 + at.x >= 100 * 60);
}

static void a_large_launch_is_drawn_first_and_diagnosed_only_once_checked(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 20, .height = 10}, NULL);
    controls_key(viewer, "b");
    screen_draw();
    g_auto(Error) error = {0};
    worker_destroy(viewer->worker);
    viewer->worker =
        worker_create(&(WorkerSetup){.tracer = viewer->tracer, .options = viewer->options, .live = true}, &error);
    assert_succeeds(viewer->worker, &error);
    viewer->state.request.width = 1400;
    viewer->state.request.height = 1000;
    uint64_t pictures = viewer->pictures;
    viewer_order(viewer, false);
    viewer_await_picture(viewer, INT16_MAX);
    assert_int_equal(viewer->results.picture.stage, PICTURE_UNCHECKED);
    assert_null(viewer->frame.diagnosis);
    screen_draw();
    assert_int_equal(viewer->results.picture.stage, PICTURE_RECHECKED);
    assert_ptr_equal(viewer->results.diagnosed, viewer->results.picture.scene.record);
    assert_int_equal(viewer->pictures, pictures + 1);
}

static void a_drag_carries_the_picture_with_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 64, .height = 48}, "+");
    Point from = over(viewer, 30, 20);
    Point to = {from.x + 50, from.y - 70};
    controls_drag(viewer, from, to);
    screen_draw();
    assert_float_equal(over(viewer, 30, 20).x, to.x, 1);
    assert_float_equal(over(viewer, 30, 20).y, to.y, 1);
}

static void dropped_files_open_and_a_bad_picture_loses_nothing(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 40, .height = 30}, "b");
    controls_drop(viewer, "CMakeLists.txt");
    screen_draw();
    assert_non_null(strstr(viewer->state.notice, "CMakeLists.txt"));
    assert_false(viewer->results.failed);
    assert_int_equal(viewer->frame.buffer->shape.width, 40);
    controls_drop(viewer, "tests/golden/view-blocks.png");
    screen_draw();
    assert_int_equal(viewer->frame.buffer->shape.width, 240);
    assert_int_equal(viewer->frame.launch->block.x, 32);
    controls_drop(viewer, "tests/cases/copy-no-guard.cu");
    screen_draw();
    assert_string_equal(viewer->frame.launch->kernel->name, "copy");
}

static void an_animation_runs_again_without_a_new_diagnosis(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.builtin = "hue", .width = 40, .height = 30}, NULL);
    controls_click(viewer, over(viewer, 2, 2));
    screen_draw();
    Subject before = viewer->frame.subject;
    uint32_t serial = viewer->results.picture.serial;
    assert_true(viewer_advance(viewer, 1.5));
    screen_draw();
    assert_int_equal(viewer->results.picture.serial, serial);
    assert_memory_not_equal(before.samples, viewer->frame.subject.samples, sizeof before.samples);
}

static void playback_runs_to_its_end(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){0}, "space");
    for (uint32_t played = 0; viewer->state.playing; viewer_advance(viewer, 0.5)) {
        assert_true(viewer->state.played > played && viewer->state.played % 256 == 0);
        played = viewer->state.played;
    }
    assert_int_equal(viewer->state.played, 0);
}

static Blob *read_frame(void)
{
    g_auto(Error) error = {0};
    screen_draw();
    Blob *pixels = blob_create(3 * (size_t)offscreen.surface.width * (size_t)offscreen.surface.height, &error);
    assert_succeeds(pixels, &error);
    glReadPixels(0, 0, offscreen.surface.width, offscreen.surface.height, GL_RGB, GL_UNSIGNED_BYTE, pixels->data);
    return pixels;
}

// Two variants of a shader may round differently.
static void assert_alike_and_release(Blob *a, Blob *b)
{
    for (size_t i = 0; i < a->size; i++) assert_true(abs(a->data[i] - b->data[i]) <= 1);
    blob_release(a);
    blob_release(b);
}

// A low limit stands in for a huge buffer: the trace buffer takes about 1 MB.
static void near_the_texel_limit_the_frame_is_the_same_and_past_it_refused(void **unused)
{
    (void)unused;
    g_auto(Error) error = {0};
    Viewer *viewer = open_viewer(
        (Request){.width = 250, .height = 190, .has_format = true, .type = ELEMENT_U16, .channels = 3}, "g e");
    Blob *narrow = read_frame();
    trace_buffers_release(&viewer->renderer.buffers);
    trace_buffers_start(&viewer->renderer.buffers, tracer_uses_gpu(viewer->tracer));
    viewer->renderer.buffers.texel_limit = 1 << 16;
    viewer_order(viewer, false);
    Blob *wide = read_frame();
    assert_non_null(strstr(trace_buffers_define(&viewer->renderer.buffers), "1"));
    assert_alike_and_release(narrow, wide);

    viewer->state.request.width = 2500;
    viewer_order(viewer, false);
    assert_succeeds(viewer_settle(viewer, &error), &error);
    assert_true(viewer->results.failed);
    assert_non_null(strstr(viewer->results.failure.text, "gridlens check"));
    assert_int_equal(viewer->frame.buffer->shape.width, 250);
}

static void the_leaner_shader_for_interop_draws_the_same(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){0}, "g");
    viewer->frame.bare = true;
    Blob *first = read_frame();
    viewer->renderer.buffers.interop = !viewer->renderer.buffers.interop;
    Blob *second = read_frame();
    assert_alike_and_release(first, second);
}

// CUDA cannot register a buffer of another driver's OpenGL, or with no GPU at all.
static void a_buffer_that_cuda_refuses_goes_through_host_memory(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){0}, "g");
    if (interop_available()) skip();
    Blob *first = read_frame();
    viewer->renderer.buffers.interop = true;
    viewer_order(viewer, false);
    Blob *second = read_frame();
    assert_false(viewer->renderer.buffers.interop || viewer->results.failed);
    assert_alike_and_release(first, second);
}

static void a_lost_frame_is_not_saved(void **unused)
{
    (void)unused;
    g_auto(Error) error = {0};
    open_viewer((Request){.width = 8, .height = 8}, NULL);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_false(surface_save(&offscreen.surface, "no-such-folder/frame.png", &error));
    assert_non_null(strstr(error.text, "lost the frame"));
}

// A repeat brings a new record, and the first one's diagnosis must outlast it.
static void findings_outlast_repeats_and_go_with_their_launch(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.builtin = "hue", .width = 40, .height = 30}, "g");
    const Frame *frame = &viewer->frame;
    size_t count = frame_launch_findings(frame);
    assert_true(count > 0);
    FindingKind kind = frame_finding(frame, 0)->kind;
    for (int i = 0; i < 3; i++) {
        viewer_repeat(viewer);
        screen_draw();
        assert_ptr_not_equal(frame->scene->record, viewer->results.diagnosed);
        assert_int_equal(frame_launch_findings(frame), count);
        assert_int_equal(frame_finding(frame, 0)->kind, kind);
    }

    // A click may come before the next frame is drawn, when the hotspots are still the old picture's.
    const Hotspot *spot = &g_array_index(viewer->renderer.painter.hotspots, Hotspot, 0);
    while (spot->kind != HOTSPOT_FINDING) spot++;
    g_auto(Error) error = {0};
    controls_key(viewer, "g");
    assert_succeeds(viewer_settle(viewer, &error), &error);
    assert_ptr_equal(frame->scene->record, viewer->results.diagnosed);
    controls_click(viewer, box_middle(spot->box));
    assert_false(viewer->state.pinned);
}

// A part of one endless volume, so that a slice or a channel can be launched within a larger buffer or alone. The grid
// of 3x5 blocks overhangs it; with five rows of blocks, their colours are the same in every layer.
enum { PART_WIDTH = 21, PART_HEIGHT = 18, PART_PITCH = 160, ODD_CHANNEL = 4 };
typedef struct {
    Layout layout;
    uint32_t first_slice, depth, first_channel, channels;
    uint32_t layers; // gridDim.z; with one, each thread goes through all the slices
} Part;

// Zero where the kernel is to leave a hole: a pixel in each slice, and one element of ODD_CHANNEL.
static uint8_t value_at(Position at)
{
    if (at.x == 3 + 5 * at.z && at.y == 12 - 4 * at.z) return 0;
    if (at.x == 10 && at.y == 15 && at.channel == ODD_CHANNEL) return 0;
    return (uint8_t)(1 + (at.x * (5 + at.channel) + at.y * (3 + 4 * at.z) + at.z * 70 + at.channel * 50) % 255);
}

static Blob *contents_of(Part part, const Shape *shape)
{
    g_auto(Error) error = {0};
    Blob *contents = blob_create(shape_bytes(shape), &error);
    assert_succeeds(contents, &error);
    for (size_t offset = 0; offset < contents->size; offset++) {
        Position at = {0};
        bool inside = shape_position(shape, (int64_t)offset, &at);
        at.z += part.first_slice;
        at.channel += part.first_channel;
        contents->data[offset] = inside ? value_at(at) : 0;
    }
    return contents;
}

// Copies `in` to `out`, but for the zeros.
static void launch_copy_kernel(const Shape *shape, Launch *launch)
{
    g_auto(Error) error = {0};
    Strides step = shape->strides;
    char *body = g_strdup_printf(
        "mov.u32 %%r0, %%ctaid.y; mov.u32 %%r1, %%ntid.y; mov.u32 %%r2, %%tid.y; mad.lo.u32 %%r0, %%r0, %%r1, %%r2;\n"
        "setp.ge.u32 %%p0, %%id, %u; setp.ge.or.u32 %%p0, %%r0, %u, %%p0; @%%p0 ret;\n"
        "mul.lo.u32 %%r3, %%id, %u; mad.lo.u32 %%r3, %%r0, %u, %%r3; mov.u32 %%r4, %%ctaid.z; mov.u32 %%r5, "
        "%%nctaid.z;\n"
        "SLICE: mov.u32 %%r6, 0;\n"
        "CHANNEL: mad.lo.u32 %%r7, %%r4, %u, %%r3; mad.lo.u32 %%r7, %%r6, %u, %%r7;\n"
        "mad.wide.u32 %%d0, %%r7, 1, %%in; mad.wide.u32 %%d1, %%r7, 1, %%out;\n"
        "ld.global.u8 %%r8, [%%d0]; setp.ne.u32 %%p1, %%r8, 0; @%%p1 st.global.u8 [%%d1], %%r8;\n"
        "add.u32 %%r6, %%r6, 1; setp.lt.u32 %%p2, %%r6, %u; @%%p2 bra CHANNEL;\n"
        "add.u32 %%r4, %%r4, %%r5; setp.lt.u32 %%p3, %%r4, %u; @%%p3 bra SLICE;",
        shape->width, shape->height, (uint32_t)step.x, (uint32_t)step.y, (uint32_t)step.z, (uint32_t)step.channel,
        shape->channels, shape->depth);
    bool made = snippet_launch(&(Snippet){.body = body}, launch, &error);
    g_free(body);
    assert_succeeds(made, &error);
}

static void record_part(Part part)
{
    g_auto(Error) error = {0};
    Shape shape = {ELEMENT_U8, part.layout, PART_WIDTH, PART_HEIGHT, part.depth, part.channels, {0}, VIDEO_NONE};
    shape_lay_out(&shape, PART_PITCH);
    Record *record = record_create();
    g_ptr_array_add(recording->records, record);
    record->number = ++recording->launches;
    record->viewable = true;
    record->output = SNIPPET_OUT;

    Launch *launch = &record->launch;
    launch_copy_kernel(&shape, launch);
    launch->grid = (Dim3){3, 5, part.layers};
    launch->block = (Dim3){8, 4, 1};
    launch->buffers[SNIPPET_IN].shape = launch->buffers[SNIPPET_OUT].shape = shape;
    launch->buffers[SNIPPET_IN].contents = contents_of(part, &shape);
    launch->buffers[SNIPPET_OUT].must_be_filled = true;
    assert_succeeds(analyse(record, test_backend(), &(DiagnosisOptions){0}, &error), &error);
    record->diagnosis.placement = (Placement){.known = true, .buffer = SNIPPET_OUT};
}

static Viewer *open_parts(const Part *parts, size_t count, bool bare)
{
    recording = recording_create();
    for (size_t i = 0; i < count; i++) record_part(parts[i]);
    Options options = {.window_width = bare ? 240 : 1280, .window_height = bare ? 200 : 800, .no_panel = bare};
    options.backend = test_backend_choice();
    options.launch_number = 1;
    return screen_open(options, recording);
}

static Blob *read_part(Viewer *viewer, size_t launch, uint32_t slice, int channel)
{
    viewer->state.launch = launch;
    viewer->state.slice = slice;
    viewer->state.channel = channel;
    viewer_order(viewer, false);
    return read_frame();
}

// Fitted, so far out that faults come from the pyramid, and so close that cells carry their numbers.
static const Camera cameras[] = {{.zoom = 0}, {.zoom = 0.6, .x = 12, .y = 10}, {.zoom = 64, .on_pin = true}};

static void a_slice_of_a_volume_looks_as_it_would_alone(void **unused)
{
    (void)unused;
    static const View views[] = {VIEW_RESULT, VIEW_BLOCKS, VIEW_MEMORY};
    for (Layout layout = 0; layout < LAYOUT_COUNT; layout++) {
        const Part parts[] = {
            {layout, 0, 3, 0, 3, 1}, {layout, 0, 3, 0, 3, 3}, {layout, 1, 1, 0, 3, 1}, {layout, 2, 1, 0, 3, 1}};
        Viewer *viewer = open_parts(parts, COUNT_OF(parts), true);
        for (size_t round = 0; round < COUNT_OF(views) * COUNT_OF(cameras); round++) {
            uint32_t slice = 1 + round % 2;
            viewer->state.view = views[round / COUNT_OF(cameras)];
            viewer->state.camera = cameras[round % COUNT_OF(cameras)];
            viewer->state.pinned = round % COUNT_OF(cameras) != 1;
            viewer->state.pin =
                (Position){.x = 3 + 5 * slice + (round % 4 < 2), .y = 12 - 4 * slice}; // a hole, or beside it
            size_t whole = viewer->state.camera.on_pin ? 0 : 1; // a cell's numbers would tell the layers apart
            Blob *within = read_part(viewer, whole, slice, ALL_CHANNELS);
            assert_alike_and_release(within, read_part(viewer, 1 + slice, 0, ALL_CHANNELS));
        }
        close_viewer(NULL);
    }
}

static void six_channels_look_like_their_first_three_or_the_chosen_one(void **unused)
{
    (void)unused;
    for (Layout layout = 0; layout < LAYOUT_COUNT; layout++) {
        const Part parts[] = {{layout, 0, 2, 0, 6, 1}, {layout, 1, 1, 0, 3, 1}, {layout, 1, 1, ODD_CHANNEL, 1, 1}};
        Viewer *viewer = open_parts(parts, COUNT_OF(parts), true);
        state_pin(&viewer->state, (Position){.x = 10, .y = 15});
        for (size_t round = 0; round < 4; round++) {
            viewer->state.view = round < 2 ? VIEW_RESULT : VIEW_BLOCKS;
            viewer->state.camera = cameras[round % 2 * 2];
            Blob *colour = read_part(viewer, 0, 1, ALL_CHANNELS);
            assert_alike_and_release(colour, read_part(viewer, 1, 0, ALL_CHANNELS));
            Blob *grey = read_part(viewer, 0, 1, ODD_CHANNEL);
            assert_alike_and_release(grey, read_part(viewer, 2, 0, ALL_CHANNELS));
        }
        close_viewer(NULL);
    }
}

static uint32_t thread_meant_for(const Launch *launch, Position at)
{
    return launch_thread_number(launch, (Dim3){at.x / 8, at.y / 4, at.z}, (Dim3){at.x % 8, at.y % 4, 0});
}

// The memory view has a cell for every channel, and paints it with that element's value.
static void the_inspector_and_the_memory_view_know_every_slice_and_channel(void **unused)
{
    (void)unused;
    const Part parts[] = {{LAYOUT_ROWS, 0, 3, 0, 6, 3}, {LAYOUT_COLS, 0, 3, 0, 6, 3}, {LAYOUT_PLANES, 0, 3, 0, 40, 3}};
    Viewer *viewer = open_parts(parts, COUNT_OF(parts), false);
    const Frame *frame = &viewer->frame;
    uint64_t seed = 8;
    for (size_t round = 0; round < 12; round++) {
        size_t launch = round % COUNT_OF(parts);
        Position at = {random_between(&seed, 14, PART_WIDTH - 1), random_between(&seed, 0, PART_HEIGHT - 1),
                       random_between(&seed, 0, 2), random_between(&seed, 2, parts[launch].channels - 1)};
        bool by_memory = round % 2;
        viewer->state.view = by_memory ? VIEW_MEMORY : VIEW_BLOCKS;
        viewer->state.buffer = round < 6 ? SNIPPET_OUT : SNIPPET_IN;
        viewer->state.camera = (Camera){.zoom = 100, .on_pin = true};
        state_pin(&viewer->state, (Position){at.x, at.y, 0, by_memory ? at.channel : 0});
        Blob *pixels = read_part(viewer, launch, at.z, by_memory ? ALL_CHANNELS : (int)at.channel);

        const Subject *subject = &frame->subject;
        assert_memory_equal(&subject->at, &at, sizeof at);
        assert_int_equal((int)subject->samples[at.channel - subject->channels.first].value, value_at(at));
        const Details *visitors = &frame_inspection(frame)->visitors;
        bool one_read = round >= 6 && parts[launch].layout != LAYOUT_ROWS;
        assert_int_equal(visitors->accesses.count, one_read ? 1 : subject->channels.count);
        assert_int_equal(visitors->accesses.items[0].thread, thread_meant_for(frame->launch, at));
        if (round >= 6) { // an input has no tint; this point is clear of the rings and the numbers
            Box cell = viewport_cell_box(frame->viewports.items, plane_cell(&frame->plane, at));
            size_t row = (size_t)frame->height - (size_t)(cell.top + 16);
            assert_int_equal(pixels->data[3 * (row * (size_t)frame->width + (size_t)box_middle(cell).x)], value_at(at));
        }
        blob_release(pixels);
    }
}

static void the_next_fault_may_be_in_another_slice_or_channel(void **unused)
{
    (void)unused;
    static const Position stops[] = {{8, 8, 1, 0},  {10, 15, 1, ODD_CHANNEL}, {13, 4, 2, 0}, {10, 15, 2, ODD_CHANNEL},
                                     {3, 12, 0, 0}, {10, 15, 0, ODD_CHANNEL}, {8, 8, 1, 0}};
    Viewer *viewer = open_parts(&(Part){LAYOUT_ROWS, 0, 3, 0, 6, 3}, 1, false);
    const Subject *subject = &viewer->frame.subject;
    viewer->state.slice = 1;
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        controls_key(viewer, "e");
        screen_draw();
        assert_memory_equal(&subject->at, &stops[i], sizeof *stops);
        assert_false(subject->written);
        assert_int_equal(subject->thread, thread_meant_for(viewer->frame.launch, stops[i]));
        assert_int_equal(subject->nearest[0].at.x, stops[i].x - 1);
        assert_int_equal(subject->nearest[0].at.z, stops[i].z);
    }
}

// A grid with a layer too many loads from past the volume's end.
static void only_the_last_slice_shows_what_landed_after_the_volume(void **unused)
{
    (void)unused;
    Viewer *viewer = open_parts(&(Part){LAYOUT_ROWS, 0, 2, 0, 1, 3}, 1, true);
    viewer->state.view = VIEW_MEMORY;
    viewer->state.buffer = SNIPPET_IN;
    for (uint32_t slice = 0; slice < 3; slice++) {
        blob_release(read_part(viewer, 0, slice, ALL_CHANNELS));
        assert_int_equal(viewer->frame.plane.slice, MIN(slice, 1));
        assert_int_equal(viewer->frame.out_of_bounds_lines[SIDE_BEFORE], 0);
        assert_int_equal(viewer->frame.out_of_bounds_lines[SIDE_AFTER], slice ? PART_HEIGHT : 0);
    }
}

// Names count up from 1 and may never be used again, so the newest bounds them.
static int count_gl_objects(void)
{
    GLuint buffer = 0;
    GLuint texture = 0;
    glGenBuffers(1, &buffer);
    glDeleteBuffers(1, &buffer);
    glGenTextures(1, &texture);
    glDeleteTextures(1, &texture);
    int count = 0;
    for (GLuint name = 1; name < buffer + texture + 4096; name++)
        count += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name) + glIsRenderbuffer(name) +
                 glIsVertexArray(name);
    return count;
}

// Keys arrive while the worker is still busy, and frames are drawn in between. Shaders are dropped at the end, since
// how many are kept depends on the keys.
static size_t soak(Viewer *viewer, long presses)
{
    g_auto(Error) error = {0};
    uint64_t seed = 11;
    ViewState start = viewer->state;
    for (long i = 0; i < presses; i++) {
        KeyName key = random_key(&seed);
        bool too_slow = strcmp(key.text, "w") == 0 || strcmp(key.text, "F12") == 0;
        controls_key(viewer, i % 20 == 0 || too_slow ? "r" : key.text);
        Point from = viewer->cursor;
        viewer->cursor = (Point){(float)random_between(&seed, 0, 319), (float)random_between(&seed, 0, 239)};
        if (i % 7 == 0) controls_click(viewer, viewer->cursor);
        if (i % 11 == 0) controls_drag(viewer, from, viewer->cursor);
        if (i % 13 == 0) controls_scroll(viewer, viewer->cursor, (double)random_between(&seed, 0, 30) - 15);
        viewer_await_picture(viewer, i % 3 ? 0 : 1);
        if (i % 25 == 0) assert_succeeds(viewer_draw(viewer, &error), &error);
    }
    viewer->state = start;
    for (int i = 0; i < 2; i++) {
        viewer_order(viewer, true);
        screen_draw();
    }
    shaders_release(&viewer->renderer.shaders);
    glFinish();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

// Of the whole device, so other programs count too.
static size_t gpu_bytes_in_use(const Viewer *viewer)
{
    size_t available = 0, total = 0;
    if (tracer_uses_gpu(viewer->tracer)) assert_int_equal(cudaMemGetInfo(&available, &total), cudaSuccess);
    return total - available;
}

// The first round fills the caches of shaders and probed kernels, which are bounded. The others must add nothing.
// What the driver holds varies with where the cancels fall, so there the later half's peak is compared with the
// earlier's.
static void keys_and_reloads_leave_memory_and_gl_objects_flat(void **unused)
{
    (void)unused;
    enum { MEBIBYTE = 1 << 20, GPU_SLACK = 4 * MEBIBYTE }; // the driver takes memory 2 MiB at a time
    const char *asked = getenv("GRIDLENS_SOAK");
    long presses = asked ? strtol(asked, NULL, 10) : 400;
    Viewer *viewer = open_viewer((Request){.width = 50, .height = 30}, NULL);
    viewer_resize(viewer, offscreen.surface.framebuffer, 320, 240, 1);
    viewer->hovering = true;
    size_t first_host = 0, gpu_peaks[2] = {0};
    int first_objects = 0, rounds = asked ? 8 : 2;
    for (int round = 0; round < rounds; round++) {
        size_t host = soak(viewer, presses), gpu = gpu_bytes_in_use(viewer);
        int objects = count_gl_objects();
        print_message("after %ld keys: %zu KiB on the host, %zu MiB on the GPU, %d GL objects\n", presses * (round + 1),
                      host >> 10, gpu / MEBIBYTE, objects);
        if (!round) first_host = host, first_objects = objects;
        assert_int_equal(objects, first_objects);
        assert_int_equal(interop_registrations(),
                         viewer->renderer.buffers.interop ? 2 : 0); // the front trace buffer and the back one
        assert_true(host < first_host + first_host / 10 + MEBIBYTE);
        gpu_peaks[2 * round / rounds] = MAX(gpu_peaks[2 * round / rounds], gpu);
    }
    if (asked) assert_true(gpu_peaks[1] <= gpu_peaks[0] + GPU_SLACK); // the suite's tests share the GPU
}

int main(void)
{
    test_backend();
    if (getenv("GRIDLENS_SOAK")) cmocka_set_test_filter("keys_and_reloads_*");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(hovering_names_the_owner_in_every_layout, close_viewer),
        cmocka_unit_test_teardown(a_click_pins_a_pixel_and_finds_both_its_writers, close_viewer),
        cmocka_unit_test_teardown(an_input_pixel_names_the_readers_of_every_channel, close_viewer),
        cmocka_unit_test_teardown(a_click_on_a_finding_goes_to_it, close_viewer),
        cmocka_unit_test_teardown(with_no_pixel_chosen_a_telling_thread_is_followed, close_viewer),
        cmocka_unit_test_teardown(a_large_launch_is_drawn_first_and_diagnosed_only_once_checked, close_viewer),
        cmocka_unit_test_teardown(a_drag_carries_the_picture_with_it, close_viewer),
        cmocka_unit_test_teardown(dropped_files_open_and_a_bad_picture_loses_nothing, close_viewer),
        cmocka_unit_test_teardown(an_animation_runs_again_without_a_new_diagnosis, close_viewer),
        cmocka_unit_test_teardown(playback_runs_to_its_end, close_viewer),
        cmocka_unit_test_teardown(the_leaner_shader_for_interop_draws_the_same, close_viewer),
        cmocka_unit_test_teardown(a_buffer_that_cuda_refuses_goes_through_host_memory, close_viewer),
        cmocka_unit_test_teardown(a_lost_frame_is_not_saved, close_viewer),
        cmocka_unit_test_teardown(near_the_texel_limit_the_frame_is_the_same_and_past_it_refused, close_viewer),
        cmocka_unit_test_teardown(findings_outlast_repeats_and_go_with_their_launch, close_viewer),
        cmocka_unit_test_teardown(a_slice_of_a_volume_looks_as_it_would_alone, close_viewer),
        cmocka_unit_test_teardown(six_channels_look_like_their_first_three_or_the_chosen_one, close_viewer),
        cmocka_unit_test_teardown(the_inspector_and_the_memory_view_know_every_slice_and_channel, close_viewer),
        cmocka_unit_test_teardown(the_next_fault_may_be_in_another_slice_or_channel, close_viewer),
        cmocka_unit_test_teardown(only_the_last_slice_shows_what_landed_after_the_volume, close_viewer),
        cmocka_unit_test_teardown(keys_and_reloads_leave_memory_and_gl_objects_flat, close_viewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
