// The one table of keys: what each does to the view state, and its line in the help and in docs/viewer.md.
#pragma once

#include "app/view/state.h"

// What is left for the viewer to do once a key has changed the state.
typedef enum {
    EFFECT_NONE,
    EFFECT_TRACE,
    EFFECT_RELOAD,
    EFFECT_NEXT_FAULT,
    EFFECT_SWEEP,
    EFFECT_SCREENSHOT,
    EFFECT_QUIT
} Effect;

// What is on the screen when a key is pressed. It may lag behind the state's request.
typedef struct {
    const Scene *scene; // NULL before the first picture
    const Recording *program;
    uint32_t shown;
    Camera camera; // as drawn, so never fitted or on the pin
    bool close;    // zoomed in far enough to play warp by warp
} Sight;

typedef struct {
    ViewState *state;
    const Sight *sight;
    int which; // of the binding's keys
} Press;

typedef enum { NEEDS_NOTHING, NEEDS_PICTURE, NEEDS_REQUEST, NEEDS_BUILTIN } Needs; // each includes those before it

typedef struct {
    const char *keys; // their names, apart by spaces
    const char *help;
    Needs needs;
    Effect (*act)(Press press); // NULL for the mouse
    const char *heading;        // of the group that starts here
} Binding;

extern const Binding bindings[];
extern const size_t binding_count;

// A key's name is its character, or a word such as "Tab" in any case.
bool keys_exists(const char *name);
Effect keys_press(ViewState *state, const Sight *sight, const char *name);

// For a key that does not apply: leaves the reason in the state's notice.
Effect keys_refuse(ViewState *state, const char *format, ...) __attribute__((format(printf, 2, 3)));
