#include "app/view/model/findings.h"

size_t frame_launch_findings(const Frame *frame)
{
    return frame->diagnosis ? frame->diagnosis->finding_count : 0;
}

size_t frame_host_findings(const Frame *frame)
{
    return frame->program ? frame->program->host_findings->len : 0;
}

const Finding *frame_finding(const Frame *frame, size_t number)
{
    if (number < frame_launch_findings(frame)) return &frame->diagnosis->findings[number];
    number -= frame_launch_findings(frame);
    return number < frame_host_findings(frame) ? &recording_host_finding(frame->program, number)->finding : NULL;
}

View finding_view(const Finding *finding)
{
    switch (finding->kind) {
    case KIND_UNCOALESCED: return VIEW_COALESCING;
    case KIND_PADDING: return VIEW_MEMORY;
    case KIND_MISMATCH: return VIEW_DIFFERENCE;
    default: return VIEW_COUNT;
    }
}

// The threads that overrun an input are those that write the same pixels of the output.
bool finding_shows_in(const Frame *frame, const Finding *finding)
{
    uint32_t buffer = launch_buffer_named(frame->launch, finding->buffer);
    if (!finding->located || buffer == NO_BUFFER) return false;
    const Shape *shape = &frame->launch->buffers[buffer].shape;
    const Shape *shown = &frame->buffer->shape;
    bool in_overhang =
        finding->kind != KIND_PADDING && (finding->pixel.x >= shown->width || finding->pixel.y >= shown->height);
    if (frame->plane.of_memory && in_overhang) return false;
    return buffer == frame->shown ||
           (!frame->plane.of_memory && frame->summary->written.count && !frame->trace->buffers[buffer].written.count &&
            shape->width == shown->width && shape->height == shown->height && shape->depth == shown->depth);
}
