// The device's memory. Each allocation has a window of its own (cuda/ir/address.h), so that any pointer into it,
// wherever the program keeps it, is already what a traced kernel expects.
#pragma once

#include "cuda/capture/child.h"
#include "cuda/capture/coverage.h"
#include "cuda/infer/outline.h"

typedef enum {
    MEMORY_DEVICE,
    MEMORY_VARIABLE, // __device__ or __constant__
    // The host can touch the rest, so their bytes live in the program, and are fetched for each launch.
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, // this and the next also have an address of the program's own choosing
    MEMORY_MANAGED_VARIABLE,
} MemoryKind;

static inline bool memory_is_variable(MemoryKind kind)
{
    return kind == MEMORY_VARIABLE || kind == MEMORY_MANAGED_VARIABLE;
}

// What one call allocated.
typedef struct {
    uint64_t offset, size;
    bool freed;
} Piece;

typedef struct {
    MemoryKind kind;
    uint32_t window;
    uint64_t size;
    uint64_t host_address; // where the program has its bytes, or 0
    Blob *contents;        // NULL for zeros; with a host address, as last fetched
    Rows rows;
    char name[NAME_CAPACITY]; // the latest parameter that it was passed as, or ""
    Site allocated_at, freed_at;
    bool freed, freed_by_reset;

    // Just one, but in a pool: a window shared by allocations that are too many to have one each.
    LIST(Piece) pieces;
    bool pool;

    Coverage coverage;
    Record *writer; // the last launch that stored here and left some of it unwritten, and its buffer
    uint32_t writer_buffer;
    bool holds_structs;
} Allocation;

typedef struct {
    Allocation *windows[FIRST_GLOBAL_WINDOW]; // a freed one stays until its window is needed again
    LIST(Allocation *) live;
    uint32_t turns[2]; // how far the search for a free window has come: for the device, and for the host
    uint64_t used;
} Memory;

// Where an address falls. It may lie outside the piece, which is then the nearest one before it.
typedef struct {
    Allocation *allocation; // NULL for an address that CUDA knows nothing of
    Piece *piece;
    int64_t offset; // within the allocation
} Place;

uint64_t memory_capacity(void);

// Gives the address, or 0 when there is no room. `host_address` is for the two kinds that have one already.
uint64_t memory_allocate(Memory *memory, Child *child, MemoryKind kind, uint64_t size, uint64_t host_address,
                         const Site *site);
void memory_free(Memory *memory, Child *child, Place place, const Site *site);
void memory_release(Memory *memory);

Place memory_find(const Memory *memory, uint64_t address);
Place memory_find_window(const Memory *memory, uint64_t address); // quicker: it knows no address of the host's choosing

static inline bool place_is_freed(Place place)
{
    return place.allocation && (place.allocation->freed || place.piece->freed);
}

static inline uint64_t place_address(Place place)
{
    return window_address(place.allocation->window) + (uint64_t)place.offset;
}

// The bytes from here to the end of the piece; 0 outside it.
static inline uint64_t place_room(Place place)
{
    uint64_t within = (uint64_t)place.offset - place.piece->offset;
    return within < place.piece->size ? place.piece->size - within : 0;
}

// The contents, made fit to change: launches keep the bytes that they started from.
uint8_t *allocation_edit(Allocation *allocation, Error *error);

// Makes `contents` current and whole, or leaves it NULL for zeros.
bool allocation_fetch(Allocation *allocation, Child *child, Error *error);

// Takes over `contents` as a kernel left them, and says whether they are any different.
bool allocation_adopt(Allocation *allocation, Child *child, Blob *contents);

void allocation_set_writer(Allocation *allocation, Record *writer, uint32_t buffer);
