#include "tests/support/screen.h"

Offscreen offscreen;

Viewer *screen_open(Options options, const Recording *program)
{
    static Options kept; // the viewer points to them
    kept = options;
    g_auto(Error) error = {0};
    assert_succeeds(offscreen_open(&offscreen, &kept, program, &error), &error);
    return screen_draw();
}

Viewer *screen_draw(void)
{
    g_auto(Error) error = {0};
    assert_succeeds(viewer_settle(offscreen.viewer, &error) && viewer_draw(offscreen.viewer, &error), &error);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return offscreen.viewer;
}

int screen_close(void **unused)
{
    (void)unused;
    offscreen_close(&offscreen);
    return 0;
}
