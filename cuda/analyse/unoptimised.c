#include "cuda/analyse/unoptimised.h"

#include "cuda/analyse/local_declarations.h"
#include "cuda/base/compare.h"
#include "cuda/checks/check.h"
#include "cuda/checks/flaw_map.h"
#include "cuda/explain/explainer.h"
#include "cuda/ptx/module.h"

enum { FEWEST_BLOCKS = 8, MOST_BLOCKS = 64, BLOCKS_FOR_EACH = 32, CORNERS = 4, MOST_STEPS = 1 << 22 };

extern const Check check_unset, check_unset_registers, check_rows;

static bool is_past_row(const Finding *finding)
{
    return finding->fact_count && strcmp(finding->facts[0].name, "past-row") == 0;
}

// A constant table is folded into the code as a local array is. An overrun of one names no buffer.
static bool can_be_hidden(const Finding *finding)
{
    if (is_past_row(finding)) return true;
    bool is_local = finding->space == SPACE_LOCAL;
    return finding->kind == KIND_UNINITIALISED ? is_local && finding->severity != SEVERITY_WARNING
                                               : finding->kind == KIND_OUT_OF_BOUNDS && (is_local || !*finding->buffer);
}

// Only the diagnosis tells which variable was overrun.
static bool may_have_such_a_fault(const Record *record)
{
    for (size_t i = 0; i < record_raised_count(record); i++)
        if (can_be_hidden(record_raised(record, i))) return true;
    return trace_overruns_a_variable(&record->trace);
}

// The trace buffer on show is the optimised kernel's, which has no faulty lanes. So these become flaws.
static void mark_faulty_lanes(Record *other, uint32_t shown, const uint8_t *bytes)
{
    Trace *trace = &other->trace;
    const Launch *launch = &other->launch;
    const Shape *shape = &launch->buffers[shown].shape;
    const uint32_t *owners = (const uint32_t *)(bytes + trace->layout.owners);
    const WarpTally *warps = (const WarpTally *)(bytes + trace->layout.warps);
    uint32_t shift = trace->layout.cell_shift;
    for (uint64_t cell = 0; cell < shape_bytes(shape) >> shift; cell++) {
        if (!owner_exists(owners[cell])) continue;
        ThreadPlace place = launch_place(launch, owner_thread(owners[cell]));
        size_t warp = (size_t)place.block_number * launch_warps_per_block(launch) + place.warp;
        if (warps[warp].faulty_lanes >> place.lane & 1)
            flaw_map_mark(trace->flaws->data, shape, FLAW_OVERRUN, cell << shift, 1U << shift);
    }
    flaw_map_summarise(trace->flaws->data, shape, true, trace->buffers[shown].flawed);
}

static bool mark_overruns(Record *other, Tracer *tracer, uint32_t shown, Error *error)
{
    Trace *trace = &other->trace;
    if (!trace->flaws) trace->flaws = blob_create(flaw_map_bytes(&other->launch.buffers[shown].shape), error);
    Blob *bytes = trace->flaws ? blob_create(trace->layout.size, error) : NULL;
    bool read = bytes && tracer_read_trace_buffer(tracer, bytes->data, error);
    if (read) mark_faulty_lanes(other, shown, bytes->data);
    blob_release(bytes);
    return read;
}

static Record *trace_other_compile(const Record *record, Kernel *kernel, const TraceOptions *options, Error *error)
{
    static const Check *const checks[] = {&check_unset, &check_unset_registers, &check_rows, NULL};
    g_autoptr(Record) other = record_create();
    launch_other_compile(&other->launch, &record->launch, kernel);
    other->launch.step_limit = MOST_STEPS;
    Tracer *tracer = tracer_create(BACKEND_CPU, error);
    tracer_set_checks(tracer, checks);
    other->traced = tracer_run(tracer, &other->launch, options, &other->trace, error);
    if (other->traced && options->with_trace_buffer && trace_overruns_a_variable(&other->trace) &&
        !trace_overruns_a_variable(&record->trace))
        other->traced = mark_overruns(other, tracer, options->shown, error);
    tracer_destroy(tracer);
    return other->traced ? g_steal_pointer(&other) : NULL;
}

// The grid's corners, and others spread by the golden ratio so that they share no row or column.
static uint32_t choose_blocks(Dim3 grid, uint32_t blocks[MOST_BLOCKS + CORNERS])
{
    uint32_t all = (uint32_t)dim3_volume(grid), count = 0, kept = 1;
    for (; count < CLAMP(all / BLOCKS_FOR_EACH, FEWEST_BLOCKS, MOST_BLOCKS); count++)
        blocks[count] = (uint32_t)((uint64_t)(uint32_t)((count + 1) * 0x9E3779B9U) * all >> 32);
    const uint32_t corners[CORNERS] = {0, grid.x - 1, all - grid.x, all - 1};
    for (uint32_t i = 0; i < CORNERS; i++) blocks[count++] = corners[i];
    qsort(blocks, count, sizeof *blocks, compare_uint32);
    for (uint32_t i = 1; i < count; i++)
        if (blocks[i] != blocks[kept - 1]) blocks[kept++] = blocks[i];
    return kept;
}

// Headers are not read for this, so a kernel with code in one is always worth it.
static bool is_worth_compiling(const Record *record)
{
    const Kernel *kernel = record->launch.kernel;
    bool overruns_another = trace_overruns_a_variable(&record->trace) && !kernel->local_bytes;
    return kernel->debug_build && kernel->language == LANGUAGE_CUDA && record->source && !overruns_another &&
           (kernel->file_count > 1 || kernel->pools_local_arrays ||
            source_has_risky_local((const char *)record->source->data));
}

void unoptimised_screen(const Record *record, const atomic_bool *cancel)
{
    Kernel *kernel = record->launch.kernel;
    if (kernel->is_screened || !trace_is_complete(&record->trace)) return;
    g_auto(Error) untraceable = {0};
    Kernel *unoptimised = is_worth_compiling(record) ? kernel_with_debug_info(kernel, cancel, &untraceable) : NULL;
    if (unoptimised) {
        uint32_t blocks[MOST_BLOCKS + CORNERS];
        TraceOptions some = {
            .cancel = cancel, .blocks = blocks, .block_count = choose_blocks(record->launch.grid, blocks)};
        g_autoptr(Record) other = trace_other_compile(record, unoptimised, &some, &untraceable);
        bool is_kept = other && may_have_such_a_fault(other) &&
                       atomic_compare_exchange_strong(&kernel->unoptimised, &(Kernel *){NULL}, unoptimised);
        if (!is_kept) kernel_release(unoptimised);
    }
    kernel->is_screened = !was_cancelled(cancel);
}

// A map and its pyramid are all bits, so two are joined byte by byte.
static void take_flaws(Trace *trace, const Trace *other)
{
    for (uint32_t i = 0; i < LIMIT_BUFFERS; i++)
        for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
            if (!trace->buffers[i].flawed[flaw].count) trace->buffers[i].flawed[flaw] = other->buffers[i].flawed[flaw];
    if (!trace->flaws)
        trace->flaws = blob_retain(other->flaws);
    else
        for (size_t i = 0; other->flaws && i < other->flaws->size; i++) trace->flaws->data[i] |= other->flaws->data[i];
}

bool unoptimised_trace(Record *record, const TraceOptions *options, Error *error)
{
    Kernel *kernel = record->launch.kernel->unoptimised;
    g_clear_pointer(&record->unoptimised, record_release);
    if (!kernel) return true;
    TraceOptions on_host = {options->with_trace_buffer, options->shown, .cancel = options->cancel};
    g_autoptr(Record) other = trace_other_compile(record, kernel, &on_host, error);
    if (!other || !may_have_such_a_fault(other)) return other != NULL;
    take_flaws(&record->trace, &other->trace);
    record->unoptimised = g_steal_pointer(&other);
    return true;
}

// The two compiles number their files apart.
static SourceLine line_in(const Kernel *kernel, const Kernel *other, SourceLine line)
{
    for (uint32_t i = 0; i < kernel->file_count; i++)
        if (strcmp(kernel->files[i], other->files[line.file]) == 0) return (SourceLine){i, line.line};
    return kernel->head;
}

// The optimiser drops a load whose value only decides whether a variable is set.
static bool is_read_only_unoptimised(const Record *record, const Finding *finding)
{
    uint32_t buffer = finding_global_buffer(&record->launch, finding);
    uint32_t dropped =
        record->unoptimised->trace.tally.touched[ACCESS_LOAD] & ~record->trace.tally.touched[ACCESS_LOAD];
    return finding->kind == KIND_UNREAD && buffer != NO_BUFFER && dropped >> buffer & 1;
}

// Returns whether there were any.
static bool drop_such_findings(Record *record)
{
    Diagnosis *diagnosis = &record->diagnosis;
    uint32_t kept = 0, count = diagnosis->finding_count;
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        Finding *finding = &diagnosis->findings[i];
        any |= can_be_hidden(finding);
        if (!can_be_hidden(finding) && !is_read_only_unoptimised(record, finding))
            diagnosis->findings[kept++] = *finding;
        else if (i + 1 < count)
            finding[1].symptom &= finding->symptom;
    }
    diagnosis->finding_count = kept;
    return any;
}

// Threads that land in each other's cells race there, and leave other cells unset. No barrier would mend that.
static void make_symptoms(Diagnosis *diagnosis)
{
    Finding *findings = diagnosis->findings, *root = findings;
    while (root < findings + diagnosis->finding_count && !is_past_row(root)) root++;
    for (Finding *next = root + 1, *at = next; at < findings + diagnosis->finding_count; at++) {
        if (at->severity != root->severity || at->space != root->space || strcmp(at->buffer, root->buffer) != 0)
            continue;
        Finding symptom = *at;
        if (at + 1 < findings + diagnosis->finding_count) at[1].symptom &= at->symptom;
        symptom.symptom = true;
        symptom.cause = CAUSE_UNKNOWN;
        finding_withdraw(&symptom, PART_FIX);
        memmove(next + 1, next, (size_t)(at - next) * sizeof *at);
        *next++ = symptom;
    }
}

bool unoptimised_report(Record *record, const DiagnosisOptions *options, Error *error)
{
    Record *other = record->unoptimised;
    if (!other) return true;
    if (!diagnose(&other->launch, &other->trace, options, &other->diagnosis, error)) return false;
    bool is_first = true, was_hidden = false;
    for (uint32_t i = other->diagnosis.finding_count; i-- > 0;) {
        Finding finding = other->diagnosis.findings[i];
        if (!can_be_hidden(&finding)) continue;
        if (is_first) was_hidden = !drop_such_findings(record);
        is_first = false;
        finding.source = line_in(record->launch.kernel, other->launch.kernel, finding.source);
        if (finding.other.line) finding.other = line_in(record->launch.kernel, other->launch.kernel, finding.other);
        if (was_hidden && !is_past_row(&finding)) finding_add(&finding, PART_MESSAGE, "optimised-away");
        diagnosis_insert(&record->diagnosis, &finding);
    }
    make_symptoms(&record->diagnosis);
    return true;
}
