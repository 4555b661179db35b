// Which way up a JPEG or PNG file is.
#pragma once

#include <stdio.h>

// The EXIF orientation, from 1 to 8; 1, which is upright, where there is none. `file` must be at its beginning.
int orientation_read(FILE *file);
