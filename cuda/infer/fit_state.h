// Which of a kernel's launch candidates is meant, and how far the search among them has come.
#pragma once

#include <stdint.h>

typedef enum { DIAL_CHANNELS, DIAL_OUTPUT, DIAL_BLOCK, DIAL_GRID, DIAL_TYPE, DIAL_FILTER, DIAL_COUNT } Dial;

typedef struct {
    enum { FIT_OFF, FIT_WANTED, FIT_TRIAL, FIT_SETTLED } stage;
    uint8_t settings[DIAL_COUNT], counts[DIAL_COUNT];
} FitState;

typedef FitState Fit;
