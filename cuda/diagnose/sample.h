// The accesses of a few well-chosen blocks: enough to see how addresses move, at a cost that no image size changes.
#pragma once

#include "cuda/checks/detail.h"
#include "cuda/diagnose/symptoms.h"

// The numbers that tell a thread where it is, in the order of Coordinates.
typedef enum {
    THREAD_X,
    THREAD_Y,
    THREAD_Z,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    INDEX_COUNT,
    NO_INDEX = INDEX_COUNT
} LaunchIndex;

typedef struct {
    uint32_t of[INDEX_COUNT];
} Coordinates;

extern const char *const index_names[INDEX_COUNT];  // "threadIdx.x"
extern const char *const extent_names[INDEX_COUNT]; // "blockDim.x"
extern const char *const index_letters[BLOCK_X];    // "x"

Coordinates launch_extents(const Launch *launch);
Coordinates launch_coordinates(const Launch *launch, uint32_t thread);

typedef struct {
    uint32_t thread, instruction;
    uint32_t order; // rises among a thread's loads, and among its writes
    uint8_t buffer; // or NO_BUFFER
    uint8_t size, fault;
    bool load;
    int64_t offset; // the whole address where there is no buffer; an unsigned index that wrapped is negative again
} Hit;

typedef struct {
    Hit *items; // by thread
    size_t count;
} Hits;

typedef struct {
    const Launch *launch;
    const Trace *trace;
    const atomic_bool *cancel;
    Error *error;
    bool regrouped; // `launch` has blocks of two dimensions, where the kernel runs with one
    bool failed;    // once set, nothing more is collected
    Hits hits;
    uint32_t central_thread; // as far from the edges as can be told beforehand
} AccessSample;

void sample_collect(AccessSample *sample, const Symptoms *symptoms);

// The first few writes of each warp in one block of a launch with other extents, numbered as in that launch. `block`
// has the block's coordinates, and the grid grows to include it. The caller releases the hits.
Hits sample_what_if(AccessSample *sample, Coordinates *extents, Coordinates block);

// For a list that is not empty.
#define EACH_HIT(hit, hits) for (const Hit *(hit) = (hits).items; (hit) != (hits).items + (hits).count; (hit)++)

// The index of a thread's first hit, or of the next thread's.
size_t hits_find(const Hits *hits, uint32_t thread);
size_t hits_end_of_thread(const Hits *hits, size_t start);
void hits_sort(Hits *hits);

// Adds so many hits at the end, and returns the first of them for the caller to fill in.
Hit *hits_grow(Hits *hits, size_t count);
void hits_release(Hits *hits);

// The variable that an access to no buffer was aimed at; or NULL.
const Variable *hit_variable(const Kernel *kernel, const Hit *hit);
