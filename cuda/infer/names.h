// What a parameter's name says about it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MEANS_NOTHING,
    MEANS_WIDTH,
    MEANS_HEIGHT,
    MEANS_CHANNELS,
    MEANS_PITCH,
    MEANS_COUNT,       // of elements; for a 2D kernel, perhaps a square's side
    MEANS_MATRIX_SIDE, // m, k, p
    MEANS_FILTER_SIDE,
    MEANS_BINS,
} Meaning;

// Words with spaces between them.
#define INPUT_WORDS "in input src source idata id iptr ib old orig original"
#define OUTPUT_WORDS "out output dst dest destination result res odata od optr target ob new"
#define FILTER_WORDS "kernel filter mask weights coeffs coefficients taps structure stencil"
#define PICTURE_WORDS "img image frame canvas pixels"
#define MASK_WORDS "mask valid flags"
#define LABEL_WORDS "label labels class classes seg segmented binary bin bw index indexed quantized quantised"
#define ANGLE_WORDS "angle theta degrees radians"
#define COLOUR_WORDS "color colour rgb bgr"

// Of a number.
Meaning name_meaning(const char *name);

// Of a row stride with `size` bytes. `size_t pitch` is what cudaMallocPitch gives.
bool name_says_bytes(const char *name, uint32_t size);

// Whether one of `words` is among the name's own: numARows has "num", "a" and "rows".
bool name_has(const char *name, const char *words);
