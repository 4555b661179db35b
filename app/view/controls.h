// Passes keys, the mouse and dropped files to app/view/input, and carries out what that asks of the viewer. Points are
// in framebuffer pixels.
#pragma once

#include "app/view/viewer.h"

bool controls_key(Viewer *viewer, const char *name); // says whether it asked for a new picture
void controls_click(Viewer *viewer, Point point);
void controls_drag(Viewer *viewer, Point from, Point to);
void controls_scroll(Viewer *viewer, Point point, double notches);
void controls_drop(Viewer *viewer, const char *path);

// --probe, --zoom, --keys and --center, once there is a picture. Each key's work is finished before the next.
bool controls_options(Viewer *viewer, Error *error);
