// The device's memory. Each allocation has a window of its own (cuda/ir/address.h), so that any pointer into it,
// wherever the program keeps it, is already what a traced kernel expects.
#pragma once

#include "cuda/base/revisions.h"
#include "cuda/capture/device/host.h"
#include "cuda/capture/device/init_state.h"
#include "cuda/capture/device/types.h"
#include "cuda/infer/outline.h"

// What one call allocated.
typedef struct {
    uint64_t offset, size;
    bool freed;
} AllocationPiece;

// Of a launch that was refused (rejections.h).
typedef struct {
    size_t rejection; // counting from 1; 0 for none
    const char *name; // of the parameter that it would have stored through; interned
} OwedResults;

// Of the launch that last stored to an allocation; zeros once something else has.
typedef struct {
    uint64_t call; // a digest of its kernel and its arguments
    HostLine at;
    bool in_place;
} HeldResults;

typedef struct {
    MemoryKind kind;
    uint32_t window;
    uint64_t size;
    uint64_t host_address; // where the program has its bytes, or 0
    Blob *contents;        // NULL for zeros; with a host address, as last fetched
    BlobSpares spares;
    Rows rows;
    Shape described;   // the latest that a script has given for all of it; zeros for none
    ArrayFormat array; // zeros for other kinds
    const char *name;  // interned: the variable's, the latest parameter's that it was passed as, or ""
    SiteId allocated_at, freed_at;
    bool freed, freed_by_reset;
    bool unmapped; // it is OpenGL's just now, since `freed_at`

    // Of AllocationPiece. Just one, but in a pool: a window shared by allocations that are too many to have one each.
    GArray *pieces;
    bool pool;
    Blob *parts; // a pool's Buffer.parts; NULL until needed

    InitMap init;
    OwedResults owed;
    HeldResults held;
    Record *writer; // the last launch that stored here and left some of it unwritten, and its buffer
    uint32_t writer_buffer;
    bool refilled; // `writer` came straight after a launch that wrote it all, or after its own like
    bool holds_structs;
    bool host_wrote; // a fetch has found that, since the last launch that stored here or should have
} DeviceAllocation;

typedef struct {
    const Host *host;
    DeviceAllocation *windows[FIRST_GLOBAL_WINDOW]; // a freed one stays until its window is needed again
    GPtrArray *live;
    uint32_t turns[2]; // how far the search for a free window has come: for the device, and for the host
    uint64_t used;
    bool keeps_apart; // allocations share a pool only once windows run short
} DeviceMemory;

// Where an address falls. It may lie outside the piece, which is then the nearest one before it. A place holds until
// the next allocation.
typedef struct {
    DeviceAllocation *allocation; // NULL for an address that CUDA knows nothing of
    AllocationPiece *piece;
    int64_t offset; // within the allocation
} MemoryPlace;

void memory_init(DeviceMemory *memory, const Host *host); // of a zeroed one
void memory_release(DeviceMemory *memory);
uint64_t memory_capacity(void);

// Gives the address, or 0 when there is no room. `host_address` is for the two kinds that have one already.
uint64_t memory_allocate(DeviceMemory *memory, MemoryKind kind, uint64_t size, uint64_t host_address, SiteId site);
void memory_free(DeviceMemory *memory, MemoryPlace place, SiteId site); // the place is in a live piece

MemoryPlace memory_find(const DeviceMemory *memory, uint64_t address);

// Quicker: it knows no address of the host's choosing.
MemoryPlace memory_find_window(const DeviceMemory *memory, uint64_t address);

static inline bool place_is_freed(MemoryPlace place)
{
    return place.allocation && (place.allocation->freed || place.piece->freed);
}

// Whether it is in memory that the host cannot touch.
static inline bool place_is_on_device(MemoryPlace place)
{
    return place.allocation && !place.allocation->host_address;
}

static inline uint64_t place_address(MemoryPlace place)
{
    return window_address(place.allocation->window) + (uint64_t)place.offset;
}

// The bytes from here to the end of the piece; 0 outside it.
static inline uint64_t place_room(MemoryPlace place)
{
    uint64_t within = (uint64_t)place.offset - place.piece->offset;
    return within < place.piece->size ? place.piece->size - within : 0;
}

static inline AllocationPiece *allocation_piece(const DeviceAllocation *allocation, size_t index)
{
    g_assert(index < allocation->pieces->len);
    return &g_array_index(allocation->pieces, AllocationPiece, index);
}

static inline AllocationPiece *allocation_last_piece(const DeviceAllocation *allocation)
{
    return allocation_piece(allocation, allocation->pieces->len - 1);
}

// The contents, made fit to change within `span`: launches keep the bytes that they started from.
uint8_t *allocation_edit(DeviceAllocation *allocation, ByteSpan span, Error *error);

// Makes `contents` current and whole, or leaves it NULL for zeros. They may still be on the GPU.
bool allocation_fetch(DeviceAllocation *allocation, const Host *host, Error *error);

// The bytes of one that the host cannot touch, to be read.
const uint8_t *allocation_bytes(DeviceAllocation *allocation, Error *error);

// Lends a pool's Buffer.parts, the same blob until its pieces change.
Blob *allocation_parts(DeviceAllocation *pool, Error *error);

// Takes over `contents` as a kernel left them, and says whether they may be any different.
bool allocation_adopt(DeviceAllocation *allocation, const Host *host, Blob *contents);

void allocation_set_writer(DeviceAllocation *allocation, Record *writer, uint32_t buffer); // `writer` may be NULL
