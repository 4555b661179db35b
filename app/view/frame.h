// Everything that one frame is drawn from, and the functions that draw its parts. None of them changes the state.
#pragma once

#include "app/view/lens.h"
#include "app/view/page.h"
#include "app/view/sheets.h"

typedef struct {
    Box tabs, canvas, legend, strip, panel, status; // all but the canvas are empty with --no-panel
} Regions;

typedef struct {
    bool found;
    Position at;
    uint32_t thread;
} Neighbour;

// What is pinned or under the cursor.
typedef struct {
    enum { SUBJECT_NONE, SUBJECT_PIXEL, SUBJECT_PADDING, SUBJECT_OVERHANG } kind;
    Position at;
    Sample samples[4]; // by channel; padding has one
    bool written;
    uint32_t thread;      // its owner, else the thread that the grid lays over it, else NO_THREAD
    Neighbour nearest[4]; // of an unwritten pixel: to the left, to the right, above and below
} Subject;

// Where a click presses a key, or goes to a finding.
typedef struct {
    Box box;
    char key[2];
    const Finding *finding;
} Hotspot;

enum { MAX_HOTSPOTS = 96 };

typedef struct {
    const ViewState *state;
    const Results *results;
    const Recording *program;
    const Scene *scene; // these five are NULL before the first picture
    const Launch *launch;
    const Trace *trace;
    const Buffer *buffer;
    const BufferSummary *summary;
    uint32_t shown;
    View view;           // the state's, where this buffer has it
    int channel;         // likewise
    Placement placement; // known only if it is over this buffer

    Target target;
    float size; // of text: a character's width
    bool bare;  // --no-panel
    Regions regions;
    Room room;
    Plane plane;
    Lenses lenses;
    Subject subject, hovered; // the second only where the pin is the first
    Question question;

    const char *device, *path; // "CPU", "interop"
    bool live, busy;           // a live frame may show timings
    float scroll;              // of the panel, in pixels

    Painter *painter;
    Shaders *shaders;
    Sheets *sheets;
    Hotspot hotspots[MAX_HOTSPOTS];
    size_t hotspot_count;
} Frame;

// frame.c. A new picture frees the last one's record, so the frame must follow it at once: from `scene` to `shown`.
void frame_follow_picture(Frame *frame);
// Fills in all from `view` to `lenses`, given the rest.
void frame_arrange(Frame *frame, Placement placement, Cell grid);
bool frame_draw(Frame *frame, Error *error);
void frame_add_hotspot(Frame *frame, Box box, char key, const Finding *finding);
bool frame_is_close(const Frame *frame); // cells are large enough to tell apart
bool frame_shows_input(const Frame *frame);
uint32_t frame_marks(const Frame *frame); // a bit for each Mark that the buffer has and the view shows
uint64_t frame_faulty_threads(const Frame *frame);
bool grid_stores_past_edge(const Launch *launch, const Trace *trace, Placement placement);
Cell grid_reach(const Launch *launch, Placement placement); // in pixels

// subject.c
bool subject_find(const Frame *frame, Position at, Subject *subject, Error *error);
Question subject_question(const Frame *frame);
const Inspection *subject_inspection(const Frame *frame);                // NULL until the frame's question is answered
bool subject_home(const Frame *frame, uint32_t thread, Position *pixel); // where the grid lays a thread

// The values that black and white stand for.
typedef struct {
    double black, white, opaque;
    bool stated;     // they come from the values, and so belong in the legend
    bool with_alpha; // the last channel is shown as opacity
    bool alpha_ignored;
} Levels;

// canvas.c
Levels canvas_levels(const Frame *frame);
float canvas_contrast(const Frame *frame); // of the owners' colours: below 1 where blocks are too small to tell apart
Box canvas_box(const Frame *frame, const Lens *lens); // what the buffer covers
bool canvas_draw(const Frame *frame, const Lens *lens, Error *error);

// Over the canvas.
bool cells_have_room(const Frame *frame); // for their numbers
bool cells_draw(const Frame *frame, const Lens *lens, Error *error);
void rulers_draw(const Frame *frame, const Lens *lens);
void guides_draw(const Frame *frame, const Lens *lens);
float strays_height(const Frame *frame, int side);
void strays_draw(const Frame *frame, const Lens *lens);
void marks_draw(const Frame *frame, const Lens *lens);
void callouts_draw(Frame *frame);

// Around it.
void tabs_draw(Frame *frame);
void status_draw(Frame *frame);
void legend_draw(const Frame *frame);
void strip_draw(const Frame *frame);
void panel_draw(Frame *frame);

// Cards that cover it.
void help_draw(const Frame *frame);
void chart_draw(const Frame *frame);
void failure_draw(const Frame *frame);
Box card_draw(const Frame *frame, Box within, float width, float height); // centred; gives the room inside
