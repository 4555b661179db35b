// The evidence for a buffer's shape: numbers that a launch is given or has built in, and steps that its threads take.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/infer/names.h"
#include "cuda/infer/outline.h"
#include "cuda/infer/shortfall.h"

enum { MOST_NUMBERS = 128, MOST_STEPS = 24 };

typedef struct {
    uint64_t value;
    Meaning meaning;
    bool argument; // otherwise a constant in the kernel's code
} ClueNumber;

typedef struct {
    ClueNumber items[MOST_NUMBERS];
    size_t count;
} Numbers;

// Only those that could be a size. Names and constants cost more to look at, and are left out unless `in_full`.
void numbers_collect(const Launch *launch, bool in_full, Numbers *numbers);

void shape_hints_of_arguments(const Launch *launch, const Outline *outlines, Numbers *numbers);
void shape_hints_add_constants(const Kernel *kernel, Numbers *numbers);

typedef enum { STEP_ALONG_X, STEP_ALONG_Y, STEP_IN_LOOP_OR_GRID } StepKind;

// How the first few blocks move through one buffer. A zeroed one says nothing.
typedef struct {
    struct {
        uint64_t bytes;
        StepKind kind;
    } steps[MOST_STEPS];
    size_t step_count;
    PtxType item; // the narrowest that was stored, or else loaded
    bool stored;
    bool trusted; // the launch has no fault, so its steps are probably right
} Habits;

bool habits_observe(const Record *record, const atomic_bool *cancel, Habits habits[LIMIT_BUFFERS], Error *error);

// The likeliest shape, or one line where nothing is plausible. Sets *assumed unless the program has said as much.
Shape shape_guess(const Launch *launch, const Outline *outline, const Numbers *numbers, const Habits *habits,
                  bool *assumed);

bool shape_guess_needs_strides(const Kernel *kernel, const Outline *outline);
