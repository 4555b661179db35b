// Which of a pixel's channels are on show. A buffer may have any number, and the viewer shows four at most.
#pragma once

#include "cuda/launch/shape.h"

enum { ALL_CHANNELS = -1, MAX_SHOWN_CHANNELS = 4, COLOUR_CHANNELS = 3 };

typedef struct {
    uint32_t first, count;
} ChannelWindow;

// All of them if they are few enough. Else the chosen one, or if the shape has no such channel the first three.
static inline ChannelWindow channel_window(const Shape *shape, int chosen)
{
    if (shape->channels <= MAX_SHOWN_CHANNELS) return (ChannelWindow){0, shape->channels};
    if (chosen >= 0 && (uint32_t)chosen < shape->channels) return (ChannelWindow){(uint32_t)chosen, 1};
    return (ChannelWindow){0, COLOUR_CHANNELS};
}

static inline bool channel_window_holds(ChannelWindow window, uint32_t channel)
{
    return channel - window.first < window.count;
}
