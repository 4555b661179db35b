// Reading NumPy's .npy files, and what a writer needs to know of them.
#pragma once

#include "app/image/reader.h"

#define NPY_SIGNATURE "\x93NUMPY"

extern const char *const npy_types[ELEMENT_TYPE_COUNT]; // NumPy's codes less the byte order: "u1", ...

ImageReader npy_read;
