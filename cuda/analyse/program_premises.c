#include "cuda/analyse/program_premises.h"

#include "cuda/analyse/region_findings.h"
#include "cuda/base/intern.h"
#include "cuda/base/span.h"
#include "cuda/compile/demangle.h"
#include "cuda/launch/element.h"

static bool has_bit(uint32_t bits, uint32_t buffer)
{
    return buffer != NO_BUFFER && (bits >> buffer & 1);
}

// Then the launch alone accounts for them, and its indexing can say why.
static bool left_just_these_holes(const Record *record, uint32_t buffer)
{
    uint64_t count = record->program.holes[buffer].count;
    return count && !record->program.regions[buffer].box.width &&
           count == record->trace.buffers[buffer].marked[MARK_UNWRITTEN].count;
}

static void add_plain_holes(Record *record, uint32_t index)
{
    Diagnosis *diagnosis = &record->diagnosis;
    const Buffer *buffer = &record->launch.buffers[index];
    const Holes *holes = &record->program.holes[index];
    Finding *finding = &diagnosis->findings[diagnosis->finding_count++];
    *finding = (Finding){.kind = KIND_UNWRITTEN, .buffer = intern_text(buffer->name)};
    finding->located = shape_position(&buffer->shape, (int64_t)holes->first, &finding->pixel);
    finding_add(finding, PART_ALL, "unwritten-by-any-launch", fact_name("buffer", buffer->name),
                fact_count("count", holes->count),
                fact_count("first", holes->first / element_size(buffer->shape.type)));
}

// Those that no trace shows. A grid that falls short of its region accounts for the holes.
static void add_own_findings(Record *record, uint32_t index)
{
    Diagnosis *diagnosis = &record->diagnosis;
    if (diagnosis->finding_count + 2 > DIAGNOSIS_MAX_FINDINGS) return;
    Finding *finding = &diagnosis->findings[diagnosis->finding_count];
    bool missed = region_finding(record, index, finding);
    diagnosis->finding_count += missed;
    if (record->program.holes[index].count && !record->launch.buffers[index].must_be_filled &&
        !(missed && finding->kind == KIND_UNWRITTEN))
        add_plain_holes(record, index);
}

// The last step of a reduction reads the partial results and writes one over them. Its buffer is often as large as
// the input, and copied back whole for the sake of the first element.
static bool ends_a_reduction(const Record *record, uint32_t buffer)
{
    const Holes *holes = &record->program.holes[buffer];
    uint64_t elements = shape_elements(&record->launch.buffers[buffer].shape);
    return (record->trace.tally.touched[ACCESS_LOAD] >> buffer & 1) && !holes->read_by_launch &&
           4 * holes->count > 3 * elements && record->trace.buffers[buffer].written.count == 1 &&
           holes->first == (elements - holes->count) * element_size(record->launch.buffers[buffer].shape.type) &&
           holes->count + 1 < elements;
}

static void weigh_holes(const Record *record, uint32_t buffer, Finding *finding)
{
    const Holes *holes = &record->program.holes[buffer];
    bool wrong = holes->grid_is_short || (holes->undefined && !ends_a_reduction(record, buffer));
    finding->severity = wrong ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (holes->grid_is_short)
        finding_add(finding, PART_MESSAGE, "holes-of-short-grid", fact_number("stale", holes->stale),
                    fact_number("line", holes->reader_line), fact_number("by_launch", holes->read_by_launch));
    else if (holes->stale)
        finding_add(finding, PART_MESSAGE, "holes-keep-earlier-values");
    else
        finding_add(finding, PART_MESSAGE, holes->undefined ? "holes-undefined" : "holes-keep-host-values",
                    fact_number("all", holes->undefined == holes->count), fact_number("line", holes->reader_line),
                    fact_number("by_launch", holes->read_by_launch));
}

static void name_origin(Finding *finding, const UnsetOrigin *origin)
{
    finding->cause = origin->writer ? CAUSE_UNKNOWN : CAUSE_NEVER_SET;
    finding_withdraw(finding, PART_FIX);
    if (origin->writer)
        finding_add(finding, PART_EXPLANATION, "unset-left-by-launch", fact_name("buffer", finding->buffer),
                    fact_name("kernel", origin->writer), fact_number("line", origin->writer_line));
    else
        finding_add(finding, PART_EXPLANATION, "unset-since-allocation", fact_name("buffer", finding->buffer),
                    fact_number("wholly", origin->wholly), fact_number("line", origin->allocated_line));
}

static void withdraw_cause(Finding *finding)
{
    finding->cause = CAUSE_UNKNOWN;
    finding_withdraw(finding, PART_EXPLANATION);
}

// A volume may have been taken for one tall image, whose height and rows say nothing of what the launch should cover.
static bool misreads_volume(const Launch *launch, const Finding *finding, const Shape *shape)
{
    bool about_extents = finding->cause == CAUSE_SWAPPED_EXTENTS || finding->cause == CAUSE_GRID_TOO_SMALL ||
                         finding->cause == CAUSE_WRONG_ROW_STRIDE;
    return about_extents && (launch->grid.z > 1 || launch->block.z > 1) && shape->channels == 1 && shape->depth == 1;
}

static void own_up_to_shape(Finding *finding, const Shape *shape)
{
    // Such padding may as well be a border that the kernel is right to use, and such a line's end no end at all.
    bool only_by_shape = finding->kind == KIND_PADDING || finding->kind == KIND_WRAPPED;
    if (only_by_shape && finding->severity == SEVERITY_ERROR) finding->severity = SEVERITY_WARNING;
    bool by_cause = finding->cause != CAUSE_UNKNOWN && finding->kind != KIND_UNINITIALISED;
    bool rests_on_shape =
        only_by_shape || by_cause || finding->kind == KIND_UNCOALESCED || finding->kind == KIND_UNREAD;
    if (rests_on_shape && !finding->symptom)
        finding_add(finding, PART_MESSAGE, "assumed-shape", fact_name("buffer", finding->buffer),
                    fact_name("size", size_name(shape).text), fact_number("deep", shape->depth > 1));
}

bool kernel_is_of_library(const Kernel *kernel)
{
    return kernel->of_library || is_library_kernel(kernel->name);
}

static bool leaves_its_part(const Record *record)
{
    for (size_t i = 0; i < record_raised_count(record); i++)
        if (record_raised(record, i)->kind == KIND_OUT_OF_BOUNDS) return true;
    return false;
}

static bool is_excused(const Record *record, const Finding *finding)
{
    FindingKind kind = finding->kind;
    // A Python library's kernel may show what one of the user's has left unset. If it fails, its results are wrong.
    bool fails = kind == KIND_OUT_OF_BOUNDS || kind == KIND_MISALIGNED || kind == KIND_TRAP || kind == KIND_RUNAWAY;
    if (record->launch.kernel->of_library) return !fails && kind != KIND_UNINITIALISED;
    // Thrust and CUB race on purpose, and choose their own launches. Only what they are given can be wrong.
    if (kernel_is_of_library(record->launch.kernel)) return kind != KIND_OUT_OF_BOUNDS && kind != KIND_UNWRITTEN;

    // Allocations that share a buffer make up no picture, and the gaps between them are unset as well as out of bounds.
    uint32_t buffer = finding_global_buffer(&record->launch, finding);
    if (buffer != NO_BUFFER && record->launch.buffers[buffer].parts)
        return kind == KIND_UNREAD || kind == KIND_WRAPPED || (kind == KIND_UNINITIALISED && leaves_its_part(record));

    // A kernel that only prints, or keeps its results in __device__ variables, is not idle.
    const Tally *tally = &record->trace.tally;
    bool works_elsewhere = tally->prints || (tally->touched[ACCESS_STORE] | tally->touched[ACCESS_ATOMIC]) >> NO_BUFFER;
    return kind == KIND_IDLE && (works_elsewhere || !tally->storing_blocks);
}

static void drop_excused(Record *record)
{
    Diagnosis *diagnosis = &record->diagnosis;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < diagnosis->finding_count; i++)
        if (!is_excused(record, &diagnosis->findings[i])) diagnosis->findings[kept++] = diagnosis->findings[i];
    diagnosis->finding_count = kept;
}

// The user wrote an operation on arrays, and knows neither the lines of its kernel nor the names in it.
static void speak_of_operation(const Record *record, Finding *finding)
{
    finding->source.line = finding->other.line = 0;
    if (finding->kind != KIND_UNINITIALISED) return;
    finding_set(finding, PART_SUMMARY | PART_MESSAGE, "script-reads-unset",
                fact_name("kernel", record->launch.kernel->name), fact_name("buffer", finding->buffer));
}

void program_premises_prepare(Record *record)
{
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        record->launch.buffers[i].must_be_filled = left_just_these_holes(record, i);
}

void program_premises_apply(Record *record, const Allowances *allowed)
{
    Launch *launch = &record->launch;
    Diagnosis *diagnosis = &record->diagnosis;
    for (uint32_t i = 0; i < launch->buffer_count; i++) add_own_findings(record, i);

    for (uint32_t i = 0; i < diagnosis->finding_count; i++) {
        Finding *finding = &diagnosis->findings[i];
        uint32_t buffer = finding_global_buffer(launch, finding);
        if (launch->kernel->of_library) speak_of_operation(record, finding);
        if (finding->kind == KIND_OUT_OF_BOUNDS && buffer == NO_BUFFER && record->program.bad_pointers) {
            withdraw_cause(finding);
            finding_add(finding, PART_MESSAGE, "not-device-memory");
        }
        if (buffer == NO_BUFFER) continue;
        if (has_bit(record->program.assumed, buffer) &&
            misreads_volume(launch, finding, &launch->buffers[buffer].shape)) {
            withdraw_cause(finding);
            finding_add(finding, PART_MESSAGE, "no-cause-for-volume");
        }
        if (finding->kind == KIND_UNINITIALISED && record->program.origins[buffer].known)
            name_origin(finding, &record->program.origins[buffer]);
        if (finding->kind == KIND_UNWRITTEN && record->program.holes[buffer].count)
            weigh_holes(record, buffer, finding);
        if (finding->kind == KIND_OUT_OF_BOUNDS && has_bit(record->program.too_small, buffer)) {
            withdraw_cause(finding);
            finding_add(finding, PART_MESSAGE, "allocation-too-small");
        }
        if (has_bit(record->program.assumed, buffer)) own_up_to_shape(finding, &launch->buffers[buffer].shape);
        if (allowances_cover(allowed, finding->kind, finding->buffer, launch)) finding->severity = SEVERITY_NOTE;
    }
    drop_excused(record);
    diagnosis_reorder(diagnosis);
}
