#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/diagnose/observed.h"
#include "cuda/diagnose/rules.h"

enum { CHUNK_ROUNDING = 4 }; // pixels by which a thread's share may have been rounded

// Another buffer whose lines are `stride` bytes apart, or as many pixels as that makes here; or NULL.
static const Buffer *buffer_with_stride(const Inquiry *inquiry, int64_t stride)
{
    const Walk *walk = inquiry->walk;
    for (const Buffer *other = inquiry->launch->buffers;
         other < inquiry->launch->buffers + inquiry->launch->buffer_count; other++)
        if (other != walk->buffer &&
            ((int64_t)shape_pitch(&other->shape) == stride || other->shape.width * walk->frame.pixel == stride))
            return other;
    return NULL;
}

// A block that fills a tile in one loop may seem to have a stride, but its blocks then disagree.
static bool shows_its_stride(const Walk *walk)
{
    return walk->stride && !(walk->pattern->load && walk->across.torn && walk->pattern->fit != FIT_ALL);
}

// A pitch can equal the line's length. Then only an argument that gives it in bytes shows that the kernel uses one.
static bool has_a_pitch(const Inquiry *inquiry)
{
    const Frame *frame = &inquiry->walk->frame;
    const Kernel *kernel = inquiry->launch->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count && frame->element > 1; i++) {
        int64_t value = 0;
        memcpy(&value, inquiry->launch->arguments + kernel->parameters[i].offset,
               MIN(kernel->parameters[i].size, sizeof value));
        if (value == frame->pitch) return true;
    }
    return frame->pitch > frame->line_bytes;
}

// A size by which the pitch was multiplied, or else divided; or 0.
static int64_t pitch_scale(const Inquiry *inquiry, bool multiplied)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    bool pitched = has_a_pitch(inquiry), by_lines = walk->form == FORM_LINES;
    bool every_nth_line = by_lines && 3 * walk->across.count < 2 * frame->lines;
    bool whole_index_scaled = llabs(walk->along.unit) * frame->length == walk->stride;
    if (walk->stride == frame->lines * frame->pixel || every_nth_line || (multiplied ? whole_index_scaled : !pitched))
        return 0;
    const int64_t sizes[] = {frame->element, walk->pattern->hits.items->size,
                             frame->pitch > frame->line_bytes ? frame->pixel : 0, pitched && by_lines ? 2 : 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > 1 &&
            (multiplied ? walk->stride == frame->pitch * sizes[i] : walk->stride * sizes[i] == frame->pitch))
            return sizes[i];
    return 0;
}

static bool lines_mistake_the_pitch(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    int64_t stride = walk->stride, too_far = pitch_scale(inquiry, true), too_near = pitch_scale(inquiry, false);
    const Buffer *other = buffer_with_stride(inquiry, stride);
    bool padded = frame->pitch > frame->line_bytes;
    Finding *verdict = inquiry->verdict;
    WRITE(verdict->message, "The %ss of %s lie %s bytes apart (the pitch), but the index steps by %s bytes",
          frame->line, walk->buffer->name, grouped((uint64_t)frame->pitch).text, grouped((uint64_t)stride).text);
    if (padded && (stride == frame->line_bytes || stride == frame->length * llabs(walk->along.unit) ||
                   stride == frame->length * frame->element))
        APPEND(verdict->message, ". That comes from the %s, and leaves out the padding after each %s.",
               frame->length_name, frame->line);
    else if (too_far)
        APPEND(verdict->message,
               ", %" PRId64
               " times as far. The pitch counts bytes, and was added to a pointer that counts %u-byte values.",
               too_far, walk->pattern->hits.items->size);
    else if (too_near)
        APPEND(verdict->message, ". That is the pitch in the wrong unit, %" PRId64 " times too small.", too_near);
    else if (padded && frame->pitch - stride == frame->pitch % frame->pixel)
        APPEND(verdict->message,
               ". The pitch is no whole number of %" PRId64 "-byte pixels, so dividing by that size loses some.",
               frame->pixel);
    else if (other && (int64_t)shape_pitch(&other->shape) == stride &&
             shape_pitch(&other->shape) > shape_line_bytes(&other->shape))
        APPEND(verdict->message, ". That is the pitch of %s, and each buffer has its own.", other->name);
    else
        return false;
    return true;
}

static bool treats_as_packed(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    const Offence *faults = inquiry->evidence->sample.trace->tally.buffers[walk->pattern->buffer].faults;
    int64_t reach = pattern_span(walk->pattern), packed = frame->bytes / frame->pitch * frame->line_bytes;
    int64_t block_bytes = walk->along.per_block * llabs(walk->along.unit);
    if (!faults[walk->pattern->load ? FAULT_PADDING_LOAD : FAULT_PADDING_STORE].first || frame->bytes == frame->pitch)
        return false;
    WRITE(inquiry->verdict->message,
          "The index runs through %s as if its %ss were packed, but they lie %s bytes apart (the "
          "pitch): %s of data, then %s of padding.",
          walk->buffer->name, frame->line, grouped((uint64_t)frame->pitch).text,
          grouped((uint64_t)frame->line_bytes).text, grouped((uint64_t)(frame->pitch - frame->line_bytes)).text);
    if (walk->form == FORM_IRREGULAR)
        return 2 * reach > packed && reach <= packed + frame->line_bytes && reach <= frame->bytes - frame->pitch;
    return llabs(walk->along.unit) < frame->line_bytes && reach >= MIN(packed, frame->line_bytes + block_bytes + 1);
}

// Whether a thread goes `step` bytes from its own place, as if to the next line, where no line is.
static bool neighbours_step_by(const Inquiry *inquiry, int64_t step)
{
    const Walk *walk = inquiry->walk;
    int64_t slack = 2 * walk->frame.pixel, rest = step % walk->frame.pitch;
    if (walk->stride != walk->frame.pitch || !walk->spreads || MIN(rest, walk->frame.pitch - rest) <= 4 * slack)
        return false;
    size_t there = 0, between = 0;
    EACH_HIT (hit, walk->pattern->hits) {
        int64_t distance = llabs(hit->offset - pattern_shift(walk->pattern, inquiry->launch, hit->thread));
        there += llabs(distance - step) <= slack, between += llabs(distance - step / 2) <= slack;
    }
    return 10 * there > walk->pattern->hits.count && !between;
}

static bool loops_ignore_the_pitch(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    bool planes = frame->plane < frame->bytes && neighbours_step_by(inquiry, frame->line_bytes * frame->lines);
    if (walk->form != FORM_LINES || (!planes && !neighbours_step_by(inquiry, frame->line_bytes))) return false;
    WRITE(inquiry->verdict->message,
          "A thread finds its own %s of %s by the pitch, %s bytes, but steps to the next %s as if %ss were only %s "
          "bytes apart.",
          frame->line, walk->buffer->name, grouped((uint64_t)frame->pitch).text, planes ? "plane" : frame->line,
          frame->line, grouped((uint64_t)frame->line_bytes).text);
    return true;
}

bool pitch_is_ignored(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    WRITE(inquiry->verdict->fix,
          "Find each %s in bytes, with the buffer's own pitch: (T *)((char *)%s + %c * pitch). Then "
          "index within it by %c.",
          frame->line, walk->buffer->name, frame->across_letter, frame->along_letter);
    if (walk->stride == frame->pitch) return loops_ignore_the_pitch(inquiry);
    return walk->stride ? shows_its_stride(walk) && lines_mistake_the_pitch(inquiry) : treats_as_packed(inquiry);
}

static Phrase row_stride_origin(const Inquiry *inquiry, int64_t stride)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    const Launch *launch = inquiry->launch;
    const Buffer *other = buffer_with_stride(inquiry, stride);
    int64_t grid_width = (int64_t)launch->grid.x * launch->block.x;
    const struct {
        int64_t stride;
        Phrase origin;
    } origins[] = {
        {frame->lines * frame->pixel, phrase("the %s", frame->lines_name)},
        {frame->length * frame->element, phrase("the %s without the channels", frame->length_name)},
        {grid_width * frame->pixel, phrase("gridDim.x * blockDim.x")},
        {other ? stride : 0, phrase("a %s of %s", frame->line, other ? other->name : "")},
        {launch->block.x * frame->pixel, phrase("blockDim.x")},
        {launch->grid.x * frame->pixel, phrase("gridDim.x")},
    };
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        if (origins[i].stride == stride) return phrase(", which comes from %s", origins[i].origin.text);
    return phrase("%s", "");
}

// Every n-th line is fair, unless there is a position for each line, or the step is that of the result.
static bool skips_lines_on_purpose(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    if (evidence_is_shrinking(inquiry->evidence, walk)) return true;
    if (walk->form == FORM_IRREGULAR) return !buffer_with_stride(inquiry, walk->stride);
    int64_t slack = walk->across.block == NO_INDEX ? 1 : walk->across.per_block;
    return walk->across.taken < frame->lines - slack || walk->across.taken <= frame->plane / walk->stride + slack;
}

// Threads that take stretches of the buffer, one after another, have no lines in mind.
static bool takes_chunks(const Walk *walk)
{
    const Frame *frame = &walk->frame;
    return walk->sweeps && walk->pattern->run == walk->stride && walk->across.block == NO_INDEX &&
           llabs(walk->across.taken - frame->lines) > 2 && llabs(walk->across.taken - frame->length) > 2 &&
           llabs(walk->across.taken * walk->stride - frame->bytes) <=
               walk->across.taken * frame->pixel * CHUNK_ROUNDING;
}

bool row_stride_is_wrong(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    const Shape *shape = &walk->buffer->shape;
    int64_t stride = walk->stride;
    if (walk->form == FORM_LINES && neighbours_step_by(inquiry, frame->lines * frame->pixel))
        stride = frame->lines * frame->pixel;
    if (!shows_its_stride(walk) || stride == frame->pitch || takes_chunks(walk)) return false;
    if (stride == walk->stride && stride % frame->pitch == 0 && skips_lines_on_purpose(inquiry)) return false;
    Finding *verdict = inquiry->verdict;
    bool padded = frame->pitch > frame->line_bytes;
    WRITE(verdict->message,
          "From one %s to the next the index of %s steps by %s%s, but its %ss are %s %s. So each %s starts further "
          "from where it should.",
          frame->line, walk->buffer->name, step_words(inquiry->launch, walk->buffer, stride).text,
          row_stride_origin(inquiry, stride).text, frame->line,
          step_words(inquiry->launch, walk->buffer, frame->pitch).text, padded ? "apart" : "long", frame->line);
    Phrase right = phrase("%s (%" PRId64 ")", frame->length_name, frame->length);
    if (frame->pixel > pointer_unit(inquiry->launch, walk->buffer))
        APPEND(right.text, ", and by its %u channels where the pointer counts elements", shape->channels);
    if (padded) right = phrase("pitch (%" PRId64 " bytes)", frame->pitch);
    WRITE(verdict->fix,
          "Multiply %s by this buffer's own %s. If the index is as you meant it, the buffer was made the wrong size.",
          walk->form == FORM_IRREGULAR || (walk->across.thread == NO_INDEX && walk->across.block == NO_INDEX)
              ? phrase("the %s's number", frame->line).text
              : axis_words(&walk->across, inquiry->launch).text,
          right.text);
    return true;
}
