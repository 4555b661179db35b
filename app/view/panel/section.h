// What the side panel's sections are written with. Each is written several times a frame, mostly just to be measured.
#pragma once

#include "app/view/gl/page.h"
#include "app/view/model/frame.h"

enum { NAME_WIDTH = 9 }; // characters before a field's value

typedef enum { DEPTH_BARE, DEPTH_BRIEF, DEPTH_SHORT, DEPTH_USUAL, DEPTH_AMPLE, DEPTH_FULL } PanelDepth;

typedef struct {
    const Frame *frame;
    Page page;
    PanelDepth depth;
    int extras;      // how many things of the next depth there is room for, from the top
    bool wants_more; // one of those was left out
} Panel;

// Whether there is room for something that needs this depth.
bool panel_affords(Panel *panel, PanelDepth depth);
void panel_section(Panel *panel); // a rule between two

// A line of code after its number or sign, over a wash of `colour` if that is not 0.
void panel_code(Panel *panel, const char *margin, const char *code, Colour colour);

// A line of the kernel, if its text is known, with those before it where there is room.
void panel_source(Panel *panel, SourceLine source, Colour colour);
