// What the readers of the kinds of file share.
#pragma once

#include <stdio.h>

#include "app/image/image.h"

// Starts at the beginning of a file of `size` bytes, says what is wrong without naming the file, and leaves an image to
// release even if it fails.
typedef bool ImageReader(FILE *file, uint64_t size, Image *image, Error *error);

#define FAIL_CUT_SHORT(error) FAIL(error, "the file is cut short: copy or export it again")

// Creates an image of `shape` from the next bytes, after checking that the file has them.
bool reader_take_elements(FILE *file, uint64_t size, Shape shape, bool is_array, Image *image, Error *error);
