// The panel's account of the pinned or hovered pixel: its values, its address, who wrote it and from which line.
#pragma once

#include "app/view/panel/section.h"

void inspector_write(Panel *panel);
