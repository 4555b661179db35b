// An observed stride is the distance between the addresses that one instruction has for two neighbouring threads, or
// between a thread's successive accesses to one buffer.
#include "cuda/infer/strides.h"

#include "cuda/checks/detail.h"
#include "cuda/checks/explained.h"

enum { WATCHED_REQUESTS = 12, WATCHED_STEPS = 1 << 17 };

bool access_strides_have(const AccessStrides *strides, uint64_t bytes, uint32_t kinds)
{
    for (size_t i = 0; i < strides->count; i++)
        if (strides->items[i].bytes == bytes && kinds >> strides->items[i].kind & 1) return true;
    return false;
}

static void add_stride(AccessStrides *strides, const Access *from, const Access *to, StrideKind kind)
{
    uint64_t bytes = MAX(from->address, to->address) - MIN(from->address, to->address);
    size_t alike = 0;
    for (size_t i = 0; i < strides->count; i++) {
        if (strides->items[i].kind != kind) continue;
        if (strides->items[i].bytes == bytes) return;
        alike++;
    }
    if (!bytes || alike == MOST_STRIDES_OF_A_KIND) return;
    strides->items[strides->count].bytes = bytes;
    strides->items[strides->count++].kind = kind;
}

// The first access that `thread` makes with the same instruction as `like`, or NULL.
static const Access *counterpart(const Details *details, const Access *like, uint64_t thread)
{
    const Access *low = like, *end = details->accesses.items + details->accesses.count;
    for (const Access *high = end; low < high;) {
        const Access *middle = low + (high - low) / 2;
        if (middle->thread < thread)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && low->thread == thread; low++)
        if (low->instruction == like->instruction && window_of(low->address) == window_of(like->address)) return low;
    return NULL;
}

static void compare_with_neighbours(const Launch *launch, const Details *details, const Access *access,
                                    AccessStrides *strides)
{
    Dim3 block = launch->block, at = launch_place(launch, access->thread).thread;
    const struct {
        uint64_t distance;
        StrideKind kind;
        bool exists;
    } neighbours[] = {
        {1, STRIDE_ALONG_X, at.x + 1 < block.x},
        {block.x, STRIDE_ALONG_Y, at.y + 1 < block.y},
        {(uint64_t)block.x * block.y, STRIDE_ALONG_Z, at.z + 1 < block.z},
        {dim3_volume(block), STRIDE_IN_LOOP_OR_GRID, launch->grid.x * launch->grid.y > 1},
        {dim3_volume(block) * launch->grid.x, STRIDE_ALONG_Y, block.y == 1 && launch->grid.y > 1},
        {dim3_volume(block) * launch->grid.x * launch->grid.y, STRIDE_ALONG_Z, block.z == 1 && launch->grid.z > 1},
    };
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        const Access *other =
            neighbours[i].exists ? counterpart(details, access, access->thread + neighbours[i].distance) : NULL;
        if (other) add_stride(strides, access, other, neighbours[i].kind);
    }
}

static void note_scalar(AccessStrides *strides, const Instruction *instruction)
{
    bool stored = instruction->role != ROLE_LOAD;
    bool narrower = ptx_types[instruction->type].size < ptx_types[strides->scalar].size;
    if (strides->scalar != TYPE_NONE && stored <= strides->stored && (stored < strides->stored || !narrower)) return;
    strides->scalar = instruction->type;
    strides->stored = stored;
}

static void study(const Launch *launch, const Details *details, AccessStrides *strides)
{
    const Access *latest[LIMIT_BUFFERS] = {0};
    for (size_t i = 0; i < details->accesses.count; i++) {
        const Access *access = &details->accesses.items[i];
        uint32_t buffer = launch_buffer_at(launch, access->address);
        if (buffer == NO_BUFFER) continue;
        note_scalar(&strides[buffer], &launch->kernel->instructions[access->instruction]);
        if (latest[buffer] && latest[buffer]->thread == access->thread)
            add_stride(&strides[buffer], latest[buffer], access, STRIDE_IN_LOOP_OR_GRID);
        else
            compare_with_neighbours(launch, details, access, &strides[buffer]);
        latest[buffer] = access;
    }
}

static bool observe(const Launch *launch, const Trace *trace, const AccessQuery *query, AccessStrides *strides,
                    Error *error)
{
    Details details;
    if (!details_collect(launch, trace, query, &details, error)) return false;
    study(launch, &details, strides);
    details_release(&details);
    return true;
}

// As a ray tracer's do. One block is then worth running to its end, if it is a small part of the launch.
static bool stores_come_late(const Record *record, const AccessStrides *strides)
{
    enum { FEWEST_BLOCKS = 4 };
    bool unseen = false;
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        if (strides[i].stored) return false;
        unseen |= tally_written(&record->trace.tally) >> i & 1;
    }
    return unseen && dim3_volume(record->launch.grid) >= FEWEST_BLOCKS;
}

bool access_strides_observe(const Record *record, const atomic_bool *cancel, AccessStrides *strides, Error *error)
{
    Launch glimpse = record->launch;    // borrows its references
    glimpse.step_limit = WATCHED_STEPS; // or a block that loops over everything would be run whole
    const Launch *launch = &glimpse;
    uint32_t blocks[4] = {0}; // the first, and its neighbour along each axis
    size_t count = 1;
    if (launch->grid.x > 1) blocks[count++] = 1;
    if (launch->grid.y > 1) blocks[count++] = launch->grid.x;
    if (launch->grid.z > 1) blocks[count++] = launch->grid.x * launch->grid.y;
    AccessQuery query = {blocks, count, .requests_per_warp = WATCHED_REQUESTS, .cancel = cancel};
    if (!observe(launch, &record->trace, &query, strides, error)) return false;
    query.writes_only = true; // stores may come only after a long run of loads
    if (!observe(launch, &record->trace, &query, strides, error)) return false;
    query.block_count = 1;
    if (stores_come_late(record, strides)) {
        launch = &record->launch;
        if (!observe(launch, &record->trace, &query, strides, error)) return false;
    }
    for (uint32_t i = 0; i < launch->buffer_count; i++) { // stores to the others may have used up the requests
        if (strides[i].stored || !(tally_written(&record->trace.tally) >> i & 1)) continue;
        query.address = window_address(launch->buffers[i].window);
        query.size = shape_bytes(&launch->buffers[i].shape);
        if (!observe(launch, &record->trace, &query, strides, error)) return false;
    }
    bool trusted = !record_is_faulty(record), in_bounds = !trace_has_indexing_fault(launch, &record->trace);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        strides[i].trusted = trusted;
        strides[i].in_bounds = in_bounds;
    }
    return true;
}
