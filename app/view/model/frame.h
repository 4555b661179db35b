// Everything that one frame is drawn from, as data. The layers that draw only read it.
#pragma once

#include "app/view/model/grid.h"
#include "app/view/model/hotspot.h"
#include "app/view/model/out_of_bounds_map.h"
#include "app/view/model/results.h"
#include "app/view/model/viewport.h"

typedef struct {
    Box tabs, canvas, legend, strip, panel, status; // all but the canvas are empty with --no-panel
    Box input, output;                              // within the canvas; with no input, the second is all of it
} Regions;

typedef struct Lookups Lookups; // lookups.h

typedef struct {
    // Set by the viewer.
    const ViewState *state;
    const Results *results;
    const Lookups *lookups;
    const Recording *program;  // NULL for a kernel alone
    const char *device, *path; // "CPU", "interop"
    int width, height;         // of the framebuffer
    float scale;               // 1 where text is 8 pixels wide
    bool bare;                 // --no-panel
    bool live, busy;           // a live frame may show timings
    PanelLayout panel;         // as last drawn
    bool rerunning;            // the program is being built and run again
    GStringChunk *labels;      // the texts of labels.h, emptied before each drawing
    struct KeptRows *source_rows;

    // Set by frame_follow_results(). These point into the results' records, and are NULL before the first picture.
    const Scene *scene;
    const Launch *launch;
    const Trace *trace;
    const Buffer *buffer;
    const BufferSummary *summary;
    const Diagnosis *diagnosis; // also NULL until the worker has finished it
    uint32_t shown;
    Placement last_placement; // the last known ones, which hold the view still until the next diagnosis
    Cell last_grid, last_size;
    uint64_t last_kernel;

    // Set by frame_arrange().
    View view;       // the state's, where this buffer has it
    int channel;     // likewise
    int video_plane; // the one that the state's channel picks in a video format, or ALL_CHANNELS
    ChannelWindow channels;
    Placement placement;                 // known only if it is over this buffer and slice
    int out_of_bounds_lines[SIDE_COUNT]; // in each band of the memory view
    float size;                          // of text: a character's width
    uint32_t input;                      // the buffer beside the output, or NO_BUFFER
    bool is_input;                       // this is that one's own frame (input_pane.h)
    bool has_tile;                       // the lower pane can show shared memory
    Regions regions;
    Room room;
    Plane plane; // which has the slice
    Viewports viewports;

    // Set by the viewer from the trace buffer, before each drawing.
    Subject subject, hovered; // the second only where the pin is the first
    Example example;
    Question question;
    Hotspot pointed; // under the cursor
    LinkSource link; // likewise, or else the chosen line
} Frame;

// Call it straight after every worker_collect(), which may free the records that the frame points into.
void frame_follow_results(Frame *frame);

// Works out where everything goes, from the state and the results.
void frame_arrange(Frame *frame);

// The rest need a picture.
void frame_choose_plane(Frame *frame, Box pane); // the part of arranging that is done for an input too
uint32_t
frame_followed_thread(const Frame *frame); // the one that the lower pane is about: thread 0 if none is asked for
bool frame_is_close(const Frame *frame);   // cells are large enough to tell apart
bool frame_shows_input(const Frame *frame);
uint32_t frame_marks(const Frame *frame); // a bit for each Mark that the buffer has and the view shows
uint32_t frame_flaws(const Frame *frame); // likewise for each Flaw
uint32_t frame_flaws_at(const Frame *frame, uint64_t offset); // those of one element, whatever the view
uint64_t frame_faulty_threads(const Frame *frame);

// The buffer on show has one dimension, and so has elements and not pixels.
static inline bool frame_shows_array(const Frame *frame)
{
    return frame->buffer->shape.height == 1 && frame->buffer->shape.depth == 1;
}
