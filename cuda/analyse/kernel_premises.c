#include "cuda/analyse/kernel_premises.h"

#include "cuda/checks/repeated_walk.h"
#include "cuda/ir/kernel_info.h"
#include "cuda/launch/element.h"
#include "cuda/trace/pass.h"

// The fix for a built-in is a switch, not an edit.
static void name_switch(const KernelPremises *premises, Finding *finding)
{
    bool of_stride = finding->cause == CAUSE_WRONG_ROW_STRIDE || finding->cause == CAUSE_PITCH_IGNORED;
    if (premises->wrong_stride && (of_stride || !premises->unguarded))
        finding_set(finding, PART_FIX, "switch-stride");
    else if (premises->unguarded)
        finding_set(finding, PART_FIX, "switch-guard");
}

static bool may_rest_on_channels(const Finding *finding)
{
    return finding->severity == SEVERITY_ERROR && *finding->buffer &&
           (finding->kind == KIND_UNWRITTEN || finding->kind == KIND_OUT_OF_BOUNDS) &&
           (finding->cause == CAUSE_UNKNOWN || finding->cause == CAUSE_WRONG_CHANNEL_STRIDE ||
            finding->cause == CAUSE_WRONG_ROW_STRIDE || finding->cause == CAUSE_GRID_TOO_SMALL);
}

static bool is_about_places(const Finding *finding)
{
    return finding->kind <= KIND_PADDING || finding->kind == KIND_MISALIGNED || finding->kind == KIND_WRAPPED ||
           finding->kind == KIND_RUNAWAY || finding->kind == KIND_TRAP;
}

static bool follows_guessed_data(const Record *record, const Finding *finding)
{
    uint32_t buffer = launch_buffer_named(&record->launch, finding->buffer);
    return record->alone.gathered >> buffer & 1 && finding->cause != CAUSE_MISSING_ATOMIC &&
           finding->cause != CAUSE_MISSING_BARRIER;
}

// Where nothing tells a block's threads apart, they write over each other whatever the numbers and the data are.
static bool is_certain_clash(const Launch *launch, const Finding *finding)
{
    bool is_clash = finding->kind == KIND_CONTESTED || (finding->kind == KIND_RUNAWAY && *finding->buffer);
    if (!is_clash || dim3_volume(launch->block) == 1) return false;
    if (finding->kind == KIND_RUNAWAY && repetition_of(launch->kernel)) return true;
    if (kernel_has_role(launch->kernel, ROLE_ATOMIC)) return false;
    for (Special special = 0; special < SPECIAL_COUNT; special++)
        if ((special <= SPECIAL_TID_Z || special > SPECIAL_NCTAID_Z) && kernel_reads(launch->kernel, special))
            return false;
    return true;
}

// An error that other numbers or other data might not give is a warning, and its fix would be a guess too.
static bool weigh_guesses(const Record *record, Finding *finding)
{
    bool by_data = follows_guessed_data(record, finding), by_numbers = record->alone.guessed_numbers;
    bool may_be_spared = is_about_places(finding) ? by_data || by_numbers
                         : finding->cause == CAUSE_TILE_NOT_FILLED
                             ? by_numbers
                             : by_data && finding->kind == KIND_RACE && finding->space != SPACE_SHARED;
    if (finding->severity != SEVERITY_ERROR || !may_be_spared || is_certain_clash(&record->launch, finding))
        return false;
    finding->severity = SEVERITY_WARNING;
    finding->cause = CAUSE_UNKNOWN;
    if (by_numbers)
        finding_set(finding, PART_EXPLANATION, "rests-on-numbers");
    else
        finding_set(finding, PART_EXPLANATION, "rests-on-data", fact_name("buffer", finding->buffer));
    return true;
}

// Buffers that do not suit a kernel make it miss by a fifth or more. A mistake at an edge misses by far less.
static bool misses_widely(const Record *record)
{
    enum { PARTS = 5 };
    const Launch *launch = &record->launch;
    bool widely = false;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Region *marked = record->trace.buffers[i].marked;
        uint64_t wrong =
            marked[MARK_CONTESTED].count + (launch->buffers[i].must_be_filled ? marked[MARK_UNWRITTEN].count : 0);
        widely |= PARTS * wrong > shape_elements(&launch->buffers[i].shape);
        for (Fault fault = 0; fault < FAULT_COUNT; fault++)
            widely |= PARTS * record->trace.tally.buffers[i].faults[fault].threads > launch_threads(launch);
    }
    return widely || !trace_is_complete(&record->trace);
}

// Nothing tells whether the kernel is at fault or the guess, so the verdict is neither FAILED nor OK.
static bool weigh_shapes(const Record *record, Finding *finding)
{
    if (!record->alone.guessed_shapes || finding->severity != SEVERITY_ERROR || !is_about_places(finding) ||
        is_certain_clash(&record->launch, finding) || !misses_widely(record))
        return false;
    finding->severity = SEVERITY_WARNING;
    finding->cause = CAUSE_UNKNOWN;
    finding_set(finding, PART_EXPLANATION, "rests-on-shapes");
    return true;
}

static void note_undecided_shapes(Diagnosis *diagnosis, const Allowances *allowed)
{
    Finding finding = {.kind = KIND_UNDECIDED, .severity = SEVERITY_WARNING, .buffer = ""};
    if (allowances_cover(allowed, KIND_UNDECIDED, NULL, NULL)) finding.severity = SEVERITY_NOTE;
    finding_add(&finding, PART_ALL, "shapes-undecided");
    diagnosis_insert(diagnosis, &finding);
}

// Holes that no mistake in the launch or in an index explains.
static bool excuse_holes(const Record *record, Finding *finding)
{
    bool is_of_output = launch_buffer_named(&record->launch, finding->buffer) == record->output;
    const Shape *shape = &record->launch.buffers[record->output].shape;
    uint64_t holes = record->trace.buffers[record->output].marked[MARK_UNWRITTEN].count;
    bool leaves_channels = shape->channels > 1 && holes % (shape_elements(shape) / shape->channels) == 0 &&
                           finding->cause == CAUSE_WRONG_CHANNEL_STRIDE;
    if (!record->alone.keeps_values || finding->kind != KIND_UNWRITTEN || finding->symptom || !is_of_output ||
        (finding->cause != CAUSE_UNKNOWN && !leaves_channels))
        return false;
    finding->severity = SEVERITY_NOTE;
    finding->cause = CAUSE_UNKNOWN;
    finding_withdraw(finding, PART_EXPLANATION);
    finding_add(finding, PART_MESSAGE, "holes-keep-values");
    return true;
}

static bool blame_allocation(const Record *record, Finding *finding)
{
    uint32_t buffer = launch_buffer_named(&record->launch, finding->buffer);
    if (buffer == NO_BUFFER || !(record->alone.misallocated >> buffer & 1) || finding->symptom ||
        (finding->kind != KIND_OUT_OF_BOUNDS && finding->kind != KIND_PADDING))
        return false;
    const Shape *shape = &record->launch.buffers[buffer].shape;
    finding->cause = CAUSE_UNKNOWN;
    finding_set(finding, PART_EXPLANATION, "misallocated", fact_name("buffer", finding->buffer),
                fact_number("row", shape->width), fact_number("rows", shape->height),
                fact_number("pitched", shape->height > 1));
    return true;
}

static void drop_findings_about_rows(Diagnosis *diagnosis)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < diagnosis->finding_count; i++)
        if (diagnosis->findings[i].kind != KIND_WRAPPED) diagnosis->findings[kept++] = diagnosis->findings[i];
    diagnosis->finding_count = kept;
}

// A tile that is right for another block is left partly unloaded by this one.
static void doubt_block(Dim3 block, Finding *finding)
{
    Finding before = *finding;
    finding_set(finding, PART_FIX, "assumed-block", fact_size("block", block));
    finding_adopt(finding, PART_FIX, &before);
}

static void name_option(const Record *record, Finding *finding)
{
    if (finding->kind == KIND_UNINITIALISED && finding->space == SPACE_SHARED && record->alone.assumed_block)
        doubt_block(record->launch.block, finding);
    uint32_t index = launch_buffer_named(&record->launch, finding->buffer);
    if (index != NO_BUFFER && record->alone.assumed_channels && may_rest_on_channels(finding)) {
        const Shape *shape = &record->launch.buffers[index].shape;
        Shape other = {.type = shape->type, .depth = 1, .channels = shape->channels > 1 ? 1 : 3};
        finding_add(finding, PART_FIX, "assumed-channels", fact_name("buffer", finding->buffer),
                    fact_name("format", format_name(shape).text), fact_name("other", format_name(&other).text));
    }
    if (finding->kind == KIND_OUT_OF_BOUNDS && index == NO_BUFFER && !record->launch.shared_bytes &&
        kernel_has_dynamic_shared(record->launch.kernel))
        finding_add(finding, PART_FIX, "no-dynamic-shared");
}

static void warn_of_outgrown_block(Record *record)
{
    Finding finding = {.kind = KIND_REJECTED_LAUNCH, .severity = SEVERITY_WARNING, .buffer = ""};
    finding_add(&finding, PART_ALL, "block-outgrown", fact_size("block", record->alone.outgrown_block),
                fact_size("size", (Dim3){LARGE_PICTURE_WIDTH, LARGE_PICTURE_HEIGHT, 1}));
    diagnosis_insert(&record->diagnosis, &finding);
}

static void blame_host_pointer(Record *record)
{
    Finding finding = {.kind = KIND_HOST_POINTER, .severity = SEVERITY_ERROR, .buffer = ""};
    finding_add(&finding, PART_SUMMARY, "host-use-as-argument", fact_name("kernel", record->launch.kernel->name),
                fact_name("parameter", record->alone.host_pointer), fact_number("within", false));
    finding_add(&finding, PART_SUMMARY, "host-not-a-device-pointer", fact_number("hosts", true));
    finding_add(&finding, PART_EXPLANATION, "host-points-at-host");
    diagnosis_insert(&record->diagnosis, &finding);
}

void kernel_premises_apply(Record *record, const Allowances *allowed)
{
    Diagnosis *diagnosis = &record->diagnosis;
    bool is_undecided = false;
    if (record->alone.has_no_rows) drop_findings_about_rows(diagnosis);
    for (Finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->finding_count; finding++) {
        if (excuse_holes(record, finding) || weigh_guesses(record, finding) || blame_allocation(record, finding))
            continue;
        if (weigh_shapes(record, finding))
            is_undecided = true;
        else if (!record->alone.builtin)
            name_option(record, finding);
        else if (finding->kind <= KIND_PADDING)
            name_switch(&record->alone, finding);
        else if (finding->kind == KIND_UNCOALESCED)
            finding_set(finding, PART_FIX, "switch-mapping");
    }
    diagnosis_reorder(diagnosis);
    if (is_undecided) note_undecided_shapes(diagnosis, allowed);
    if (record->alone.outgrown_block.x) warn_of_outgrown_block(record);
    if (record->alone.host_pointer) blame_host_pointer(record);
}
