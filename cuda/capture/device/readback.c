#include "cuda/capture/device/readback.h"

#include "cuda/analyse/analyse.h"
#include "cuda/base/intern.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/device/short_grid.h"
#include "cuda/capture/device/state.h"

enum { MOST_SHORT_TRIALS = 4 }; // for one kernel, as each traces it again; half are kept for copies back

// A copy back of what nothing wrote.
typedef struct {
    uint64_t destination;
    size_t finding; // among the host's
} UnsetCopy;

static Holes *holes_charged(const DeviceAllocation *allocation)
{
    return &allocation->writer->program.holes[allocation->writer_buffer];
}

static Holes holes_in(const DeviceAllocation *allocation, ByteRectangle area)
{
    const Shape *shape = &allocation->writer->launch.buffers[allocation->writer_buffer].shape;
    return init_map_holes(&allocation->init, shape, area, allocation->holds_structs ? STRUCT_PADDING_BYTES : 0);
}

static Holes holes_in_region(const DeviceAllocation *allocation, const RegionOfInterest *region, const Shape *shape)
{
    Holes holes = {0};
    for (Position at = region->box.first; at.z < region->box.first.z + region->box.depth; at.z++) {
        Holes slice = holes_in(allocation, (ByteRectangle){shape_offset(shape, at), shape_pitch(shape),
                                                           region->box.width * shape->strides.x, region->box.height});
        if (!holes.count) holes.first = slice.first;
        holes.count += slice.count;
        holes.undefined += slice.undefined;
    }
    return holes;
}

// Around its region a launch is right to leave the host's values. But where other launches have written most of the
// rest, they were tiles of the whole, and what remains is a tile that is missing.
static Holes holes_to_answer_for(const DeviceAllocation *allocation, ByteRectangle area)
{
    const Record *writer = allocation->writer;
    const RegionOfInterest *region = &writer->program.regions[allocation->writer_buffer];
    const Shape *shape = &writer->launch.buffers[allocation->writer_buffer].shape;
    Holes holes = holes_in(allocation, area);
    if (!region->box.width || !holes.count || holes.undefined) return holes;
    Holes inside = holes_in_region(allocation, region, shape);
    uint64_t around = shape_elements(shape) - pixel_box_count(&region->box) * shape->channels;
    uint64_t left = holes_in(allocation, (ByteRectangle){0, 0, allocation->size, 1}).count - inside.count;
    return 2 * left < around && !region_is_missed(region) ? holes : inside;
}

static bool charge(Device *device, DeviceAllocation *allocation, Holes holes, SiteId reader)
{
    holes.reader_line = host_line_at(&device->host, reader).line;
    *holes_charged(allocation) = holes;
    return journal_revise(&device->journal, allocation->writer, device->error);
}

static guint grid_trials_of(const Device *device, const Kernel *kernel)
{
    return device->short_trials ? GPOINTER_TO_UINT(g_hash_table_lookup(device->short_trials, kernel)) : 0;
}

static bool may_try_larger_grid(Device *device, Kernel *kernel)
{
    guint trials = grid_trials_of(device, kernel);
    if (trials == MOST_SHORT_TRIALS) return false;
    if (!device->short_trials) device->short_trials = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(device->short_trials, kernel,
                        GUINT_TO_POINTER(trials + 1)); // NOLINT(performance-no-int-to-ptr)
    return true;
}

// The writer's gaps, where every element has a kernel's value but those may be left from an earlier launch.
static Holes stale_holes(const DeviceAllocation *allocation, ByteRectangle area)
{
    const Region *gaps = &allocation->writer->trace.buffers[allocation->writer_buffer].marked[MARK_UNWRITTEN];
    bool read = area.offset <= gaps->first && gaps->last < rectangle_end(area);
    return allocation->refilled && read ? (Holes){.count = gaps->count, .first = gaps->first, .stale = true}
                                        : (Holes){0};
}

// `reader` may be NULL. Its results are still to be fetched, so the tracer must hold them again.
static bool try_larger_grid(Device *device, const DeviceAllocation *allocation, Record *reader, GridFit *fit)
{
    const DeviceOptions *options = &device->options;
    *fit = GRID_SUFFICES;
    if (!may_try_larger_grid(device, allocation->writer->launch.kernel)) return true;
    return short_grid_test(allocation->writer, allocation->writer_buffer, options, fit, device->error) &&
           (!reader || analyse_trace(reader, options->tracer,
                                     &(TraceOptions){.cancel = options->cancel, .in_series = true}, device->error));
}

// Holes that have values may be meant, unless they are just what the writer leaves, for want of blocks.
// Where the host has written to the memory since, it may have done the rest.
static bool blame_grid(Device *device, const DeviceAllocation *allocation, Holes *holes, Record *reader, GridFit *fit)
{
    const Record *writer = allocation->writer;
    uint32_t buffer = allocation->writer_buffer;
    bool own = holes->count + writer->trace.buffers[buffer].written.count == record_elements_meant(writer, buffer);
    *fit = GRID_SUFFICES;
    if (!holes->count || holes->undefined || !own || allocation->pool || allocation->host_wrote) return true;
    if (!try_larger_grid(device, allocation, reader, fit)) return false;
    holes->grid_is_short = *fit == GRID_IS_SHORT;
    return true;
}

// `copy` is 0 for none.
static bool judge_writer(Device *device, DeviceAllocation *allocation, ByteRectangle area, SiteId copy)
{
    const Holes *known = holes_charged(allocation);
    if (known->undefined) return true;
    Holes holes = holes_to_answer_for(allocation, area);
    if (known->count && !holes.undefined) return true;
    if (!holes.count) holes = stale_holes(allocation, area);
    GridFit fit;
    if (!blame_grid(device, allocation, &holes, NULL, &fit)) return false;
    return !holes.count || (holes.stale && fit == GRID_SUFFICES) || charge(device, allocation, holes, copy);
}

// Before any launch, such a copy can only be there to be timed.
static void judge_unwritten(Device *device, const DeviceAllocation *allocation, ByteRectangle area,
                            uint64_t destination)
{
    uint64_t unset = init_map_count_unset(&allocation->init, area), size = area.width * area.height;
    bool may_be_padding = unset < size && (allocation->rows.pitch || allocation->holds_structs);
    if (!unset || may_be_padding || device->failure != DEVICE_OK) return;
    Finding *finding = host_finding_begin(device, KIND_UNWRITTEN, (FindingSubject){0});
    if (!finding) return;
    finding->cause = CAUSE_NEVER_SET;
    host_finding_set_buffer(finding, allocation->name);
    finding_set(finding, PART_ALL, "host-copies-unset", FACTS_ALLOCATION(device, allocation),
                fact_name("call", device->call_name), fact_count("unset", unset), fact_count("size", size),
                fact_number("all", unset == size));
    if (unset < size) host_finding_soften(finding, SEVERITY_WARNING);
    if (!device->recording->launches) host_finding_soften(finding, SEVERITY_NOTE);
    if (!device->unset_copies) device->unset_copies = g_array_new(FALSE, FALSE, sizeof(UnsetCopy));
    g_array_append_vals(device->unset_copies, &(UnsetCopy){destination, device->recording->host_findings->len - 1}, 1);
}

// The fetch tells whether the host has stood in for a launch.
static void note_use(Device *device, DeviceAllocation *allocation)
{
    bool is_in_doubt = allocation->host_address && (allocation->owed.rejection || allocation->writer);
    if (is_in_doubt && !allocation_fetch(allocation, &device->host, device->error)) device_abort(device);
    rejections_note_use(device, allocation);
}

void readback_judge_copy(Device *device, DeviceAllocation *allocation, ByteRectangle area, uint64_t destination)
{
    note_use(device, allocation);
    if (allocation->writer && !judge_writer(device, allocation, area, device->site)) device_abort(device);
    if (!allocation->writer && !allocation->host_address) judge_unwritten(device, allocation, area, destination);
}

void readback_note_upload(Device *device, uint64_t source)
{
    for (guint i = 0; device->unset_copies && i < device->unset_copies->len; i++) {
        UnsetCopy copy = g_array_index(device->unset_copies, UnsetCopy, i);
        if (copy.destination == source)
            host_finding_soften(&recording_host_finding(device->recording, copy.finding)->finding, SEVERITY_NOTE);
    }
}

void readback_judge_managed(Device *device, DeviceAllocation *allocation, const AllocationPiece *piece)
{
    if (allocation->kind != MEMORY_MANAGED || piece->freed) return;
    note_use(device, allocation);
    if (allocation->writer && !judge_writer(device, allocation, (ByteRectangle){piece->offset, 0, piece->size, 1}, 0))
        device_abort(device);
}

// A launch that leaves most of a buffer alone may have been given roomy scratch space, and then the reader is at fault.
static bool charge_for_reader(Device *device, DeviceAllocation *allocation, Holes holes, Record *reader)
{
    const Record *writer = allocation->writer;
    bool answers = 2 * holes.count <= shape_elements(&writer->launch.buffers[allocation->writer_buffer].shape);
    GridFit fit = GRID_SUFFICES;
    if (!answers && !try_larger_grid(device, allocation, reader, &fit)) return false;
    holes.read_by_launch = true;
    return (!answers && fit == GRID_SUFFICES) || charge(device, allocation, holes, device->site);
}

// Holes are charged to their launch only where they do `harm`.
static bool trace_origin(Device *device, DeviceAllocation *allocation, bool harm, Record *reader, uint32_t buffer)
{
    UnsetOrigin *origin = &reader->program.origins[buffer];
    *origin = (UnsetOrigin){.known = true,
                            .wholly = init_map_is_all(&allocation->init, INIT_NEVER),
                            .allocated_line = host_finding_origin(device, allocation).line};
    if (!allocation->writer || allocation->pool) return true;
    Holes holes = holes_in(allocation, (ByteRectangle){0, 0, allocation->size, 1});
    if (!holes.undefined) return true;
    origin->writer = intern_text(allocation->writer->launch.kernel->name);
    origin->writer_line = allocation->writer->made_at.line;
    return !harm || holes_charged(allocation)->undefined || charge_for_reader(device, allocation, holes, reader);
}

// A launch that takes a buffer as its input uses it as a copy back does. But only a short grid is worth a finding.
static bool judge_input(Device *device, DeviceAllocation *allocation, Record *reader, uint32_t buffer)
{
    const Tally *tally = &reader->trace.tally;
    bool stores = tally_written(tally) >> buffer & 1;
    if (!(tally->touched[ACCESS_LOAD] >> buffer & 1)) return true;
    if (!allocation->writer || holes_charged(allocation)->count ||
        (stores && reader->trace.buffers[buffer].marked[MARK_UNWRITTEN].count) ||
        grid_trials_of(device, allocation->writer->launch.kernel) >= MOST_SHORT_TRIALS / 2)
        return true;
    ByteRectangle all = {0, 0, allocation->size, 1};
    Holes holes = holes_to_answer_for(allocation, all);
    if (!holes.count) holes = stale_holes(allocation, all);
    holes.read_by_launch = true;
    GridFit fit;
    if (!blame_grid(device, allocation, &holes, reader, &fit)) return false;
    return fit != GRID_IS_SHORT || charge(device, allocation, holes, device->site);
}

bool readback_note_part(Device *device, DeviceAllocation *allocation, const BufferSummary *part)
{
    if (!allocation->writer) return true;
    Holes *holes = holes_charged(allocation);
    const Region *before = &allocation->writer->trace.buffers[allocation->writer_buffer].written;
    bool goes_on = part->written.first > before->first && part->written.count && part->written.count <= holes->count;
    if (!holes->grid_is_short || !goes_on) return true;
    *holes = (Holes){0};
    return journal_revise(&device->journal, allocation->writer, device->error);
}

bool readback_judge_launch(Device *device, const MemoryBinding *binding)
{
    Record *record = binding->record;
    for (size_t i = 0; i < record_raised_count(record); i++) {
        const Finding *finding = record_raised(record, i);
        uint32_t buffer = finding_global_buffer(&record->launch, finding);
        bool harm = finding->severity == SEVERITY_ERROR &&
                    !allowances_cover(&device->options.allowed, KIND_UNINITIALISED, finding->buffer, &record->launch);
        if (finding->kind == KIND_UNINITIALISED && buffer != NO_BUFFER &&
            !trace_origin(device, binding->allocations[buffer], harm, record, buffer))
            return false;
    }
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        if (!judge_input(device, binding->allocations[i], record, i)) return false;
    return true;
}
