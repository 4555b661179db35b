#include "cuda/analyse/kernel_premises.h"

#include <stdio.h>
#include <string.h>

#include "cuda/base/text.h"
#include "cuda/ir/kernel_info.h"
#include "cuda/launch/element.h"

// The fix for a built-in is a switch, not an edit.
static void name_switch(const KernelPremises *premises, Finding *finding)
{
    bool of_stride = finding->cause == CAUSE_WRONG_ROW_STRIDE || finding->cause == CAUSE_PITCH_IGNORED;
    if (premises->wrong_stride && (of_stride || !premises->unguarded))
        snprintf(finding->fix, sizeof finding->fix,
                 "Step rows by the pitch: press s until it says so, or give --stride pitch.");
    else if (premises->unguarded)
        snprintf(finding->fix, sizeof finding->fix,
                 "Turn the guard, if (x >= w || y >= h) return, back on: press g, or give --guard on.");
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
    char fix[sizeof finding->fix];
    snprintf(fix, sizeof fix,
             "The default launch may not suit this kernel: --fit, or the key a, looks for one that does.%s%s",
             *finding->fix ? " If it does suit: " : "", finding->fix);
    memcpy(finding->fix, fix, sizeof fix);
}

static void name_option(const Record *record, Finding *finding)
{
    uint32_t index = launch_buffer_named(&record->launch, finding->buffer);
    char option[256] = "";
    if (index != NO_BUFFER && record->alone.assumed_channels && may_rest_on_channels(finding)) {
        const Shape *shape = &record->launch.buffers[index].shape;
        Shape other = {.type = shape->type, .depth = 1, .channels = shape->channels > 1 ? 1 : 3};
        snprintf(option, sizeof option,
                 "Or %s is not %s, which was only assumed: --fit finds the channels, and --buffer %s:%s or --format %s "
                 "sets them.",
                 finding->buffer, format_name(shape).text, finding->buffer, format_name(&other).text,
                 format_name(&other).text);
    }
    if (finding->kind == KIND_OUT_OF_BOUNDS && index == NO_BUFFER && !record->launch.shared_bytes &&
        kernel_has_dynamic_shared(record->launch.kernel))
        snprintf(option, sizeof option, "This launch has no dynamic shared memory: --shared BYTES gives it some.");
    size_t room = sizeof finding->fix - strlen(option) - 2; // the option matters more than the end of a long fix
    if (*option && strlen(finding->fix) > room) finding->fix[room] = '\0';
    if (*option) text_append(finding->fix, sizeof finding->fix, "%s%s", *finding->fix ? " " : "", option);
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
            snprintf(finding->fix, sizeof finding->fix,
                     "Let threadIdx.x walk along memory: press x or m, or give another --mapping.");
    }
}
