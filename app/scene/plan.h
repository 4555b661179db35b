// A scene being worked out. scene_build() takes it through the steps below, in their order.
#pragma once

#include <limits.h>

#include "app/options/buffer_spec.h"
#include "app/options/options.h"
#include "app/scene/cache.h"

enum { BUFFER_IN, BUFFER_OUT };

typedef enum { SHAPE_UNKNOWN, SHAPE_PENDING, SHAPE_KNOWN } ShapeState;

// What a kernel's signature and instructions say about its launch.
typedef struct {
    bool is_linear;      // it never asks for y
    bool is_square;      // its sizes do not say which is which
    bool of_numbers;     // it takes matrices, not pictures
    bool has_fixed_size; // it takes no size, so it may have one built in
    bool follows_image;  // it reads as many channels as the image has
} Traits;

typedef struct {
    SceneCache *cache;
    const atomic_bool *cancel;
    Scene *scene;
    Options directives;
    Request request;      // the person's, then completed by the directives, then by guesses
    const Image *image;   // NULL for the embedded picture
    bool size_overridden; // by the person, whatever the directives say
    size_t entry_count;   // of the kernel's file

    BufferSpec specs[LIMIT_BUFFERS]; // one for each of the launch's buffers
    ShapeState states[LIMIT_BUFFERS];
    Shape base; // of --size, --format and --layout
    Traits traits;
    ExpressionList arguments;
    bool bare_vectors;
    char guessed_arguments[2048], guessed_grid[128], guessed_shared[16];
} Plan;

bool load_kernel(Plan *plan, Error *error);     // kernel.c; also the directives
bool declare_buffers(Plan *plan, Error *error); // buffers.c
bool guess_binding(Plan *plan, Error *error);   // binding.c; the traits, and --args where there is none
bool split_arguments(Plan *plan, Error *error); // arguments.c
void fit_launch(Plan *plan);                    // dials.c; under --fit
bool shape_buffers(Plan *plan, Error *error);   // buffers.c
bool pack_arguments(Plan *plan, Error *error);  // arguments.c
bool make_contents(Plan *plan, Error *error);   // contents.c
void note_assumptions(Plan *plan);              // assumptions.c
void write_paste(Plan *plan);                   // paste.c

// Adds or changes a buffer, as --buffer does.
bool plan_buffer(Plan *plan, const char *text, Error *error);

static inline bool plan_fits(const Plan *plan)
{
    return plan->request.fit.stage != FIT_OFF;
}

// Which of `count` choices to take: the first, unless --fit has turned the dial.
size_t plan_dial(Plan *plan, Dial dial, size_t count);

// The first parameter that a buffer is passed to, or NULL.
const Parameter *plan_pointer_to(const Plan *plan, uint32_t buffer);

// The names that expressions may use.
Scope plan_scope(Plan *plan);

// What is passed for a parameter: one text, or one for each value of a vector that was given without brackets.
const char *const *plan_argument(const Plan *plan, uint32_t parameter);

typedef struct {
    char text[PATH_MAX];
} Path;

// `name` as seen from the folder that holds `file`.
Path path_beside(const char *file, const char *name);

// Where `name` is, which is part of the option `value`: beside the kernel if its own lines said so.
Path plan_path(const Plan *plan, const char *value, const char *name);

bool fill_names_file(const char *fill);

// As uchar4* does, and long long*, whose buffer has two channels of 32 bits. NULL is fine.
bool pointer_tells_channels(const Parameter *pointer);

// The parts of a --constant NAME=[TYPE:]FILL.
typedef struct {
    char name[256], type[16], fill[8192];
} Constant;

Constant plan_constant(const Plan *plan, const char *option);

// "blur(const float* in, int width)"
void append_signature(Error *error, const Kernel *kernel);

// Adds a line to the scene's assumptions.
void plan_assume(Plan *plan, const char *format, ...) __attribute__((format(printf, 2, 3)));
