#include "cuda/capture/device/memory.h"

#include <string.h>
#include <unistd.h>

#include "cuda/capture/device/journal.h"

enum { WRITE_BACK_BYTES = 512, POOL_BYTES = 1 << 30 };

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

void allocation_set_writer(DeviceAllocation *allocation, Record *writer, uint32_t buffer)
{
    Record *previous = allocation->writer;
    allocation->writer = record_retain(writer);
    allocation->writer_buffer = buffer;
    journal_let_go(previous);
}

static void empty(DeviceAllocation *allocation)
{
    blob_release(allocation->contents);
    allocation->contents = NULL;
    blob_spares_release(&allocation->spares);
    g_clear_pointer(&allocation->parts, blob_release);
    init_map_release(&allocation->init);
    allocation_set_writer(allocation, NULL, 0);
}

static void destroy(DeviceAllocation *allocation)
{
    if (!allocation) return;
    empty(allocation);
    g_array_unref(allocation->pieces);
    g_free(allocation);
}

void memory_init(DeviceMemory *memory, const Host *host)
{
    memory->host = host;
    memory->live = g_ptr_array_new();
}

void memory_release(DeviceMemory *memory)
{
    for (size_t i = 0; i < COUNT_OF(memory->windows); i++) destroy(memory->windows[i]);
    g_ptr_array_unref(memory->live);
}

// Windows come round in turn, so that a freed pointer is known as one for as long as can be. 0 when all are taken.
static uint32_t next_window(DeviceMemory *memory, bool mapped)
{
    uint32_t first = window_ranges[mapped].first, count = window_ranges[mapped].count;
    for (uint32_t tried = 0; tried < count; tried++) {
        uint32_t window = first + memory->turns[mapped];
        memory->turns[mapped] = (memory->turns[mapped] + window_ranges[mapped].step) % count;
        if (!memory->windows[window] || memory->windows[window]->freed) return window;
    }
    return 0;
}

static uint64_t mapped_bytes(const DeviceAllocation *allocation)
{
    return allocation->pool ? POOL_BYTES : allocation->size;
}

static InitState fresh_state(const DeviceAllocation *allocation)
{
    return allocation->host_address ? INIT_BY_HOST : INIT_NEVER; // the host's writes are not seen
}

// The new allocation has no piece yet.
static DeviceAllocation *open_window(DeviceMemory *memory, DeviceAllocation wanted)
{
    wanted.window = next_window(memory, is_mapped(wanted.kind));
    if (!wanted.window) return NULL;
    if (is_mapped(wanted.kind)) {
        wanted.host_address = window_address(wanted.window);
        if (!memory->host->map(memory->host->context, wanted.host_address, mapped_bytes(&wanted))) return NULL;
    }
    DeviceAllocation *allocation = g_memdup2(&wanted, sizeof wanted);
    allocation->pieces = g_array_new(FALSE, FALSE, sizeof(AllocationPiece));
    allocation->init.all = fresh_state(allocation);
    destroy(memory->windows[wanted.window]);
    memory->windows[wanted.window] = allocation;
    g_ptr_array_add(memory->live, allocation);
    return allocation;
}

// With a gap after the last for an overrun to land in. A small one's is as long as itself, for an index that is
// doubled.
static uint64_t pieces_end(const DeviceAllocation *allocation)
{
    if (!allocation->pieces->len) return 0;
    const AllocationPiece *last = allocation_last_piece(allocation);
    uint64_t gap = last->size && last->size <= LIMIT_POOLED_BYTES ? last->size : 1;
    return round_up(last->offset + last->size, PART_ALIGNMENT) + round_up(gap, PART_ALIGNMENT);
}

// Pools take the small allocations that one line makes by the dozen, such as the rows of a float**, which a launch
// could not take as a buffer each; and anything once windows run short. Sets *pool to one with room, if any.
static bool belongs_in_pool(const DeviceMemory *memory, const DeviceAllocation *wanted, DeviceAllocation **pool)
{
    bool mapped = is_mapped(wanted->kind);
    if ((!mapped && wanted->kind != MEMORY_DEVICE) || wanted->size > POOL_BYTES / 4) return false;
    size_t siblings = 0, taken = 0;
    DeviceAllocation *own = NULL, *any = NULL;
    for (size_t i = 0; i < memory->live->len; i++) {
        DeviceAllocation *other = g_ptr_array_index(memory->live, i);
        bool sibling = other->allocated_at == wanted->allocated_at;
        siblings += sibling;
        taken += is_mapped(other->kind) == mapped;
        if (!other->pool || other->kind != wanted->kind || pieces_end(other) + wanted->size > POOL_BYTES) continue;
        any = other;
        if (sibling) own = other;
    }
    bool scarce = taken >= window_ranges[mapped].count * 3 / 4;
    *pool = scarce && !own ? any : own;
    return scarce ||
           (!memory->keeps_apart && siblings >= LIMIT_SIBLING_ALLOCATIONS && wanted->size <= LIMIT_POOLED_BYTES);
}

uint64_t memory_allocate(DeviceMemory *memory, MemoryKind kind, uint64_t size, uint64_t host_address, SiteId site)
{
    if (size > LIMIT_BUFFER_BYTES || memory->used + size > memory_capacity()) return 0;
    DeviceAllocation wanted = {
        .kind = kind, .size = size, .host_address = host_address, .name = "", .allocated_at = site};
    DeviceAllocation *home = NULL;
    wanted.pool = belongs_in_pool(memory, &wanted, &home);
    if (!wanted.pool || !home) home = open_window(memory, wanted);
    if (!home) return 0;
    AllocationPiece piece = {pieces_end(home), size, false};
    uint64_t end = piece.offset + size, room = end > home->size ? MIN(2 * end, POOL_BYTES) : home->size;
    if (!init_map_resize(&home->init, room)) return 0; // never for a new window, whose map holds no bytes
    home->size = room;
    if (!init_map_set(&home->init, piece.offset, size, fresh_state(home))) return 0; // likewise
    g_clear_pointer(&home->parts, blob_release);
    g_array_append_val(home->pieces, piece);
    memory->used += size;
    return window_address(home->window) + piece.offset;
}

void memory_free(DeviceMemory *memory, MemoryPlace place, SiteId site)
{
    DeviceAllocation *allocation = place.allocation;
    g_assert(allocation && !place_is_freed(place));
    place.piece->freed = true;
    g_clear_pointer(&allocation->parts, blob_release);
    allocation->freed_at = site;
    memory->used -= place.piece->size;
    while (allocation->pieces->len > 1 && allocation_last_piece(allocation)->freed)
        g_array_set_size(allocation->pieces, allocation->pieces->len - 1);
    if (!allocation_last_piece(allocation)->freed) return;

    if (is_mapped(allocation->kind))
        memory->host->unmap(memory->host->context, allocation->host_address, mapped_bytes(allocation));
    allocation->freed = true;
    empty(allocation);
    g_ptr_array_remove_fast(memory->live, allocation);
}

static MemoryPlace place_in(DeviceAllocation *allocation, int64_t offset)
{
    size_t low = 0, high = allocation->pieces->len;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if ((int64_t)allocation_piece(allocation, middle)->offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return (MemoryPlace){allocation, allocation_piece(allocation, low), offset};
}

MemoryPlace memory_find_window(const DeviceMemory *memory, uint64_t address)
{
    uint32_t window = window_of(address);
    if (window >= COUNT_OF(memory->windows) || !memory->windows[window]) return (MemoryPlace){0};
    return place_in(memory->windows[window], window_offset(address));
}

MemoryPlace memory_find(const DeviceMemory *memory, uint64_t address)
{
    MemoryPlace place = memory_find_window(memory, address);
    for (size_t i = 0; i < memory->live->len && !place.allocation; i++) {
        DeviceAllocation *allocation = g_ptr_array_index(memory->live, i);
        if (allocation->host_address && address - allocation->host_address < allocation->size)
            place = place_in(allocation, (int64_t)(address - allocation->host_address));
    }
    return place;
}

uint8_t *allocation_edit(DeviceAllocation *allocation, ByteSpan span, Error *error)
{
    Blob *old = allocation->contents, *own = old;
    if (!blob_bring_home(old, error)) return NULL;
    bool fits = old && old->size == allocation->size, is_shared = old && atomic_load(&old->references) > 1;
    if (fits && is_shared && byte_span_is_sparse(span, old->size)) {
        own = blob_copy_into_spare(old, &allocation->spares, error);
    } else if (!fits || is_shared) {
        blob_spares_release(&allocation->spares);
        own = blob_create(allocation->size, error);
        if (own && old) memcpy(own->data, old->data, old->size);
    }
    if (!own) return NULL;
    if (own != old) blob_release(old);
    allocation->contents = own;
    blob_revise(own, span);
    return own->data;
}

// Equal bytes keep their blob, so that caches and kept launches go on sharing it. Those on the GPU are not compared.
static bool replace_contents(DeviceAllocation *allocation, Blob *contents)
{
    Blob *old = allocation->contents;
    bool differs = !old || !old->data || !contents->data || old->size != contents->size ||
                   memcmp(old->data, contents->data, old->size) != 0;
    if (differs) {
        allocation->contents = contents;
        blob_spares_release(&allocation->spares);
    }
    blob_release(differs ? old : contents);
    return differs;
}

const uint8_t *allocation_bytes(DeviceAllocation *allocation, Error *error)
{
    Blob *contents = allocation->contents;
    if (!contents || contents->size != allocation->size) return allocation_edit(allocation, (ByteSpan){0}, error);
    return blob_fetch(contents, error) ? contents->data : NULL;
}

bool allocation_fetch(DeviceAllocation *allocation, const Host *host, Error *error)
{
    if (!allocation->host_address)
        return !allocation->contents || allocation->contents->size == allocation->size ||
               allocation_bytes(allocation, error);
    Blob *contents = blob_create(allocation->size, error);
    if (!contents) return false;
    bool read = host_read(host, allocation->host_address, contents->data, contents->size); // or else it is zeros
    allocation->host_wrote |= replace_contents(allocation, contents) && read;
    return true;
}

Blob *allocation_parts(DeviceAllocation *pool, Error *error)
{
    if (pool->parts) return pool->parts;
    pool->parts = blob_create(divide_up(pool->size, PART_ALIGNMENT) * sizeof(uint16_t), error);
    for (size_t i = 0; pool->parts && i < pool->pieces->len; i++) {
        const AllocationPiece *piece = allocation_piece(pool, i);
        uint16_t *counts = (uint16_t *)pool->parts->data + piece->offset / PART_ALIGNMENT;
        for (uint64_t at = 0; !piece->freed && at < piece->size; at += PART_ALIGNMENT)
            *counts++ = (uint16_t)MIN(piece->size - at, PART_ALIGNMENT);
    }
    return pool->parts;
}

// Only the stretches that changed, since the program's other threads may be at work on the rest.
static void write_back(const DeviceAllocation *allocation, const Host *host, const Blob *contents)
{
    const Blob *old = allocation->contents;
    for (size_t at = 0; at < contents->size; at += WRITE_BACK_BYTES) {
        size_t start = at;
        while (at < contents->size &&
               (!old || memcmp(old->data + at, contents->data + at, MIN(contents->size - at, WRITE_BACK_BYTES)) != 0))
            at += WRITE_BACK_BYTES;
        host_write(host, allocation->host_address + start, contents->data + start, MIN(at, contents->size) - start);
    }
}

bool allocation_adopt(DeviceAllocation *allocation, const Host *host, Blob *contents)
{
    if (allocation->host_address) write_back(allocation, host, contents);
    allocation->host_wrote = false;
    return replace_contents(allocation, contents);
}
