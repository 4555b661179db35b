#include <stdlib.h>

#include "cuda/diagnose/rules.h"

enum { LOADS_EXAMINED = 256 }; // of each thread

typedef struct {
    const Hit *first, *last; // NULL where the thread has none
    int64_t bytes;
} Writes;

static Phrase place_words(const Inquiry *inquiry, int64_t offset)
{
    const Buffer *buffer = inquiry->walk->buffer;
    Position at;
    bool is_pixel = buffer->shape.height > 1 && shape_position(&buffer->shape, offset, &at);
    return is_pixel ? phrase("pixel (%u,%u)", at.x, at.y) : element_words(inquiry->launch, buffer, offset);
}

// Those to the symptom's buffer, of the thread whose hits begin at `start`.
static Writes writes_of(const Inquiry *inquiry, size_t start)
{
    const Hits *hits = &inquiry->evidence->sample.hits;
    Writes writes = {0};
    for (const Hit *hit = hits->items + start, *end = hits->items + hits_end_of_thread(hits, start); hit < end; hit++) {
        if (hit->load || hit->buffer != inquiry->symptom->buffer || hit->fault != FAULT_NONE) continue;
        writes = (Writes){writes.first ? writes.first : hit, hit, writes.bytes + hit->size};
    }
    return writes;
}

static bool reads_what_others_write(const Inquiry *inquiry)
{
    const Hits *hits = &inquiry->evidence->sample.hits;
    const Buffer *buffer = inquiry->walk->buffer;
    for (size_t start = 0, end; start < hits->count; start = end) {
        end = hits_end_of_thread(hits, start);
        const Hit *own = writes_of(inquiry, start).first;
        for (const Hit *hit = hits->items + start; own && hit < hits->items + MIN(end, start + LOADS_EXAMINED); hit++) {
            bool own_pixel = llabs(hit->offset - own->offset) < inquiry->walk->run && inquiry->walk->run > hit->size;
            if (!hit->load || hit->buffer != own->buffer || hit->fault != FAULT_NONE || own_pixel ||
                evidence_counterpart(inquiry->evidence, hit))
                continue;
            inquiry->verdict->source = evidence_source(inquiry->evidence, hit->instruction);
            WRITE(inquiry->verdict->message,
                  "Threads read %s while others overwrite it: %s writes %s but also reads %s. Whether a thread gets "
                  "its neighbour's old value or the new one is luck.",
                  buffer->name, thread_words(inquiry->launch, hit->thread).text, place_words(inquiry, own->offset).text,
                  place_words(inquiry, hit->offset).text);
            WRITE(inquiry->verdict->fix, "Read from one buffer and write to another; to repeat the step, swap the two "
                                         "and launch again. __syncthreads() orders only the threads of one block.");
            return true;
        }
    }
    return false;
}

// Each thread exchanges two places whose distance varies, as in a flip or a transpose.
static bool swaps_twice(const Inquiry *inquiry)
{
    const Hits *hits = &inquiry->evidence->sample.hits;
    const Walk *walk = inquiry->walk;
    if (walk->form == FORM_IRREGULAR || walk->sweeps || walk->along.strided) return false;
    int64_t earlier = 0;
    for (size_t start = 0; start < hits->count; start = hits_end_of_thread(hits, start)) {
        Writes writes = writes_of(inquiry, start);
        if (writes.bytes > 2 * walk->frame.element * walk->buffer->shape.channels) return false; // it spreads a value
        if (writes.first == writes.last || !evidence_counterpart(inquiry->evidence, writes.last)) continue;
        int64_t distance = llabs(writes.last->offset - writes.first->offset);
        if (!earlier) earlier = distance;
        if (distance == earlier) continue;
        WRITE(inquiry->verdict->message,
              "Threads update two places each in %s, and other threads update the same ones: %s has %s and %s. Two "
              "threads that swap one pair undo each other's work.",
              walk->buffer->name, thread_words(inquiry->launch, writes.first->thread).text,
              place_words(inquiry, writes.first->offset).text, place_words(inquiry, writes.last->offset).text);
        WRITE(inquiry->verdict->fix, "Let only one thread of each pair do the swap, such as the one with the lower "
                                     "index, or write to a second buffer.");
        return true;
    }
    return false;
}

bool neighbours_are_read_in_place(const Inquiry *inquiry)
{
    if (!inquiry_region(inquiry, MARK_RACED)->count) return false;
    // A race on what threads contest for another reason is only a symptom of that.
    if (inquiry->symptom->finding.kind == KIND_RACE) return reads_what_others_write(inquiry);
    return swaps_twice(inquiry);
}
