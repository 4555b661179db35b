// The side panel, offscreen: its layout under the pointer, the source pane's steps, and the launch's numbers.
#include "app/view/controls.h"
#include "app/view/model/launch_numbers.h"
#include "app/view/model/question.h"
#include "app/view/model/source_values.h"
#include "tests/support/keys.h"
#include "tests/support/screen.h"

static const char STENCIL[] = "tests/kernels/stencil.cu";
enum { OUTER_LOOP = 9, INNER_LOOP = 10, SUM_LINE = 12 };

static Viewer *open_panel(Request request, const char *keys)
{
    return screen_open(
        (Options){.request = request, .keys = keys, .window_width = 1280, .window_height = 720, .backend = BACKEND_CPU},
        NULL);
}

static Point spot_of(Hotspot sought)
{
    const GArray *hotspots = offscreen.viewer->renderer.painter.hotspots;
    for (guint i = 0; i < hotspots->len; i++) {
        const Hotspot *spot = &g_array_index(hotspots, Hotspot, i);
        if (hotspots_match(spot, &sought) && !box_is_empty(spot->box)) return box_middle(spot->box);
    }
    fail_msg("no hotspot of kind %d and number %zu is on show", sought.kind, sought.number);
    return (Point){0};
}

static Point number_named(const char *name)
{
    g_autoptr(GArray) numbers = launch_numbers(offscreen.viewer->frame.scene);
    size_t index = 0;
    while (index < numbers->len && strcmp(g_array_index(numbers, LaunchNumber, index).name, name) != 0) index++;
    return spot_of((Hotspot){.kind = HOTSPOT_NUMBER, .number = index});
}

static void type_into(const char *name, const char *text)
{
    controls_click(offscreen.viewer, number_named(name));
    controls_key(offscreen.viewer, "BackSpace");
    for (; *text; text++) controls_key(offscreen.viewer, *text == ' ' ? "space" : (char[]){*text, '\0'});
    controls_key(offscreen.viewer, "Return");
    screen_draw();
}

static double value_of(const char *name)
{
    g_autoptr(GArray) numbers = launch_numbers(offscreen.viewer->frame.scene);
    for (guint i = 0; i < numbers->len; i++)
        if (strcmp(g_array_index(numbers, LaunchNumber, i).name, name) == 0)
            return g_array_index(numbers, LaunchNumber, i).value;
    return NAN;
}

#define assert_number(name, value) assert_float_equal(value_of(name), value, 1e-6)

// The boxes of the panel's lines, findings and numbers.
static GArray *panel_places(const Viewer *viewer)
{
    const GArray *hotspots = viewer->renderer.painter.hotspots;
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Box));
    for (Pane pane = 0; pane < PANE_COUNT; pane++) g_array_append_val(places, viewer->frame.panel.panes[pane].box);
    for (guint i = 0; i < hotspots->len; i++) {
        const Hotspot *spot = &g_array_index(hotspots, Hotspot, i);
        bool is_fixed = spot->kind == HOTSPOT_LINE || spot->kind == HOTSPOT_FINDING || spot->kind == HOTSPOT_NUMBER;
        if (is_fixed && spot->box.left >= viewer->frame.regions.panel.left) g_array_append_val(places, spot->box);
    }
    return places;
}

static void nothing_in_the_panel_moves_with_the_pointer(void **unused)
{
    const Request requests[] = {{.kernel_path = STENCIL, .grid = "2,3"},
                                {.lesson = "edge-guard"},
                                {.width = 70, .height = 45, .unguarded = true}};
    uint64_t seed = 6;
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        Viewer *viewer = open_panel(requests[i], "Return");
        g_autoptr(GArray) still = panel_places(viewer);
        size_t pixels = 0;
        viewer->hovering = true;
        for (int round = 0; round < 15; round++) {
            viewer->cursor = (Point){(float)random_between(&seed, 0, 1279), (float)random_between(&seed, 0, 719)};
            if (round % 2)
                viewer->cursor = box_middle(viewport_cell_box(
                    viewer->frame.viewports.items, (Cell){random_between(&seed, 0, 39), random_between(&seed, 0, 29)}));
            g_autoptr(GArray) now = panel_places(screen_draw());
            pixels += viewer->frame.subject.kind != SUBJECT_NONE;
            assert_int_equal(now->len, still->len);
            assert_memory_equal(now->data, still->data, now->len * sizeof(Box));
        }
        assert_true(pixels >= 7 && still->len > PANE_COUNT + 6);
        screen_close(unused);
    }
}

static void the_wheel_scrolls_one_pane_as_far_as_its_text_goes(void **unused)
{
    (void)unused;
    Viewer *viewer = open_panel((Request){.kernel_path = STENCIL, .grid = "2,3"}, "Ctrl++*4 i");
    const PaneLayout *panes = viewer->frame.panel.panes;
    assert_true(panes[PANE_SOURCE].most_scroll > 0 && panes[PANE_NOTES].most_scroll > 0);
    controls_scroll(viewer, box_middle(panes[PANE_SOURCE].box), -1000);
    screen_draw();
    assert_int_equal(panes[PANE_SOURCE].scroll, panes[PANE_SOURCE].most_scroll);
    assert_int_equal(panes[PANE_NOTES].scroll, 0);
    const Listing *listing = frame_explanation(&viewer->frame)->listing;
    spot_of((Hotspot){.kind = HOTSPOT_LINE, .line = listing->lines[listing->line_count - 1].source});
    controls_scroll(viewer, box_middle(panes[PANE_SOURCE].box), 1.0 / 3 + 1e-9);
    assert_int_equal(screen_draw()->frame.panel.panes[PANE_SOURCE].scroll, panes[PANE_SOURCE].most_scroll - 1);
}

static void assert_turns(uint32_t outer, uint32_t inner)
{
    const Explanation *explanation = frame_explanation(&screen_draw()->frame);
    assert_int_equal(explanation->lines[listing_find(explanation->listing, (SourceLine){0, OUTER_LOOP})].turn, outer);
    assert_int_equal(explanation->lines[listing_find(explanation->listing, (SourceLine){0, INNER_LOOP})].turn, inner);
}

static void keys_and_clicks_go_through_the_turns_in_the_order_that_they_ran(void **unused)
{
    (void)unused;
    Viewer *viewer = open_panel((Request){.kernel_path = STENCIL}, NULL);
    for (uint32_t step = 1; step <= 9; step++) {
        controls_key(viewer, "j");
        assert_turns(step % 9 / 3, step % 3);
    }
    for (int i = 0; i < 4; i++) controls_key(viewer, "J"); // faster than the answers
    assert_turns(1, 2);
    controls_click(viewer, spot_of((Hotspot){.kind = HOTSPOT_TURN, .line = {0, OUTER_LOOP}}));
    assert_turns(2, 2);
    controls_key(viewer, "J");
    assert_turns(1, 2);
    controls_key(viewer, "Escape");
    assert_turns(0, 0);
    controls_click(viewer, spot_of((Hotspot){.kind = HOTSPOT_LINE, .line = {0, SUM_LINE}}));
    assert_int_equal(viewer->state.chosen_line.line, SUM_LINE);
}

// With no guard, thread (257 + x, y) runs on into pixel (x, y + 1).
static void v_follows_each_writer_of_a_pixel_in_turn(void **unused)
{
    (void)unused;
    static const uint32_t writers[] = {2 * 32 + 3, 8 * 1024 + 1 * 32 + 4};
    Viewer *viewer = open_panel((Request){.width = 257, .height = 40, .block = {32, 32, 1}}, "g");
    state_pin(&viewer->state, (Position){.x = 3, .y = 2});
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(frame_explanation(&screen_draw()->frame)->thread, writers[i % 2]);
        assert_int_equal(viewer->frame.subject.thread, writers[i % 2]);
        if (i < 3) controls_key(viewer, "v");
    }
    controls_key(viewer, "Right");
    assert_int_equal(frame_explanation(&screen_draw()->frame)->thread, writers[0] + 1);
}

static void typed_numbers_change_the_launch_and_the_rest_follows(void **unused)
{
    (void)unused;
    open_panel((Request){.kernel_path = STENCIL}, NULL);
    type_into("blockDim.x", "4");
    type_into("size.w", "50x20");
    type_into("gain", "-0.25");
    type_into("radius", "w / 25");
    assert_number("gridDim.x", 13);
    assert_number("height", 20);
    assert_number("gain", -0.25);
    assert_number("radius", 2);
    type_into("gridDim.y", "1,2");
    type_into("size.w", "100");
    assert_memory_equal(&offscreen.viewer->frame.launch->grid, (&(Dim3){13, 1, 2}), sizeof(Dim3));
    assert_number("radius", 4);
    type_into("gridDim.x", "");
    type_into("radius", "");
    assert_memory_equal(&offscreen.viewer->frame.launch->grid, (&(Dim3){25, 3, 1}), sizeof(Dim3));
    assert_number("radius", 1);
}

static void a_member_of_a_struct_changes_alone(void **unused)
{
    static const char *const lists[] = {"out,{w,h,0.5},3", "out,w,h,0.5,3"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        open_panel(
            (Request){.kernel_path = "tests/kernels/settings.cu", .width = 20, .height = 10, .arguments = lists[i]},
            "s.gain=2 level=-4 size.w=30");
        assert_number("s.gain", 2);
        assert_number("level", -4);
        assert_number("s.width", 30);
        screen_close(unused);
    }
}

static void with_no_pixel_the_source_follows_a_thread_at_fault(void **unused)
{
    (void)unused;
    Viewer *viewer = open_panel((Request){.width = 32, .height = 20}, NULL);
    assert_int_equal(frame_explanation(&viewer->frame)->thread, 9 * 16 + 15); // the writer of a pixel near the middle
    controls_key(viewer, "g");
    screen_draw();
    assert_int_equal(frame_explanation(&viewer->frame)->thread, 2 * 256 + 4 * 16); // the first of row 20
}

static void a_refused_value_says_why_and_loses_nothing(void **unused)
{
    (void)unused;
    static const char *const refusals[][3] = {{"blockDim.x", "0", "from 1 to 1024"},
                                              {"blockDim.x", "200", "1600 threads"},
                                              {"blockDim.y", "abc", "whole number"},
                                              {"blockDim.y", "1,2,3", "three sides"},
                                              {"gridDim.y", "70000", "65535"},
                                              {"gridDim.x", "w/1000", "is 0"},
                                              {"radius", "1.5", "whole number"},
                                              {"radius", "3000000000", "2147483647"},
                                              {"radius", "wide", "'wide'"},
                                              {"radius", "1,2", "one number"},
                                              {"gain", "1e39", "must be from"},
                                              {"size.w", "-4", "from 1"},
                                              {"size.w", "60000x60000", "past the limit"},
                                              {"radius", "1/0", "zero"},
                                              {"gain", "(", ""}};
    Viewer *viewer = open_panel((Request){.kernel_path = STENCIL}, "gain=3 + +");
    state_pin(&viewer->state, (Position){.x = 3, .y = 2});
    g_autofree char *before = g_strdup(viewer->frame.scene->options);
    double zoom = viewer->state.camera.zoom;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        type_into(refusals[i][0], refusals[i][1]);
        const char *notice = viewer->state.notice;
        if (!notice || !strstr(notice, refusals[i][2]))
            fail_msg("%s=%s said: %s", refusals[i][0], refusals[i][1], notice);
        assert_true(!viewer->results.failed && viewer->state.pinned && viewer->state.camera.zoom == zoom);
        viewer_order(viewer, false);
        assert_string_equal(screen_draw()->frame.scene->options, before);
    }
}

static void a_dragged_number_stops_at_its_limit_and_ends_where_it_is_left(void **unused)
{
    (void)unused;
    Viewer *viewer = open_panel((Request){.kernel_path = STENCIL}, NULL);
    float step = viewer->frame.size;
    Point at = number_named("blockDim.x");
    assert_true(controls_grab(viewer, at));
    controls_drag(viewer, at, (Point){at.x - 100 * step, at.y});
    assert_int_equal(screen_draw()->frame.launch->block.x, 1);
    controls_drag(viewer, at, (Point){at.x + 100 * step, at.y});
    assert_int_equal(screen_draw()->frame.launch->block.x, 1024 / 8);
    for (int i = 0; i <= 3; i++)
        controls_drag(viewer, at, (Point){at.x + (float)i * step, at.y}); // faster than the pictures
    assert_int_equal(screen_draw()->frame.launch->block.x, 16 + 3);
    controls_release(viewer);

    at = number_named("gain");
    controls_grab(viewer, at);
    for (int i = 0; i <= 2; i++) controls_drag(viewer, at, (Point){at.x - (float)i * step, at.y});
    controls_release(viewer);
    screen_draw();
    assert_number("gain", 0.48);
    assert_int_equal(viewer->state.panel.edit.stage, EDIT_NONE);
}

static void text_grows_and_shrinks_within_what_the_window_holds(void **unused)
{
    (void)unused;
    Viewer *viewer = open_panel((Request){.width = 40, .height = 30}, "Ctrl++*20");
    assert_int_equal((int)viewer->frame.size, 11);
    assert_non_null(strstr(viewer->state.notice, "large"));
    controls_key(viewer, "Ctrl+-");
    assert_int_equal((int)screen_draw()->frame.size, 10);
    controls_key(viewer, "Ctrl+0");
    assert_int_equal((int)screen_draw()->frame.size, 8);
}

static void the_first_awkward_size_is_the_largest(void **unused)
{
    (void)unused;
    open_panel((Request){0}, "z");
    assert_number("size.w", 107);
    assert_number("size.h", 73);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(nothing_in_the_panel_moves_with_the_pointer, screen_close),
        cmocka_unit_test_teardown(the_wheel_scrolls_one_pane_as_far_as_its_text_goes, screen_close),
        cmocka_unit_test_teardown(keys_and_clicks_go_through_the_turns_in_the_order_that_they_ran, screen_close),
        cmocka_unit_test_teardown(v_follows_each_writer_of_a_pixel_in_turn, screen_close),
        cmocka_unit_test_teardown(typed_numbers_change_the_launch_and_the_rest_follows, screen_close),
        cmocka_unit_test_teardown(a_member_of_a_struct_changes_alone, screen_close),
        cmocka_unit_test_teardown(with_no_pixel_the_source_follows_a_thread_at_fault, screen_close),
        cmocka_unit_test_teardown(a_refused_value_says_why_and_loses_nothing, screen_close),
        cmocka_unit_test_teardown(a_dragged_number_stops_at_its_limit_and_ends_where_it_is_left, screen_close),
        cmocka_unit_test_teardown(text_grows_and_shrinks_within_what_the_window_holds, screen_close),
        cmocka_unit_test_teardown(the_first_awkward_size_is_the_largest, screen_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
