// What the inspector asks about a pixel and a thread, answered by running blocks again (cuda/checks/detail.h).
#pragma once

#include <string.h>

#include "app/view/model/subject.h"
#include "cuda/checks/detail.h"

enum { MOST_REQUESTS = 8192 }; // kept of one warp

// It has no padding, so that two can be compared as bytes.
typedef struct {
    uint32_t picture; // its serial number
    uint32_t thread;  // whose warp to follow; with NO_THREAD, the pixel's first reader's
    enum { VISITORS_NONE, VISITORS_WRITERS, VISITORS_READERS } visitors;
    uint32_t buffer;
    Position pixel;
    ChannelWindow channels;
    uint32_t blocks[MAX_SHOWN_CHANNELS], block_count; // ascending, where all its writers are known to be in these
} Question;

static inline bool questions_match(const Question *a, const Question *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

typedef struct {
    Question question;
    uint32_t thread; // NO_THREAD until `warp` is there
    Details warp;
    bool has_visitors;
    Details visitors;
} Inspection;

// The first is quick. The second may run the whole launch, and then the first has a thread even for a reader.
bool inspect_warp(const Launch *launch, const Trace *trace, uint32_t thread, const atomic_bool *cancel, Details *warp,
                  Error *error);
bool inspect_visitors(const Launch *launch, const Trace *trace, const Question *question, const atomic_bool *cancel,
                      Details *visitors, Error *error);

void inspection_release(Inspection *inspection);

// What an access did, in terms of the launch.
typedef struct {
    uint32_t buffer; // or NO_BUFFER
    int64_t offset;
    uint32_t size;
    bool is_load;
    SourceLine source;
} Touch;

Touch touch_of(const Launch *launch, const Access *access);

// Bit k is set if it covers the pixel's channel window.first + k.
uint32_t touch_channels(const Touch *touch, const Shape *shape, Position pixel, ChannelWindow window);
