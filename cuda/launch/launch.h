// One launch of one kernel, as a plain value. It knows nothing of options or keys.
#pragma once

#include "cuda/base/blob.h"
#include "cuda/base/limits.h"
#include "cuda/ir/address.h"
#include "cuda/ir/kernel.h"
#include "cuda/launch/element.h"
#include "cuda/launch/texture.h"

enum { WARP_SIZE = 32, NO_BUFFER = LIMIT_BUFFERS, LAUNCH_MAX_VARIABLES = 64, PART_ALIGNMENT = 512 };

typedef struct {
    uint32_t x, y, z;
} Dim3;

typedef struct {
    const char *name; // in reports. Interned or a literal, so it outlives the launch; an address in this process only
    const char *key;  // likewise: `in` or `out` where the name is the kernel's own for that buffer, otherwise NULL
    Shape shape;
    uint32_t window;     // the kernel gets window_address(window); distinct, from FIRST_BUFFER_WINDOW up
    Blob *contents;      // shape_bytes() to start every run from; NULL for zeros
    Blob *expected;      // what it should hold afterwards, laid out by shape_retyped(); may be NULL
    bool must_be_filled; // elements that no thread writes are a fault (`out`)
    bool entered_midway; // no pointer that the kernel is given points to its start
    PixelBox region;     // if it has a width, nothing outside it counts as unwritten
    ElementType expected_type;
    Tolerance tolerance;
    // Bit b % 8 of byte b / 8 is set if nothing has ever set byte b of `contents`. NULL where all are set.
    Blob *unset;
    // Where several allocations share the buffer: for each PART_ALIGNMENT bytes, a uint16_t of how many belong to one.
    // Otherwise NULL.
    Blob *parts;
    Sampling sampling; // where a kernel alone is given it for a texture
} Buffer;

void buffer_set_name(Buffer *buffer, const char *name); // interns it, and drops the key

static inline bool buffer_starts_unset(const Buffer *buffer, uint64_t byte)
{
    const Blob *unset = buffer->unset;
    return unset && byte / 8 < unset->size && unset->data[byte / 8] >> byte % 8 & 1;
}

// Its name in JSON and in a line of options.
static inline const char *buffer_key(const Buffer *buffer)
{
    return buffer->key ? buffer->key : buffer->name;
}

// Replaces the initialiser of a __constant__ or __device__ variable. Zeros follow contents that are too short.
typedef struct {
    uint32_t variable; // index into the kernel's variables
    Blob *contents;
} VariableContents;

typedef struct {
    Kernel *kernel;
    Dim3 grid, block;
    uint64_t shared_bytes; // dynamic
    uint32_t shared_limit; // on static and dynamic together, where the host has set one; 0 for LIMIT_SHARED_BYTES
    uint8_t arguments[LIMIT_ARGUMENT_BYTES];
    Buffer buffers[LIMIT_BUFFERS];
    uint32_t buffer_count;
    VariableContents variables[LAUNCH_MAX_VARIABLES];
    uint32_t variable_count;
    Blob *textures;      // the Textures that a program has made; NULL for a kernel alone (textures.h)
    Blob *heap;          // what the device heap starts from (cuda/checks/heap_memory.h); NULL for an empty one
    uint64_t heap_limit; // that the host has set; 0 where that is not known
    uint64_t step_limit; // 0 for the default; see launch_step_limit()
} Launch;

// A launch holds a reference to its kernel and to each blob. A zeroed one may be released.
void launch_copy(Launch *copy, const Launch *original);
void launch_release(Launch *launch);

// False, naming the limit, for a launch that CUDA would refuse; the second also for one past gridlens's own limits.
bool launch_fits_cuda(const Launch *launch, Error *error);
bool launch_validate(const Launch *launch, Error *error);

// False, naming the limit, for a shape that no buffer may have. `name` is the message's subject. The strides must be
// those of shape_lay_out().
bool shape_validate(const Shape *shape, const char *name, Error *error);

// Both give NO_BUFFER where there is none. A buffer answers to its name and to its key.
uint32_t launch_buffer_named(const Launch *launch, const char *name);
uint32_t launch_buffer_at(const Launch *launch, uint64_t address);

// The steps that a thread may spend in loops before it counts as a runaway: a count, so every machine agrees.
uint64_t launch_step_limit(const Launch *launch);

static inline uint64_t dim3_volume(Dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static inline uint32_t dim3_side(Dim3 size, uint32_t axis)
{
    return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

static inline uint64_t launch_threads(const Launch *launch)
{
    return dim3_volume(launch->grid) * dim3_volume(launch->block);
}

static inline uint32_t launch_warps_per_block(const Launch *launch)
{
    return (uint32_t)divide_up(dim3_volume(launch->block), WARP_SIZE);
}

static inline uint64_t launch_shared_bytes(const Launch *launch)
{
    return MIN(launch->shared_bytes, UINT32_MAX) + launch->kernel->shared_bytes;
}

static inline bool launch_opts_in_to_shared(const Launch *launch)
{
    return launch_shared_bytes(launch) > LIMIT_SHARED_BYTES;
}

static inline bool launch_uses_heap(const Launch *launch)
{
    return launch->kernel->calls_heap || launch->heap;
}

static inline uint64_t variable_size(const Launch *launch, const Variable *variable)
{
    return variable->dynamic ? launch->shared_bytes : variable->size;
}

// Where the last variable of a space ends, by their places. Padding makes it more than CUDA counts.
static inline uint64_t launch_placed_bytes(const Launch *launch, Space space)
{
    const Kernel *kernel = launch->kernel;
    uint64_t end = 0;
    for (const Variable *at = kernel->variables; at < kernel->variables + kernel->small_variable_count; at++)
        if (at->space == space) end = MAX(end, at->place + variable_size(launch, at));
    return end;
}

// Where a thread stands in its launch.
typedef struct {
    Dim3 block, thread; // blockIdx and threadIdx
    uint32_t block_number, warp, lane;
} ThreadPlace;

Dim3 dim3_at(Dim3 size, uint32_t number); // x runs fastest
uint32_t dim3_number(Dim3 size, Dim3 at);
ThreadPlace launch_place(const Launch *launch, uint32_t thread_number);
uint32_t launch_thread_number(const Launch *launch, Dim3 block, Dim3 thread);
