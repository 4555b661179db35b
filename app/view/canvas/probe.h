// What the trace buffer tells of one pixel, with no need to run anything again.
#pragma once

#include "app/view/gl/renderer.h"
#include "app/view/model/frame.h"

// `at` is taken to be in the frame's slice. The subject is SUBJECT_NONE where nothing is there.
bool probe_subject(const Frame *frame, Renderer *renderer, Position at, Subject *subject, Error *error);
