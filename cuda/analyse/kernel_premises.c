#include "cuda/analyse/kernel_premises.h"

#include "cuda/ir/kernel_info.h"
#include "cuda/launch/element.h"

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

// The kernel's own fix would mislead if the launch is at fault, so it comes second.
static void doubt_launch(Finding *finding)
{
    Finding before = *finding;
    finding_set(finding, PART_FIX, "assumed-launch", fact_number("has_fix", finding_speaks_in(&before, PART_FIX)));
    finding_adopt(finding, PART_FIX, &before);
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

void kernel_premises_apply(Record *record)
{
    Diagnosis *diagnosis = &record->diagnosis;
    for (Finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->finding_count; finding++) {
        if (record->alone.ill_suited && finding->severity == SEVERITY_ERROR)
            doubt_launch(finding);
        else if (!record->alone.builtin)
            name_option(record, finding);
        else if (finding->kind <= KIND_PADDING)
            name_switch(&record->alone, finding);
        else if (finding->kind == KIND_UNCOALESCED)
            finding_set(finding, PART_FIX, "switch-mapping");
    }
}
