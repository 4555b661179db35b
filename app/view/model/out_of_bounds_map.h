// Where accesses that missed a buffer landed. The memory view draws it as a band before the buffer and one after.
#pragma once

#include "cuda/trace/trace.h"

typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } BufferSide;

// Lines count away from the buffer.
bool out_of_bounds_landed(const BufferTally *tally, BufferSide side, int line, int column);
int out_of_bounds_lines(const BufferTally *tally, BufferSide side); // up to the farthest that anything landed in

// On the screen, with text of that size. It is the same at any zoom, so that a band is neither lost nor in the way.
float out_of_bounds_band_height(int lines, float size);
