// Opening a file, and telling what it is by its first bytes.
#pragma once

#include "app/image/image.h"

// The error names the file. After a failure there is nothing to release.
bool image_load(const char *path, Image *image, Error *error);
