#include "cuda/capture/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/capture/journal.h"

enum { PIECE_ALIGNMENT = 512, POOL_BYTES = 1 << 30 };

// The program can map the low windows. The high ones are not addresses at all to a CPU, so touching one faults.
// Successive allocations are far apart, so that a wildly wrong index is unlikely to land in the next.
static const struct {
    uint32_t first, count, step;
} window_ranges[] = {{128, FIRST_GLOBAL_WINDOW - 128, 1237}, {FIRST_BUFFER_WINDOW, 64, 27}};

static bool is_mapped(MemoryKind kind)
{
    return kind == MEMORY_MANAGED || kind == MEMORY_PINNED;
}

uint64_t memory_capacity(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

void allocation_set_writer(Allocation *allocation, Record *writer, uint32_t buffer)
{
    Record *previous = allocation->writer;
    allocation->writer = record_retain(writer);
    allocation->writer_buffer = buffer;
    journal_let_go(previous);
}

static void empty(Allocation *allocation)
{
    blob_release(allocation->contents);
    allocation->contents = NULL;
    coverage_release(&allocation->coverage);
    allocation_set_writer(allocation, NULL, 0);
}

static void destroy(Allocation *allocation)
{
    if (!allocation) return;
    empty(allocation);
    free(allocation->pieces.items);
    free(allocation);
}

// Windows come round in turn, so that a freed pointer is known as one for as long as can be. 0 when all are taken.
static uint32_t next_window(Memory *memory, bool mapped)
{
    uint32_t first = window_ranges[mapped].first, count = window_ranges[mapped].count;
    for (uint32_t tried = 0; tried < count; tried++) {
        uint32_t window = first + memory->turns[mapped];
        memory->turns[mapped] = (memory->turns[mapped] + window_ranges[mapped].step) % count;
        if (!memory->windows[window] || memory->windows[window]->freed) return window;
    }
    return 0;
}

static uint64_t mapped_bytes(const Allocation *allocation)
{
    return allocation->pool ? POOL_BYTES : allocation->size;
}

static Allocation *open_window(Memory *memory, Child *child, Allocation wanted)
{
    wanted.window = next_window(memory, is_mapped(wanted.kind));
    if (is_mapped(wanted.kind)) wanted.host_address = window_address(wanted.window);
    Allocation *allocation = wanted.window ? malloc(sizeof *allocation) : NULL;
    if (!allocation ||
        !list_reserve(&memory->live.items, &memory->live.capacity, memory->live.count + 1, sizeof(Allocation *)) ||
        (is_mapped(wanted.kind) && !child_map(child, wanted.host_address, mapped_bytes(&wanted)))) {
        free(allocation);
        return NULL;
    }
    *allocation = wanted;
    allocation->coverage.all = wanted.host_address ? GIVEN_BY_HOST : GIVEN_NEVER; // the host's writes are not seen
    destroy(memory->windows[wanted.window]);
    return memory->windows[wanted.window] = memory->live.items[memory->live.count++] = allocation;
}

static uint64_t pieces_end(const Allocation *allocation)
{
    if (!allocation->pieces.count) return 0;
    const Piece *last = &allocation->pieces.items[allocation->pieces.count - 1];
    return round_up(last->offset + last->size, PIECE_ALIGNMENT);
}

// Pools take the small allocations that one line makes by the dozen, such as the rows of a float**, which a launch
// could not take as a buffer each; and anything once windows run short. Sets *pool to one with room, if any.
static bool belongs_in_pool(const Memory *memory, const Allocation *wanted, Allocation **pool)
{
    bool mapped = is_mapped(wanted->kind);
    if ((!mapped && wanted->kind != MEMORY_DEVICE) || wanted->size > POOL_BYTES / 4) return false;
    size_t siblings = 0, taken = 0;
    Allocation *own = NULL, *any = NULL;
    for (size_t i = 0; i < memory->live.count; i++) {
        Allocation *other = memory->live.items[i];
        bool sibling = memcmp(&other->allocated_at, &wanted->allocated_at, sizeof(Site)) == 0;
        siblings += sibling;
        taken += is_mapped(other->kind) == mapped;
        if (!other->pool || other->kind != wanted->kind || pieces_end(other) + wanted->size > POOL_BYTES) continue;
        any = other;
        if (sibling) own = other;
    }
    bool scarce = taken >= window_ranges[mapped].count * 3 / 4;
    *pool = scarce && !own ? any : own;
    return scarce || (siblings >= LIMIT_SIBLING_ALLOCATIONS && wanted->size <= LIMIT_POOLED_BYTES);
}

uint64_t memory_allocate(Memory *memory, Child *child, MemoryKind kind, uint64_t size, uint64_t host_address,
                         const Site *site)
{
    if (size > LIMIT_BUFFER_BYTES || memory->used + size > memory_capacity()) return 0;
    Allocation wanted = {.kind = kind, .size = size, .host_address = host_address, .allocated_at = *site}, *home = NULL;
    wanted.pool = belongs_in_pool(memory, &wanted, &home);
    if (!wanted.pool || !home) home = open_window(memory, child, wanted);
    if (!home) return 0;
    uint64_t offset = pieces_end(home);
    if (offset + size > home->size) home->size = MIN(2 * (offset + size), POOL_BYTES);
    if (!coverage_resize(&home->coverage, home->size) || !LIST_PUSH(home->pieces, (Piece){offset, size, false}))
        return 0;
    memory->used += size;
    return window_address(home->window) + offset;
}

void memory_free(Memory *memory, Child *child, Place place, const Site *site)
{
    Allocation *allocation = place.allocation;
    place.piece->freed = true;
    allocation->freed_at = *site;
    memory->used -= place.piece->size;
    while (allocation->pieces.count > 1 && allocation->pieces.items[allocation->pieces.count - 1].freed)
        allocation->pieces.count--;
    if (allocation->pieces.count > 1 || !allocation->pieces.items[0].freed) return;

    if (is_mapped(allocation->kind)) child_unmap(child, allocation->host_address, mapped_bytes(allocation));
    allocation->freed = true;
    empty(allocation);
    for (size_t i = 0; i < memory->live.count; i++)
        if (memory->live.items[i] == allocation) memory->live.items[i] = memory->live.items[--memory->live.count];
}

void memory_release(Memory *memory)
{
    for (size_t i = 0; i < COUNT_OF(memory->windows); i++) destroy(memory->windows[i]);
    free(memory->live.items);
}

static Place place_in(Allocation *allocation, int64_t offset)
{
    size_t low = 0, high = allocation->pieces.count;
    if (!high) return (Place){0};
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *((int64_t)allocation->pieces.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return (Place){allocation, &allocation->pieces.items[low], offset};
}

Place memory_find_window(const Memory *memory, uint64_t address)
{
    uint32_t window = window_of(address);
    if (window >= COUNT_OF(memory->windows) || !memory->windows[window]) return (Place){0};
    return place_in(memory->windows[window], window_offset(address));
}

Place memory_find(const Memory *memory, uint64_t address)
{
    Place place = memory_find_window(memory, address);
    for (size_t i = 0; i < memory->live.count && !place.allocation; i++) {
        Allocation *allocation = memory->live.items[i];
        if (allocation->host_address && address - allocation->host_address < allocation->size)
            place = place_in(allocation, (int64_t)(address - allocation->host_address));
    }
    return place;
}

uint8_t *allocation_edit(Allocation *allocation, Error *error)
{
    Blob *old = allocation->contents;
    if (old && old->size == allocation->size && atomic_load(&old->references) == 1) {
        old->id = unique_id(); // nobody else holds it, but a cache may remember it
        return old->data;
    }
    Blob *copy = blob_create(allocation->size, error);
    if (!copy) return NULL;
    if (old) memcpy(copy->data, old->data, old->size);
    blob_release(old);
    allocation->contents = copy;
    return copy->data;
}

// Equal bytes keep their blob, so that caches and kept launches go on sharing it.
static bool replace_contents(Allocation *allocation, Blob *contents)
{
    Blob *old = allocation->contents;
    bool differs = !old || old->size != contents->size || memcmp(old->data, contents->data, old->size) != 0;
    if (differs) allocation->contents = contents;
    blob_release(differs ? old : contents);
    return differs;
}

bool allocation_fetch(Allocation *allocation, Child *child, Error *error)
{
    if (!allocation->host_address)
        return !allocation->contents || allocation->contents->size == allocation->size ||
               allocation_edit(allocation, error);
    Blob *contents = blob_create(allocation->size, error);
    if (!contents) return false;
    child_read(child, allocation->host_address, contents->data, contents->size); // zeros, if the program has lost it
    replace_contents(allocation, contents);
    return true;
}

// Only the stretches that changed, since the program's other threads may be at work on the rest.
static void write_back(const Allocation *allocation, Child *child, const Blob *contents)
{
    const Blob *old = allocation->contents;
    for (size_t at = 0; at < contents->size; at += PIECE_ALIGNMENT) {
        size_t start = at;
        while (at < contents->size &&
               (!old || memcmp(old->data + at, contents->data + at, MIN(contents->size - at, PIECE_ALIGNMENT)) != 0))
            at += PIECE_ALIGNMENT;
        child_write(child, allocation->host_address + start, contents->data + start, MIN(at, contents->size) - start);
    }
}

bool allocation_adopt(Allocation *allocation, Child *child, Blob *contents)
{
    if (allocation->host_address) write_back(allocation, child, contents);
    return replace_contents(allocation, contents);
}
