// The whole viewer, offscreen: what the mouse and dropped files do, what the inspector finds, and a soak.
// GRIDLENS_SOAK sets how many keys the soak presses; it reloads once for every twenty.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/view/controls.h"
#include "app/view/model/question.h"
#include "app/view/offscreen.h"
#include "tests/support/keys.h"

static Options options;
static Offscreen offscreen;

static void draw(void)
{
    g_auto(Error) error = {0};
    assert_succeeds(viewer_settle(offscreen.viewer, &error) && viewer_draw(offscreen.viewer, &error), &error);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static Viewer *open_viewer(Request request, const char *keys)
{
    g_auto(Error) error = {0};
    options = (Options){.request = request, .keys = keys, .window_width = 1000, .window_height = 700};
    options.backend = tracer_uses_gpu(test_backend()) ? BACKEND_GPU : BACKEND_CPU;
    assert_succeeds(offscreen_open(&offscreen, &options, NULL, &error), &error);
    draw();
    return offscreen.viewer;
}

static int close_viewer(void **unused)
{
    (void)unused;
    offscreen_close(&offscreen);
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
        draw();
        uint32_t x = random_between(&seed, 0, 69);
        uint32_t y = random_between(&seed, 0, 44);
        viewer->cursor = over(viewer, x, y);
        draw();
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
    draw();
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
    draw();
    assert_int_equal(frame_inspection(&viewer->frame)->visitors.accesses.count, 4);
}

static void a_click_on_a_finding_goes_to_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 300, .height = 200, .grid = "18,13"}, NULL);
    const Hotspot *spot = &g_array_index(viewer->renderer.painter.hotspots, Hotspot, 0);
    while (spot->key) spot++;
    controls_click(viewer, box_middle(spot->box));
    draw();
    const Subject *subject = &viewer->frame.subject;
    assert_true(viewer->state.pinned && frame_is_close(&viewer->frame) && !subject->written);
    assert_in_range(subject->at.x, 288, 299);
    assert_true(subject->nearest[0].found && !subject->nearest[1].found);
    assert_int_equal(subject->nearest[0].at.x, 287);
}

static void a_drag_carries_the_picture_with_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 64, .height = 48}, "+");
    Point from = over(viewer, 30, 20);
    Point to = {from.x + 50, from.y - 70};
    controls_drag(viewer, from, to);
    draw();
    assert_float_equal(over(viewer, 30, 20).x, to.x, 1);
    assert_float_equal(over(viewer, 30, 20).y, to.y, 1);
}

static void dropped_files_open_and_a_bad_picture_loses_nothing(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 40, .height = 30}, "b");
    controls_drop(viewer, "CMakeLists.txt");
    draw();
    assert_non_null(strstr(viewer->state.notice, "CMakeLists.txt"));
    assert_false(viewer->results.failed);
    assert_int_equal(viewer->frame.buffer->shape.width, 40);
    controls_drop(viewer, "tests/golden/view-blocks.png");
    draw();
    assert_int_equal(viewer->frame.buffer->shape.width, 240);
    assert_int_equal(viewer->frame.launch->block.x, 32);
    controls_drop(viewer, "tests/cases/copy-no-guard.cu");
    draw();
    assert_string_equal(viewer->frame.launch->kernel->name, "copy");
}

static void an_animation_runs_again_without_a_new_diagnosis(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.builtin = "hue", .width = 40, .height = 30}, NULL);
    controls_click(viewer, over(viewer, 2, 2));
    draw();
    Subject before = viewer->frame.subject;
    uint32_t serial = viewer->results.picture.serial;
    assert_true(viewer_advance(viewer, 1.5));
    draw();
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
    draw();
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
        draw();
    }
    shaders_release(&viewer->renderer.shaders);
    glFinish();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

static void keys_and_reloads_leave_memory_and_gl_objects_flat(void **unused)
{
    (void)unused;
    const char *asked = getenv("GRIDLENS_SOAK");
    long presses = asked ? strtol(asked, NULL, 10) : 400;
    Viewer *viewer = open_viewer((Request){.width = 50, .height = 30}, NULL);
    viewer_resize(viewer, offscreen.surface.framebuffer, 320, 240, 1);
    viewer->hovering = true;
    size_t warm = soak(viewer, presses);
    int objects = count_gl_objects();
    size_t again = soak(viewer, presses);
    print_message("%ld keys twice over: %zu then %zu bytes in use, %d GL objects\n", presses, warm, again, objects);
    assert_int_equal(count_gl_objects(), objects);
    assert_int_equal(interop_registrations(),
                     viewer->renderer.buffers.interop ? 2 : 0); // the front trace buffer and the back one
    assert_true(again < warm + warm / 10 + (1 << 20));
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(hovering_names_the_owner_in_every_layout, close_viewer),
        cmocka_unit_test_teardown(a_click_pins_a_pixel_and_finds_both_its_writers, close_viewer),
        cmocka_unit_test_teardown(an_input_pixel_names_the_readers_of_every_channel, close_viewer),
        cmocka_unit_test_teardown(a_click_on_a_finding_goes_to_it, close_viewer),
        cmocka_unit_test_teardown(a_drag_carries_the_picture_with_it, close_viewer),
        cmocka_unit_test_teardown(dropped_files_open_and_a_bad_picture_loses_nothing, close_viewer),
        cmocka_unit_test_teardown(an_animation_runs_again_without_a_new_diagnosis, close_viewer),
        cmocka_unit_test_teardown(playback_runs_to_its_end, close_viewer),
        cmocka_unit_test_teardown(the_leaner_shader_for_interop_draws_the_same, close_viewer),
        cmocka_unit_test_teardown(a_buffer_that_cuda_refuses_goes_through_host_memory, close_viewer),
        cmocka_unit_test_teardown(a_lost_frame_is_not_saved, close_viewer),
        cmocka_unit_test_teardown(near_the_texel_limit_the_frame_is_the_same_and_past_it_refused, close_viewer),
        cmocka_unit_test_teardown(keys_and_reloads_leave_memory_and_gl_objects_flat, close_viewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
