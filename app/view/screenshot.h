// F12: the frame as a file.
#pragma once

#include "app/view/viewer.h"

// Saves it under a name that is not taken, and prints the `render` command that draws it again. Needs a picture.
void screenshot_take(Viewer *viewer);
