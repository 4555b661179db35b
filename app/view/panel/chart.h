// The sweep as a bar chart: speed on a GPU, and otherwise thrift with sectors.
#pragma once

#include "app/view/gl/painter.h"
#include "app/view/model/frame.h"

void chart_draw(const Frame *frame, Painter *painter); // or its progress, until it is done
