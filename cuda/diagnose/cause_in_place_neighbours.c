// A kernel that works in place, though its threads read what other threads write.
#include <stdlib.h>

#include "cuda/diagnose/inquiry.h"

enum { LOADS_EXAMINED = 256 }; // of each thread

typedef struct {
    const Hit *first, *last; // NULL where the thread has none
    int64_t bytes;
} ThreadWrites;

// Those to the symptom's buffer, of the thread whose hits begin at `start`.
static ThreadWrites writes_of(const Inquiry *inquiry, size_t start)
{
    const Hits *hits = &inquiry->evidence->sample.hits;
    ThreadWrites writes = {0};
    for (const Hit *hit = hits->items + start, *end = hits->items + hits_end_of_thread(hits, start); hit < end; hit++) {
        if (hit->load || hit->buffer != inquiry->symptom->buffer || hit->fault != FAULT_NONE) continue;
        writes = (ThreadWrites){writes.first ? writes.first : hit, hit, writes.bytes + hit->size};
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
            finding_set(inquiry->verdict, PART_EXPLANATION, "read-in-place", fact_name("buffer", buffer->name),
                        fact_thread("thread", inquiry->launch, hit->thread),
                        fact_place("written", inquiry->launch, buffer, own->offset),
                        fact_place("read", inquiry->launch, buffer, hit->offset));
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
        ThreadWrites writes = writes_of(inquiry, start);
        if (writes.bytes > 2 * walk->frame.element * walk->buffer->shape.channels) return false; // it spreads a value
        if (writes.first == writes.last || !evidence_counterpart(inquiry->evidence, writes.last)) continue;
        int64_t distance = llabs(writes.last->offset - writes.first->offset);
        if (!earlier) earlier = distance;
        if (distance == earlier) continue;
        finding_set(inquiry->verdict, PART_EXPLANATION, "swapped-twice", fact_name("buffer", walk->buffer->name),
                    fact_thread("thread", inquiry->launch, writes.first->thread),
                    fact_place("first", inquiry->launch, walk->buffer, writes.first->offset),
                    fact_place("second", inquiry->launch, walk->buffer, writes.last->offset));
        return true;
    }
    return false;
}

static bool neighbours_are_read_in_place(const Inquiry *inquiry)
{
    if (!inquiry_region(inquiry, MARK_RACED)->count) return false;
    // A race on what threads contest for another reason is only a symptom of that.
    if (inquiry->symptom->finding.kind == KIND_RACE) return reads_what_others_write(inquiry);
    return swaps_twice(inquiry);
}

const CauseRule cause_in_place_neighbours_rules[] = {
    {220, neighbours_are_read_in_place, SUSPECT_THREADS, KINDS_CLASHES | SET_OF(KIND_RACE), 0},
    {0},
};
