// The one offscreen viewer of a test program.
#pragma once

#include "app/view/offscreen.h"
#include "tests/support/support.h"

extern Offscreen offscreen;

// Each leaves the viewer settled and drawn. `program` may be NULL.
Viewer *screen_open(Options options, const Recording *program);
Viewer *screen_draw(void);

int screen_close(void **unused); // as a teardown
