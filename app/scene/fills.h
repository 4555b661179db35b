// From a fill, such as `image`, `ramp`, `1,2,1` or a file's name, to the bytes of a buffer or a variable.
#pragma once

#include "app/scene/plan.h"

// By its extension, so that "2.5" and "1.0f/9" are numbers whatever files exist.
bool fill_names_file(const char *fill);

// Both give a blob that the caller releases, or NULL. `fill` outlives the plan.
Blob *plan_fill(Plan *plan, const char *fill, const Shape *shape, Error *error);
Blob *plan_convert_image(Plan *plan, const Image *image, const Shape *shape, Error *error);
