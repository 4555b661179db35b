// Work is done as it is queued, but its writes stay pending until the host waits for them, and meanwhile their pages
// are guarded. A read of a pending byte is the mistake. Any other touch of such a page is let through for one
// instruction. Whatever cannot be followed further is taken to be over, so a limit here can hide a mistake but never
// invent one.
#include "cuda/capture/device/pending.h"

#include "cuda/capture/device/state.h"

enum { MOST_STEPS = 4096 }; // in one run, as each costs two signals and two calls

static uint32_t next_of(PendingSet set, uint32_t from)
{
    return from < MOST_PENDING && set >> from ? from + (uint32_t)__builtin_ctzll(set >> from) : MOST_PENDING;
}

static bool start_cells(uint64_t count, uint32_t cell_shift, WrittenBytes *bytes, Error *error)
{
    *bytes =
        (WrittenBytes){.area.height = 1, .cells = blob_create(divide_up(count, 8), error), .cell_shift = cell_shift};
    return bytes->cells != NULL;
}

// In ascending order.
static void add_cell(WrittenBytes *bytes, uint64_t cell)
{
    bytes->cells->data[cell / 8] |= (uint8_t)(1U << cell % 8);
    if (!bytes->area.width) bytes->area.offset = cell << bytes->cell_shift;
    bytes->area.width = ((cell + 1) << bytes->cell_shift) - bytes->area.offset;
}

bool written_bytes_of_owners(const Blob *owners, uint32_t cell_shift, WrittenBytes *bytes, Error *error)
{
    const uint32_t *words = (const uint32_t *)owners->data;
    uint64_t count = owners->size / sizeof *words;
    if (!start_cells(count, cell_shift, bytes, error)) return false;
    for (uint64_t cell = 0; cell < count; cell++)
        if (owner_exists(words[cell])) add_cell(bytes, cell);
    return true;
}

bool written_bytes_of_change(const Blob *before, const Blob *after, WrittenBytes *bytes, Error *error)
{
    enum { WORD_SHIFT = 2 }; // a number that changes need not do so in its first byte
    g_assert(before->size == after->size);
    uint32_t shift = after->size % (1U << WORD_SHIFT) ? 0 : WORD_SHIFT;
    if (!start_cells(after->size >> shift, shift, bytes, error)) return false;
    for (uint64_t at = 0; at < after->size; at++)
        if (before->data[at] != after->data[at]) add_cell(bytes, at >> shift);
    return true;
}

static uint64_t area_end(ByteRectangle area)
{
    return area.offset + (area.height - 1) * area.pitch + area.width;
}

// `offset` is within the area's first byte and its last.
static bool is_written(const WrittenBytes *bytes, uint64_t offset)
{
    uint64_t cell = offset >> bytes->cell_shift;
    if (bytes->cells) return bytes->cells->data[cell / 8] >> cell % 8 & 1;
    return bytes->area.height == 1 || (offset - bytes->area.offset) % bytes->area.pitch < bytes->area.width;
}

void pending_finish(Device *device, PendingSet writes)
{
    PendingWrites *pending = &device->pending;
    writes &= pending->live;
    if (!writes) return;
    for (uint32_t i = next_of(writes, 0); i < MOST_PENDING; i = next_of(writes, i + 1))
        blob_release(pending->writes[i].bytes.cells);
    pending->live &= ~writes;
    pending->changed = true;
    device_unqueue_writes(device, writes);
}

void pending_forget(Device *device, const DeviceAllocation *allocation)
{
    for (uint32_t i = next_of(device->pending.live, 0); i < MOST_PENDING; i = next_of(device->pending.live, i + 1))
        if (device->pending.writes[i].allocation == allocation) pending_finish(device, 1ULL << i);
}

// That of the same write in a loop's last round, or else a free one, or else the oldest's.
static uint32_t place_for(const PendingWrites *pending, const PendingWrite *write)
{
    uint32_t oldest = 0;
    for (uint32_t i = next_of(pending->live, 0); i < MOST_PENDING; i = next_of(pending->live, i + 1)) {
        const PendingWrite *other = &pending->writes[i];
        if (other->allocation == write->allocation && other->site == write->site &&
            other->bytes.area.offset == write->bytes.area.offset && other->bytes.area.width == write->bytes.area.width)
            return i;
        if (other->number < pending->writes[oldest].number) oldest = i;
    }
    return pending->live == ALL_PENDING ? oldest : next_of(~pending->live, 0);
}

static void add(Device *device, const DeviceAllocation *allocation, WrittenBytes bytes, const char *maker)
{
    if (!allocation->host_address || !bytes.area.width) return;
    PendingWrites *pending = &device->pending;
    PendingWrite write = {allocation, bytes, maker, device->site, ++pending->count};
    uint32_t place = place_for(pending, &write);
    g_assert(place < MOST_PENDING);
    blob_retain(bytes.cells);
    pending_finish(device, 1ULL << place);
    pending->writes[place] = write;
    pending->live |= 1ULL << place;
    pending->changed = true;
    device_queue_writes(device, 1ULL << place);
}

// Then the host may be right to poll for its results, and for those of all that came before it.
static bool may_signal_host(const Kernel *kernel)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        bool stores_far = at->role == ROLE_STORE && (at->space == SPACE_GLOBAL || at->space == SPACE_GENERIC);
        if (instruction_has_modifier(at, MOD_SYS) || (stores_far && instruction_has_modifier(at, MOD_VOLATILE)))
            return true;
    }
    return false;
}

void pending_add_launch(Device *device, const Kernel *kernel, const DeviceAllocation *allocation, WrittenBytes bytes)
{
    if (allocation->host_address && may_signal_host(kernel))
        device_wait_for_stream(device);
    else
        add(device, allocation, bytes, kernel->name);
}

void pending_add_copy(Device *device, const DeviceAllocation *allocation, ByteRectangle area)
{
    add(device, allocation, (WrittenBytes){.area = area}, device->call_name);
}

// Registered memory shares its first and last page with whatever else the program keeps there.
static PageRange pages_of(const PendingWrite *write)
{
    const DeviceAllocation *allocation = write->allocation;
    uint64_t base = allocation->host_address;
    PageRange pages = pages_around(base + write->bytes.area.offset, base + area_end(write->bytes.area));
    if (allocation->kind != MEMORY_REGISTERED) return pages;
    PageRange own = pages_within(base, base + allocation->size);
    return (PageRange){MAX(pages.start, own.start), MIN(pages.end, own.end)};
}

void pending_set_guards(Device *device)
{
    PendingWrites *pending = &device->pending;
    if (!pending->changed) return;
    PageRange ranges[MOST_PENDING];
    size_t count = 0;
    for (uint32_t i = next_of(pending->live, 0); i < MOST_PENDING; i = next_of(pending->live, i + 1))
        ranges[count++] = pages_of(&pending->writes[i]);
    if (!page_guards_set(&pending->guards, &device->host, ranges, count, pending->opened))
        device->recording->waits_unchecked = true;
    pending->changed = pending->opened != 0;
    pending->opened = 0;
}

static bool is_read_by(const PendingWrite *write, const HostTouch *touch)
{
    uint64_t base = write->allocation->host_address;
    uint64_t end = MIN(touch->address + touch->size, base + area_end(write->bytes.area));
    for (uint64_t at = MAX(touch->address, base + write->bytes.area.offset); touch->reads && at < end; at++)
        if (is_written(&write->bytes, at - base)) return true;
    return false;
}

static void report_early_read(Device *device, const PendingWrite *write)
{
    const DeviceAllocation *allocation = write->allocation;
    Finding *finding = host_finding_begin(device, KIND_MISSING_SYNC, (FindingSubject){write->maker, NULL});
    if (!finding) return;
    HostLine queued = host_finding_other_line(device, write->site);
    host_finding_set_buffer(finding, allocation->name);
    finding->other.line = queued.line;
    finding_set(finding, PART_ALL, "host-early-read", FACTS_ALLOCATION(device, allocation),
                fact_name("maker", write->maker), fact_number("queued_line", queued.line),
                fact_name("queued_file", queued.path));
}

TouchOutcome pending_judge_touch(Device *device, const HostTouch *touch)
{
    PendingWrites *pending = &device->pending;
    PendingSet in_the_way = 0, read = 0;
    const PendingWrite *latest = NULL;
    for (uint32_t i = next_of(pending->live, 0); i < MOST_PENDING; i = next_of(pending->live, i + 1)) {
        const PendingWrite *write = &pending->writes[i];
        PageRange pages = pages_of(write);
        if (MAX(pages.start, touch->address) < MIN(pages.end, touch->address + touch->size)) in_the_way |= 1ULL << i;
        if (!is_read_by(write, touch)) continue;
        read |= 1ULL << i;
        if (!latest || write->number > latest->number) latest = write;
    }
    if (latest) report_early_read(device, latest);
    pending_finish(device, read);
    if (!in_the_way) return TOUCH_UNGUARDED;
    if (!(in_the_way & ~read) || !touch->can_step || pending->steps == MOST_STEPS) {
        pending_finish(device, in_the_way);
        return TOUCH_ALLOWED;
    }
    pending->steps++;
    pending->opened = touch->address;
    pending->changed = true;
    return TOUCH_ALLOWED_ONCE;
}
