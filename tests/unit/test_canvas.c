// The left of the window, offscreen: the input beside the output, links, the shared tile and playback.
#include <glib/gstdio.h>

#include "app/view/controls.h"
#include "app/view/model/input_pane.h"
#include "app/view/model/lookups.h"
#include "tests/support/screen.h"

static char *kernel_path;

static Viewer *open_viewer(Request request, const char *keys)
{
    return screen_open((Options){.request = request,
                                 .keys = keys,
                                 .window_width = 1280,
                                 .window_height = 720,
                                 .backend = test_backend_choice()},
                       NULL);
}

// `body` starts on line 5, and has x and y.
static Viewer *open_kernel(const char *directives, const char *body, const char *keys)
{
    g_autofree char *text = g_strdup_printf(
        "// gridlens: --format f32 --block 8,8 --buffer in:fill=ramp --args in,out,w,h %s\n"
        "__global__ void k(const float *in, float *out, int w, int h)\n{\n"
        "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n%s\n}\n",
        directives, body);
    g_close(g_file_open_tmp("panes-XXXXXX.cu", &kernel_path, NULL), NULL);
    assert_true(g_file_set_contents(kernel_path, text, -1, NULL));
    return open_viewer((Request){.kernel_path = kernel_path}, keys);
}

static int close_viewer(void **unused)
{
    (void)unused;
    offscreen_close(&offscreen);
    if (kernel_path) g_remove(kernel_path);
    g_clear_pointer(&kernel_path, g_free);
    return 0;
}

static Frame input_of(const Viewer *viewer)
{
    Frame input;
    assert_true(frame_of_input(&viewer->frame, &input));
    return input;
}

static Point over(const Frame *pane, int64_t x, int64_t y)
{
    return box_middle(viewport_cell_box(pane->viewports.items, (Cell){x, y}));
}

static const Spotlight *point_at(Viewer *viewer, Point point)
{
    viewer->hovering = true;
    viewer->cursor = point;
    screen_draw();
    return frame_spotlight(&viewer->frame);
}

// The nth link of that kind and so many threads that the last frame drew.
static Point over_link(const Viewer *viewer, LinkKind kind, uint32_t threads, uint32_t nth)
{
    const GArray *spots = viewer->renderer.painter.hotspots;
    for (guint i = 0; i < spots->len; i++) {
        const Hotspot *spot = &g_array_index(spots, Hotspot, i);
        if (spot->kind == HOTSPOT_LINK && spot->link.kind == kind && spot->link.thread_count == threads && !nth--)
            return box_middle(spot->box);
    }
    fail();
    return (Point){0};
}

static void assert_lit(const LitCells *cells, Cell corner, Cell size, uint64_t count)
{
    assert_int_equal(cells->count, count);
    assert_memory_equal(&cells->corner, &corner, sizeof corner);
    assert_memory_equal(&cells->size, &size, sizeof size);
}

static void an_input_pixel_lights_what_is_made_from_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.builtin = "blur", .width = 60, .height = 40}, NULL);
    Regions before = viewer->frame.regions;
    Frame input = input_of(viewer);
    const Spotlight *spotlight = point_at(viewer, over(&input, 16, 15));
    assert_lit(&spotlight->read, (Cell){16, 15}, (Cell){1, 1}, 1);
    assert_lit(&spotlight->written, (Cell){15, 14}, (Cell){3, 3}, 9);
    controls_click(viewer, viewer->cursor);
    assert_true(viewer->state.pinned && viewer->state.pin.x == 15 && viewer->state.pin.y == 14);

    assert_null(point_at(viewer, over(&viewer->frame, 50, 30)));
    assert_lit(frame_block_reads(&viewer->frame), (Cell){0, 0}, (Cell){17, 17}, 17ULL * 17);
    assert_memory_equal(&before, &viewer->frame.regions, sizeof before);
    controls_key(viewer, "I");
    screen_draw();
    assert_false(frame_of_input(&viewer->frame, &input));
    assert_memory_equal(&viewer->frame.regions.output, &before.canvas, sizeof(Box));
}

static void lanes_warps_and_blocks_light_their_pixels(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 60, .height = 40}, NULL);
    controls_click(viewer, over(&viewer->frame, 20, 22));
    screen_draw();
    assert_lit(&point_at(viewer, over_link(viewer, LINK_THREADS, 256, 0))->written, (Cell){16, 16}, (Cell){16, 16},
               256);
    assert_lit(&point_at(viewer, over_link(viewer, LINK_THREADS, 32, 0))->read, (Cell){16, 22}, (Cell){16, 2}, 32);
    assert_lit(&point_at(viewer, over_link(viewer, LINK_THREADS, 1, 19))->written, (Cell){19, 23}, (Cell){1, 1}, 1);
    controls_click(viewer, viewer->cursor);
    assert_true(viewer->state.pin.x == 19 && viewer->state.pin.y == 23);
}

// The optimiser makes a select of line 7, which every thread then runs.
static void a_line_lights_the_pixels_of_the_threads_that_ran_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_kernel("--size 32x16",
                                 "float v = in[y * w + x / 2];\nif (x < 5)\nv = v * 2;\nout[y * w + x] = v;", "line:7");
    assert_lit(&frame_spotlight(&viewer->frame)->written, (Cell){0, 0}, (Cell){5, 16}, 5ULL * 16);
    assert_int_equal(frame_spotlight(&viewer->frame)->read.count, 0);
    viewer->state.chosen_line.line = 5;
    screen_draw();
    assert_lit(&frame_spotlight(&viewer->frame)->read, (Cell){0, 0}, (Cell){16, 16}, 256);
    Region unread = input_of(viewer).summary->flawed[FLAW_UNREAD];
    assert_true(unread.count == 256 && unread.left == 16 && unread.right == 31);
}

// Zooming or dragging over either picture leaves a pixel and its source at the middle of the two panes.
static void a_transposed_input_of_another_size_follows_the_camera(void **unused)
{
    (void)unused;
    Viewer *viewer = open_kernel("--size 96x64 --buffer out:size=32,48 --grid 4,6",
                                 "out[y * 32 + x] = in[2 * x * w + 2 * y];", NULL);
    uint64_t seed = 5;
    for (int round = 0; round < 6; round++) {
        Frame input = input_of(viewer);
        const Frame *pane = round % 2 ? &input : &viewer->frame;
        Point from = box_middle(pane->viewports.items->area);
        from.x += (float)random_between(&seed, 0, 40) - 20;
        Cell under = viewport_cell(pane->viewports.items, from);
        from = over(pane, under.x, under.y);
        Point to = {from.x + 11, from.y - 7};
        controls_scroll(viewer, from, 1);
        controls_drag(viewer, from, to);
        screen_draw();
        input = input_of(viewer);
        Cell after = viewport_cell(pane->viewports.items, to);
        assert_memory_equal(&under, &after, sizeof under);
        Camera in = input.viewports.camera, out = viewer->frame.viewports.camera;
        assert_true(fabs(in.x - 2 * out.y) < 1e-6 && fabs(in.y - 2 * out.x) < 1e-6 &&
                    fabs(2 * in.zoom - out.zoom) < 1e-6);
    }
}

static void a_flat_tile_is_folded_and_its_cells_lead_to_pixels(void **unused)
{
    (void)unused;
    Viewer *viewer = open_kernel(
        "--size 32x16",
        "__shared__ float tile[8 * 11];\nint u = threadIdx.x, v = threadIdx.y;\ntile[v * 11 + u] = in[y * w + x];\n"
        "__syncthreads();\nout[y * w + x] = tile[u * 11 + v];",
        NULL);
    controls_click(viewer, over(&viewer->frame, 10, 9));
    screen_draw();
    const SharedTile *tile = frame_tile(&viewer->frame);
    assert_true(tile->block == 5 && tile->interval == 1 && tile_array(tile, 0)->columns == 11);
    controls_key(viewer, "(");
    controls_key(viewer, "(");
    screen_draw();
    assert_int_equal(frame_tile(&viewer->frame)->interval, 0);
    const Spotlight *spotlight = point_at(viewer, over_link(viewer, LINK_CELL, 64, 2 * 11 + 5));
    assert_lit(&spotlight->read, (Cell){13, 10}, (Cell){1, 1}, 1);
    assert_lit(&spotlight->written, (Cell){10, 13}, (Cell){1, 1}, 1);
    for (LowerPane pane = 0; pane < LOWER_COUNT; pane++) {
        assert_int_equal(viewer->state.lower, pane);
        controls_key(viewer, "u");
        screen_draw();
    }
}

static void zoomed_in_playback_steps_only_through_what_is_on_screen(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){0}, NULL);
    viewer->state.camera = (Camera){.zoom = 60, .x = 312, .y = 200}; // well within block (19,12)
    controls_key(viewer, "space");
    uint32_t steps = 0;
    for (uint32_t played = 0; viewer->state.playing; viewer_advance(viewer, 0.1)) {
        ThreadPlace last = launch_place(viewer->frame.launch, viewer->state.played - 1);
        assert_true(last.block.x == 19 && last.block.y == 12);
        steps += viewer->state.played != played;
        played = viewer->state.played;
    }
    assert_in_range(steps, 3, 6);
    controls_key(viewer, ",");
    assert_int_equal(launch_place(viewer->frame.launch, viewer->state.played - 1).block.y, 12);
}

static void a_flat_array_is_tall_and_shows_its_idle_threads(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.lesson = "vector-add"}, "Escape");
    const Frame *frame = &viewer->frame;
    assert_true(frame->placement.known && frame->plane.reach.x > frame->plane.size.x);
    assert_int_equal(frame->plane.reach.x, launch_threads(frame->launch));
    viewer->state.camera = (Camera){.zoom = 2, .x = 10, .y = 0.5};
    screen_draw();
    assert_true(frame->viewports.items->scale_y >= 4 * frame->size);
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_input_pixel_lights_what_is_made_from_it, close_viewer),
        cmocka_unit_test_teardown(lanes_warps_and_blocks_light_their_pixels, close_viewer),
        cmocka_unit_test_teardown(a_line_lights_the_pixels_of_the_threads_that_ran_it, close_viewer),
        cmocka_unit_test_teardown(a_transposed_input_of_another_size_follows_the_camera, close_viewer),
        cmocka_unit_test_teardown(a_flat_tile_is_folded_and_its_cells_lead_to_pixels, close_viewer),
        cmocka_unit_test_teardown(zoomed_in_playback_steps_only_through_what_is_on_screen, close_viewer),
        cmocka_unit_test_teardown(a_flat_array_is_tall_and_shows_its_idle_threads, close_viewer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
