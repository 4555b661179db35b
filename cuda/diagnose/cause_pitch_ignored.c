// An index that leaves out the padding between lines, or takes the pitch in the wrong unit.
#include <stdlib.h>
#include <string.h>

#include "cuda/diagnose/inquiry.h"
#include "cuda/diagnose/line_stride.h"
#include "cuda/launch/pointer_fields.h"

// A pitch can equal the line's length. Then only an argument that gives it in bytes shows that the kernel uses one.
static bool has_a_pitch(const Inquiry *inquiry)
{
    const LineFrame *frame = &inquiry->walk->frame;
    const Kernel *kernel = inquiry->launch->kernel;
    for (uint32_t i = 0; i < kernel->field_count && frame->element > 1; i++)
        if ((int64_t)launch_field_bits(inquiry->launch, &kernel->fields[i]) == frame->pitch) return true;
    return frame->pitch > frame->line_bytes;
}

// A size by which the pitch was multiplied, or else divided; or 0.
static int64_t pitch_scale(const Inquiry *inquiry, bool multiplied)
{
    const Walk *walk = inquiry->walk;
    const LineFrame *frame = &walk->frame;
    bool pitched = has_a_pitch(inquiry), by_lines = walk->form == FORM_LINES;
    bool every_nth_line = by_lines && 3 * walk->across.count < 2 * frame->lines;
    bool whole_index_scaled = llabs(walk->along.unit) * frame->length == walk->stride;
    if (walk->stride == frame->lines * frame->pixel || every_nth_line || (multiplied ? whole_index_scaled : !pitched))
        return 0;
    const int64_t sizes[] = {frame->element, walk->pattern->hits.items->size,
                             frame->pitch > frame->line_bytes ? frame->pixel : 0,
                             pitched && (by_lines || frame->pitch > frame->line_bytes) ? 2 : 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > 1 &&
            (multiplied ? walk->stride == frame->pitch * sizes[i] : walk->stride * sizes[i] == frame->pitch))
            return sizes[i];
    return 0;
}

static bool lines_mistake_the_pitch(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const LineFrame *frame = &walk->frame;
    int64_t stride = walk->stride, too_far = pitch_scale(inquiry, true), too_near = pitch_scale(inquiry, false);
    const Buffer *other = line_stride_owner(inquiry, stride);
    bool padded = frame->pitch > frame->line_bytes;
    Finding *verdict = inquiry->verdict;
    finding_set(verdict, PART_MESSAGE, "step-beside-pitch", FACTS_WALK(walk),
                fact_count("pitch", (uint64_t)frame->pitch), fact_count("step", (uint64_t)stride));
    if (padded && (stride == frame->line_bytes || stride == frame->length * llabs(walk->along.unit) ||
                   stride == frame->length * frame->element))
        finding_add(verdict, PART_MESSAGE, "step-without-padding", fact_number("columns", frame->columns));
    else if (too_far)
        finding_add(verdict, PART_MESSAGE, "pitch-multiplied", fact_number("factor", too_far),
                    fact_number("bytes", walk->pattern->hits.items->size));
    else if (too_near)
        finding_add(verdict, PART_MESSAGE, "pitch-divided", fact_number("factor", too_near));
    else if (padded && frame->pitch - stride == frame->pitch % frame->pixel)
        finding_add(verdict, PART_MESSAGE, "pitch-rounded", fact_number("bytes", frame->pixel));
    else if (other && (int64_t)shape_pitch(&other->shape) == stride &&
             shape_pitch(&other->shape) > shape_line_bytes(&other->shape))
        finding_add(verdict, PART_MESSAGE, "pitch-of-another", fact_name("other", other->name));
    else
        return false;
    return true;
}

static bool treats_as_packed(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const LineFrame *frame = &walk->frame;
    const Offence *faults = inquiry->evidence->sample.trace->tally.buffers[walk->pattern->buffer].faults;
    int64_t reach = pattern_span(walk->pattern), packed = frame->bytes / frame->pitch * frame->line_bytes;
    int64_t block_bytes = walk->along.per_block * llabs(walk->along.unit);
    if (!faults[walk->pattern->load ? FAULT_PADDING_LOAD : FAULT_PADDING_STORE].first || frame->bytes == frame->pitch)
        return false;
    finding_set(inquiry->verdict, PART_MESSAGE, "taken-as-packed", FACTS_WALK(walk),
                fact_count("pitch", (uint64_t)frame->pitch), fact_count("data", (uint64_t)frame->line_bytes),
                fact_count("padding", (uint64_t)(frame->pitch - frame->line_bytes)));
    if (walk->form == FORM_IRREGULAR)
        return 2 * reach > packed && reach <= packed + frame->line_bytes && reach <= frame->bytes - frame->pitch;
    return llabs(walk->along.unit) < frame->line_bytes && reach >= MIN(packed, frame->line_bytes + block_bytes + 1);
}

static bool loops_ignore_the_pitch(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const LineFrame *frame = &walk->frame;
    bool planes =
        frame->plane < frame->bytes && line_stride_of_neighbours_is(inquiry, frame->line_bytes * frame->lines);
    if (walk->form != FORM_LINES || (!planes && !line_stride_of_neighbours_is(inquiry, frame->line_bytes)))
        return false;
    finding_set(inquiry->verdict, PART_MESSAGE, "neighbours-taken-as-packed", FACTS_WALK(walk),
                fact_count("pitch", (uint64_t)frame->pitch), fact_count("data", (uint64_t)frame->line_bytes),
                fact_number("planes", planes));
    return true;
}

// In bytes, or in elements or pixels.
static bool is_given_pitch(const Launch *launch, const LineFrame *frame)
{
    const Kernel *kernel = launch->kernel;
    for (const Parameter *field = kernel->fields; field < kernel->fields + kernel->field_count; field++) {
        int64_t value = (int64_t)launch_field_bits(launch, field);
        if (field->pointer || !value) continue;
        if (value == frame->pitch || value == frame->pitch / frame->element || value == frame->pitch / frame->pixel)
            return true;
    }
    return false;
}

static bool pitch_is_ignored(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const LineFrame *frame = &walk->frame;
    finding_set(inquiry->verdict, PART_FIX, "use-pitch", FACTS_WALK(walk),
                fact_number("is_given", is_given_pitch(inquiry->launch, frame)));
    if (walk->stride == frame->pitch) return loops_ignore_the_pitch(inquiry);
    return walk->stride ? line_stride_is_shown(walk) && lines_mistake_the_pitch(inquiry) : treats_as_packed(inquiry);
}

const CauseRule cause_pitch_ignored_rules[] = {
    {130, pitch_is_ignored, SUSPECT_ACCESSES, KINDS_MISREAD, SET_OF(CAUSE_UNUSED_DIMENSION)},
    {0},
};
