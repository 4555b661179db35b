// What is known of a launch beyond the Launch itself, and what was only assumed. It changes what a finding can claim.
#pragma once

#include "cuda/launch/launch.h"

// Elements that no kernel had written when their buffer came back to the host, or a later launch used them.
typedef struct {
    uint64_t count;
    uint64_t undefined;   // those among them that the host never gave a value either
    uint64_t first;       // byte offset
    uint32_t reader_line; // 0 where unknown, and for managed memory
    bool read_by_launch;
    bool stale;         // an earlier launch had written them after all, but this one was meant to as well
    bool grid_is_short; // so they are a mistake, whatever values they keep
} Holes;

// Where the unset bytes of a buffer come from, for a launch that uses them.
typedef struct {
    bool known;
    bool wholly;        // no byte of it has been set
    const char *writer; // the kernel that left them as holes, interned; or NULL
    uint32_t writer_line, allocated_line;
} UnsetOrigin;

// The part of a buffer that a launch is meant to write, in pixels. Zeros where that is all of it, or not known.
typedef struct {
    PixelBox box;
    Dim3 reached; // the box that it does write from there; zeros if it writes anything else
} RegionOfInterest;

static inline bool region_is_missed(const RegionOfInterest *region)
{
    return region->reached.x && (region->reached.x != region->box.width || region->reached.y != region->box.height);
}

// What only a whole program tells.
typedef struct {
    uint32_t assumed;   // a bit for each buffer whose shape is a guess
    uint32_t too_small; // and for each whose allocation cannot hold what the launch is meant to cover
    bool bad_pointers;  // the host gave it some that are not the device's
    Holes holes[LIMIT_BUFFERS];
    UnsetOrigin origins[LIMIT_BUFFERS];
    RegionOfInterest regions[LIMIT_BUFFERS];
} ProgramPremises;

enum { LARGE_PICTURE_WIDTH = 1920, LARGE_PICTURE_HEIGHT = 1080 };

// What a kernel alone was given by default, or by a built-in's switches.
typedef struct {
    bool assumed_channels; // a stated launch left them out
    bool assumed_block;    // it is neither given nor the file's own
    bool guessed_numbers;  // some that steer its accesses were made up
    bool guessed_shapes;   // its trial was too long to finish, so the buffers are pictures only by default
    uint32_t gathered;     // a bit for each buffer of a guessed size that data indexes, and NO_BUFFER's for variables
    bool keeps_values;     // the output holds values beforehand, so the kernel may mean to leave some
    bool has_no_rows;      // it takes only a count, so the buffers' rows mean nothing to it
    Dim3 outgrown_block;   // the file's block for a large picture, where CUDA would refuse it; otherwise zeros
    const char *host_pointer; // the first parameter that it follows and that the file passes host memory; interned
    uint32_t misallocated;    // a bit for each buffer whose allocation in the file is to blame for an overrun
    bool builtin, unguarded, wrong_stride;
} KernelPremises;
