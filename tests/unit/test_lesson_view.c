// The course in the viewer: the menu, a lesson's own view, answers, links and the sweep's rows.
#include "app/view/controls.h"
#include "app/view/model/findings.h"
#include "app/view/model/lesson_state.h"
#include "tests/support/screen.h"

static Viewer *open_viewer(Request request, const char *keys, uint32_t width, uint32_t height)
{
    return screen_open(
        (Options){
            .request = request, .keys = keys, .window_width = width, .window_height = height, .backend = BACKEND_CPU},
        NULL);
}

static void press(const char *key)
{
    controls_key(offscreen.viewer, key);
    screen_draw();
}

static void click(HotspotKind kind, size_t number)
{
    const GArray *spots = offscreen.viewer->renderer.painter.hotspots;
    for (guint i = 0; i < spots->len; i++) {
        Hotspot spot = g_array_index(spots, Hotspot, i);
        if (spot.kind != kind || spot.number != number) continue;
        controls_click(offscreen.viewer, box_middle(spot.box));
        screen_draw();
        return;
    }
    fail_msg("nothing of kind %d and number %zu is on show", kind, number);
}

// The small window has room for only a page of the menu.
static void every_lesson_opens_from_the_menu_in_its_own_view(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 20, .height = 10}, NULL, 640, 400);
    const Course *course = course_built_in();
    for (size_t i = 0; i < course->count; i++) {
        const Lesson *lesson = course->lessons[i];
        press("L");
        if (i) press("Down");
        if (i % 2)
            press("Return");
        else
            click(HOTSPOT_MENU_ROW, i);
        assert_ptr_equal(viewer->frame.scene->lesson, lesson);
        assert_false(viewer->state.menu || viewer->frame.scene->lesson_is_changed);
        if (viewer->state.notice) fail_msg("%s: %s", lesson->name, viewer->state.notice);
        assert_int_equal(viewer->state.pinned, *lesson->pixel != '\0');
        assert_int_equal(viewer->frame.view, g_ascii_isdigit(*lesson->view) ? *lesson->view - '1' : VIEW_BLOCKS);
    }
    press("n");
    assert_int_equal(viewer->frame.buffer->shape.width, 20);
}

static void an_answer_is_held_back_until_it_is_asked_for(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.lesson = "mirror"}, NULL, 1280, 720);
    for (const char *key = "2eb"; *key; key++) {
        press((char[]){*key, '\0'});
        assert_int_equal(frame_launch_findings(&viewer->frame), 0);
    }
    press("Return"); // to the lesson's own launch
    assert_true(frame_holds_answer(&viewer->frame));
    press("Return");
    assert_int_equal(frame_finding(&viewer->frame, 0)->kind, KIND_OUT_OF_BOUNDS);
    press("N");
    assert_true(frame_holds_answer(&viewer->frame));
    press("t");
    press("t");
    assert_int_equal(frame_finding(&viewer->frame, 0)->kind, KIND_OVERFLOW);
}

static void a_lessons_text_holds_only_for_its_own_launch(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.lesson = "row-stride"}, NULL, 640, 400);
    static const char *const changes[][2] = {{"b", "B"}, {"[", "]"},      {"z", "Z"},
                                             {"p", "p"}, {"l", "Return"}, {"f", "Return"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        press(changes[i][0]);
        assert_true(viewer->frame.scene->lesson_is_changed);
        press(changes[i][1]);
        assert_false(viewer->frame.scene->lesson_is_changed);
        press("t");
    }
}

static void a_finding_leads_to_its_lesson(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 20, .height = 10}, "g", 1600, 900);
    click(HOTSPOT_LESSON, 0);
    assert_string_equal(viewer->frame.scene->lesson->name, "edge-guard");
    press("k");
    assert_true(viewer->frame.scene->choice.unguarded);
}

static void a_click_on_a_row_of_the_sweep_applies_it(void **unused)
{
    (void)unused;
    Viewer *viewer = open_viewer((Request){.width = 64, .height = 40}, "w", 1280, 720);
    const GArray *spots = viewer->renderer.painter.hotspots;
    size_t number = g_array_index(spots, Hotspot, spots->len - 1).number;
    SweepRow worst = viewer->results.sweep.rows[number];
    assert_false(worst.current);
    click(HOTSPOT_SWEEP_ROW, number);
    assert_false(viewer->state.chart);
    assert_memory_equal(&viewer->frame.launch->block, &worst.block, sizeof worst.block);
    assert_int_equal(viewer->frame.trace->tally.stores.sectors, worst.stores.sectors);
    assert_int_equal(viewer->frame.scene->choice.mapping, worst.mapping);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_lesson_opens_from_the_menu_in_its_own_view, screen_close),
        cmocka_unit_test_teardown(an_answer_is_held_back_until_it_is_asked_for, screen_close),
        cmocka_unit_test_teardown(a_lessons_text_holds_only_for_its_own_launch, screen_close),
        cmocka_unit_test_teardown(a_finding_leads_to_its_lesson, screen_close),
        cmocka_unit_test_teardown(a_click_on_a_row_of_the_sweep_applies_it, screen_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
